"""The optimisation problems: each one's primal, dual and gap, apart from any solver."""
