"""Which imaging conditions break models and masks, and whether simulation predicts what happens on film.

The method is that of Veeravasarapu, Hota, Rothkopf and Ramesh, on validating vision by simulation.
"""
