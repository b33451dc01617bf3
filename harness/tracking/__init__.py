"""Find the one object in a recording that moves as a system says, and the stretch in which it does."""
