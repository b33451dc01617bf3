"""Hydra's config groups, installed as `harness.conf`."""
