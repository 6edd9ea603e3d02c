"""How much a document may ask for. Each is far above what authors write."""

FILE_BYTES = 20_000_000
NOTEBOOK_BYTES = 100_000_000  # outputs hold pictures
INCLUDE_DEPTH = 20
FORMULA_CHARACTERS = 100_000
EXPANDED_TOKENS = 20_000  # that macros add to one formula
NESTING = 100  # of braces, arguments and environments
