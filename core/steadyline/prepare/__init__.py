"""Preparation steps. They travel inside model files, so they import only polars and numpy."""
