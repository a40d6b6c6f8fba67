"""Linear Gaussian Bayesian networks: which tag drives which, and by how much."""
