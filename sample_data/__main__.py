"""Rewrite the sample files: `<name>.csv` for each module here that has a function `sample`."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

import polars as pl

FOLDER = Path(__file__).parent


def sample_files() -> dict[Path, str]:
    """The text that each sample file should hold."""
    names = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if not module.name.startswith("_")]
    makers = {name: getattr(import_module(f"sample_data.{name}"), "sample", None) for name in names}
    frames: dict[str, pl.DataFrame] = {name: make() for name, make in makers.items() if make}
    return {
        FOLDER / f"{name}.csv": frame.write_csv(datetime_format="%Y-%m-%d %H:%M:%S") for name, frame in frames.items()
    }


if __name__ == "__main__":
    argparse.ArgumentParser("python -m sample_data", description=__doc__).parse_args()
    for path, text in sample_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
        print(path.name)
