"""What a representation's path through a video looks like, and how smooth it is.

Models and UMAP run in child processes, so this package's own process may load torch.
"""
