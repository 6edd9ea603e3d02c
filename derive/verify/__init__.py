"""Two witnesses beside the proof: exact identities in symbolic entries, and mpmath at high precision."""

from derive.verify.digits import mpmath_witness
from derive.verify.entries import symbolic_witness
from derive.verify.outcomes import contradicts

__all__ = ["contradicts", "mpmath_witness", "symbolic_witness"]
