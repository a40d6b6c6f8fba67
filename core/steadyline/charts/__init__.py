"""Results to Altair charts. Pages and reports draw the same ones."""
