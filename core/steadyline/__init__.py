"""Steadyline."""
