"""Where things are on disk."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel holds pages/, sample_data/ and .streamlit/ inside the package; a checkout holds them at its root.
ASSETS = PACKAGE if (PACKAGE / "pages").is_dir() else PACKAGE.parents[1]


def home() -> Path:
    """The folder that holds the user's projects."""
    return Path(os.environ.get("STEADYLINE_HOME") or Path.home() / "Steadyline").resolve()
