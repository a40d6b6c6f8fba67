"""`steadyline balance`."""

from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._input import DayFirst, File, Time, load
from steadyline.cli._terminal import tell
from steadyline.cli._work import Report, analyse, save


def command(
    file: File,
    stages: Annotated[Path, typer.Option(help="The TOML file that describes the stages.")],
    out: Annotated[Path, typer.Option(help="The folder for batches.csv and models.json.")],
    models: Annotated[Path | None, typer.Option(help="An earlier models.json: the models in use.")] = None,
    refit_after: Annotated[int, typer.Option(min=10, help="New batches before a refit may take over.")] = 30,
    accept_shift: Annotated[bool, typer.Option("--accept-shift", help="Take the latest level as right.")] = False,
    report: Report = False,
    time: Time = None,
    day_first: DayFirst = None,
) -> None:
    """Find the batches that lost more than they should, and at which stage."""
    from steadyline.balance.propose import propose_brand
    from steadyline.balance.stages import Line
    from steadyline.errors import SteadylineError
    from steadyline.messages import msg
    from steadyline.storage import read_json
    from steadyline.workflow.balance import Settings, published

    line = Line.from_toml(stages.read_bytes())
    try:
        in_use = read_json(models) if models else []
    except ValueError:
        in_use = None
    if not isinstance(in_use, list):
        raise SteadylineError(
            msg("“{path}” does not hold balance models.", path=str(models)),
            msg("Give the models.json of an earlier balance."),
        )
    data = load(file, time=time, batch=line.batch, day_first=day_first)
    brand = line.brand
    if brand is None and (brand := propose_brand(data)):
        tell(
            msg('“{name}” was taken as the brand. To pool all batches, put brand = "" in the stages file.', name=brand)
        )
    settings = Settings(line.stages, line.batch, brand or None, in_use, refit_after, accept_shift)
    result = analyse(data, settings, report)
    save(result, out, report, batches=published(result.tables["batches"]))
    tell(*result.facts["warnings"])
    print(result.verdict)
