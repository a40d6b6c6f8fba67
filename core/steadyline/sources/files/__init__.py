"""Plant exports to a dataset, with a note for every guess."""

from steadyline.sources.files.options import Question, ReadOptions
from steadyline.sources.files.reader import read_files, read_like

__all__ = ["Question", "ReadOptions", "read_files", "read_like"]
