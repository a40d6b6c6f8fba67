"""A model behind HTTP, and the Host check that it shares with the app."""
