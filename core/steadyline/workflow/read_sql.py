"""Load a project's data from a SQL database."""

from dataclasses import dataclass, field

from steadyline.progress import Progress
from steadyline.project import Project
from steadyline.sources import sql
from steadyline.sources.files import ReadOptions


@dataclass(frozen=True)
class Settings:
    url: str = field(repr=False)
    query: str
    password: str = field(default="", repr=False)
    day_first: bool | None = None


def perform(project: Project, settings: Settings, progress: Progress) -> None:
    url = sql.address(settings.url, settings.password)
    project.set_data(sql.read(url, settings.query, ReadOptions(day_first=settings.day_first), progress))
    project.put(sql={"url": sql.public(url), "query": settings.query})
