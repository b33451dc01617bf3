# The study's generator.
name: blog
euler_steps: 10
hard_edges: true
