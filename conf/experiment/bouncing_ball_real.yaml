name: bouncing_ball_real
system: bouncing_ball
real: true
