"""Simulated plants with known truth, and the sample files made from them."""
