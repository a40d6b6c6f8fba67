"""The start-up guide: a reference curve and a band for the first minutes of the next batch."""
