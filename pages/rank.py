"""The rank page."""
