"""Follows a document in order: what it says of its names, and the role of each relation."""
