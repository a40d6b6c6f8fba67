"""Helpers for tests of the file reader."""

from datetime import datetime
from pathlib import Path

INPUTS = Path(__file__).parents[1] / "inputs"


def columns(data):
    """The table as plain lists, with times as ISO text."""
    return {name: [str(v) if isinstance(v, datetime) else v for v in data[name]] for name in data.names}


def notes(data):
    return "\n".join(map(str, data.notes))
