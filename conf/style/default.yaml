# Accurate integration, and edges that are anti-aliased at sub-pixel positions.
name: default
