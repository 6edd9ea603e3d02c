"""Generated claims and known falsehoods, none of which the prover may prove if it is false."""
