"""Turns files into prose, formulas and declarations, and formulas into chains of tokens."""

from derive.document.chains import split_chains
from derive.document.project import find_documents
from derive.document.reading import directive, read_events, snippet

__all__ = ["directive", "find_documents", "read_events", "snippet", "split_chains"]
