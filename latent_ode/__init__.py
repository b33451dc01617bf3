"""An encoder trained so that its output obeys the equation, with no decoder, in PyTorch.

The idea is that of Garcia et al., "Learning Physics From Video" (CVPR 2025).
"""
