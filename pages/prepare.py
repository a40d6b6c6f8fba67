"""The prepare page."""
