"""Statistical process control: control charts, capability, and a watch over all tags at once."""
