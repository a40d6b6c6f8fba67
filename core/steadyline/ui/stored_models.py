"""The model files that a project's runs hold."""

from collections.abc import Iterable

from steadyline.project import Run


def listed(runs: Iterable[Run]) -> dict[str, str]:
    """Each model file's path, and its title in a list."""
    paths = {run.path / "files" / "model.zip": run for run in runs}
    return {str(path): f"{run.name} · {run.created[5:16]}" for path, run in paths.items() if path.exists()}
