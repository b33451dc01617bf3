"""Scores of predictions against a dataset, and the run folder that holds them."""
