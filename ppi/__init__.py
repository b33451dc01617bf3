"""Physical Parameter Inference (Hofherr, Koestler, Bernard and Cremers, WACV 2023), in PyTorch.

Neural fields for a background and an object, the object moved by an equation, fitted to one video.
"""
