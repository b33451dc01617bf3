name: sliding_block_real
system: sliding_block
real: true
