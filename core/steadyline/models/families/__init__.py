"""Each module here lists its families in `FAMILIES`, and imports its library only when it fits."""
