"""A grammar for questions about fitted scenes. It accounts for every word, and refuses where it cannot."""
