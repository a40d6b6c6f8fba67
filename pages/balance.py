"""The balance page."""
