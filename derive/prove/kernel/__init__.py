"""Exact arithmetic, the check of certificates, and the one place that makes a `Proof`."""
