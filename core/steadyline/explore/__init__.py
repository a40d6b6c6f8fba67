"""Looking at data: small summaries to draw, its faults, and first guesses for the steps that cure them."""
