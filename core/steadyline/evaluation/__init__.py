"""Splits, scores, baselines, ranges and checks."""
