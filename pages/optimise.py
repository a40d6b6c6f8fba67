"""The optimise page."""
