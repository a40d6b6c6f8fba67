"""The startup page."""
