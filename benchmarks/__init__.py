"""Measurements of physvid's own accuracy and speed. They are not installed; docs/results.md gives the commands."""
