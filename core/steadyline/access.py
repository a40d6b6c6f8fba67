"""Who may reach the app and the scoring server."""

import os

SHARED = "STEADYLINE_SHARED"  # set by the app for itself and its workers


def shared() -> bool:
    """Whether other computers can reach this app. If so, a visitor must not get at the host's files."""
    return bool(os.environ.get(SHARED))
