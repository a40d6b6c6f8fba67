"""Material balance: what each stage should have put out, what it did, and which differences deserve an alarm."""
