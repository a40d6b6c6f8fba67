"""Models: one contract (`contract`), one registry (`registry`), and one file a family in `families/`."""
