"""Read files into a project, or read them again another way. The originals stay in its folder for that.

The project's `source` holds the settings that gave its data. `pending` holds those that wait for an answer.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.replay import replay
from steadyline.progress import SILENT, Progress
from steadyline.project import Project, new_id
from steadyline.sources.files import Question, ReadOptions, proposals, read_files
from steadyline.storage import parse, remove

_QUICK_BYTES = 20 * 1024**2
_WORKBOOK_COST = 20  # a byte of a workbook takes about this many times as long as one of a CSV file


@dataclass(frozen=True)
class Settings:
    files: tuple[str, ...] = ()  # inside the project. With none, only the time and batch of its data are changed.
    options: ReadOptions = field(default_factory=ReadOptions)


def new_folder(project: Project) -> Path:
    """A place for originals that are about to be read."""
    return project.path / "originals" / new_id()


def adding(project: Project, paths: list[Path]) -> Settings:
    """The settings that read the project's files and then `paths`, which lie in a `new_folder`."""
    before = source(project)
    return replace(before, files=(*before.files, *(path.relative_to(project.path).as_posix() for path in paths)))


def source(project: Project) -> Settings:
    """The settings that gave the project's data. They have no files if that came from a sample or a database."""
    return parse(Settings, project.get("source") or {})


def is_quick(project: Project, settings: Settings) -> bool:
    """Whether the work is over sooner than a job would start."""
    paths = _paths(project, settings)
    size = sum(path.stat().st_size * (_WORKBOOK_COST if ".xls" in path.suffix.lower() else 1) for path in paths)
    raw = project.raw()
    return max(size, 0 if raw is None else raw.table.estimated_size()) <= _QUICK_BYTES


def perform(project: Project, settings: Settings, progress: Progress = SILENT) -> None:
    """A failure or a question leaves the project's data as it was."""
    project.put(pending={"settings": settings})
    try:
        raw = _read(project, settings, progress.part(0, 0.7))
    except Question as question:
        asked = {"cause": question.cause, "option": question.option, "answers": question.answers}
        project.put(pending={"settings": settings, "question": asked})
        return
    before = project.data()
    steps = () if before is None else before.steps
    progress(0.7, msg("Repeating the preparation") if steps else None)
    prepared = replay(raw, steps) if steps else None
    progress(0.8, msg("Saving the project"))
    roles = {name: role for name, role in project.get("roles", {}).items() if name in (prepared or raw)}
    project.set_data(raw, prepared, source=settings, pending=None, roles=roles or proposals.roles(raw))
    _drop_unused(project)


def propose_roles(project: Project) -> None:
    """For data that came with no roles, as from a database."""
    if project.get("roles") is None and (raw := project.raw()) is not None and not raw.with_role("target"):
        project.put(roles=proposals.roles(raw))


def give_up(project: Project) -> None:
    """Forget the settings that wait for an answer, and the files that came with them."""
    project.put(pending=None)
    _drop_unused(project)


def _read(project: Project, settings: Settings, progress: Progress) -> Dataset:
    if settings.files:
        return read_files(_paths(project, settings), settings.options, progress)
    if (raw := project.raw()) is None:
        raise SteadylineError(msg("No file was given."), msg("Choose at least one file."))
    time, batch = settings.options.time, settings.options.batch
    time = (raw.time or raw.counter or "") if time is None else time
    batch = (raw.batch or "") if batch is None else batch
    return replace(raw.arranged(time or None, batch or None), reading={**raw.reading, "time": time, "batch": batch})


def _paths(project: Project, settings: Settings) -> list[Path]:
    paths = [(project.path / file).resolve() for file in settings.files]
    if not all(path.is_relative_to(project.path.resolve()) and path.is_file() for path in paths):
        raise SteadylineError(msg("The original files are no longer in the project."), msg("Upload them again."))
    return paths


def _drop_unused(project: Project) -> None:
    used = {Path(file).parts[1] for file in source(project).files}
    for folder in project.path.glob("originals/*"):
        if folder.name not in used:
            remove(folder)
