"""What-if questions about the scene that a model, or `measure`, fitted to a video."""
