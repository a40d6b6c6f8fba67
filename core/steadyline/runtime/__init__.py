"""Scoring with a stored model. It travels inside model files: only polars, numpy and onnxruntime."""
