name: oscillator_real
system: oscillator
real: true
