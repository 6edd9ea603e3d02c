"""Why a computation has no value. The message of each error is a reason that can be shown to a user."""


class Undefined(Exception):
    """The point lies outside the domain. A caller may note in `source` which part of its formula had no value."""

    source: object = None


class Divergent(Undefined):
    """The value is not finite. `sign` is 1 or -1 when it is known to be that infinity, and 0 otherwise."""

    def __init__(self, reason: str, sign: int = 0) -> None:
        super().__init__(reason)
        self.sign = sign


class Unsupported(Exception):
    """The value may exist, but it cannot be computed here or within the budget."""


class Imprecise(Unsupported):
    """A ball is too wide to tell. More digits may help."""
