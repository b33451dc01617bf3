"""Datasets: the HDF5 layout, synthetic generation, and conversion of recordings."""
