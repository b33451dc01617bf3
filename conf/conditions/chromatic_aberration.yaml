chromatic_aberration: 0.5
