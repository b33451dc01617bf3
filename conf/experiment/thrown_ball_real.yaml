name: thrown_ball_real
system: thrown_ball
real: true
