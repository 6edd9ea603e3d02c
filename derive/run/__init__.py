"""Runs checks in worker processes, within limits of time and memory."""

from derive.run.checking import check_claims
from derive.run.pool import Failure, Limits, Pool

__all__ = ["Failure", "Limits", "Pool", "check_claims"]
