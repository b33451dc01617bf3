# @package _global_
# Path-traced in a furnished room. That is slow, so the dataset is small.
style:
  name: traced
  light: {}
experiment:
  train: 32
  valid: 0
  test: 5
