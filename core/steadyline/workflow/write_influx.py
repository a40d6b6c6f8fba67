"""Load a project's data, as it was read, into InfluxDB."""

from dataclasses import dataclass

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import Progress
from steadyline.project import Project
from steadyline.sources.influx import Client, Connection
from steadyline.sources.influx_write import write_dataset


@dataclass(frozen=True)
class Settings:
    connection: Connection
    measurement: str
    tags: tuple[str, ...] = ()


def perform(project: Project, settings: Settings, progress: Progress) -> None:
    project.put(influx_written=[])
    if (data := project.raw()) is None:
        raise SteadylineError(msg("The project has no data."), msg("Open an export on the Data page first."))
    notes = write_dataset(Client(settings.connection), data, settings.measurement, settings.tags, progress)
    project.put(influx=settings.connection.public(), influx_written=notes)
