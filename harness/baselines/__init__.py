"""Simple models that a learned one has to beat."""
