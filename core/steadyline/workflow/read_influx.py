"""Load a project's data from InfluxDB."""

from dataclasses import dataclass

from steadyline.progress import Progress
from steadyline.project import Project
from steadyline.sources import influx_read
from steadyline.sources.influx import Client, Connection
from steadyline.sources.influx_query import Selection


@dataclass(frozen=True)
class Settings:
    connection: Connection
    selection: Selection


def perform(project: Project, settings: Settings, progress: Progress) -> None:
    project.set_data(influx_read.read(Client(settings.connection), settings.selection, progress.part(0, 0.9)))
    project.put(influx=settings.connection.public(), influx_selection=settings.selection)
