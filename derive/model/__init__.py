"""The values that pass between the stages: sources, claims, evidence and results."""
