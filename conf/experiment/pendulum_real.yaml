name: pendulum_real
system: pendulum
real: true
