"""Arithmetics, samplers, quadrature and Monte Carlo. Knows nothing of derive."""
