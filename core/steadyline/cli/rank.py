"""`steadyline rank`."""

from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._terminal import print_json, print_table, tell
from steadyline.cli._work import AsJson, Seed, analyse

Target = Annotated[str, typer.Option(help="The column to explain.")]
Unordered = Annotated[bool, typer.Option("--unordered", help="The rows have no order, so there are no dead times.")]
LongestLag = Annotated[int, typer.Option(help="The longest dead time to look for, in rows.")]


def command(
    file: File,
    target: Target,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
    unordered: Unordered = False,
    longest_lag: LongestLag = 80,
    sweep: Annotated[bool, typer.Option("--sweep", help="Try learning rates, tree counts and depths first.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Rank the inputs by their effect on the target, each at its own dead time."""
    from steadyline.workflow import rank

    data = load(file, time=time, batch=batch, day_first=day_first)
    result = analyse(data, rank.Settings(target, None, unordered, longest_lag, sweep, seed), report=False)
    tell(result.verdict)
    ranking = result.tables["ranking"]
    if as_json:
        about = {"verdict": str(result.verdict), "reliable": result.good, "explained": result.facts["explained"]}
        print_json({"ranking": ranking.to_dicts()} | about)
    else:
        print_table(ranking.select("column", "importance", "gain", "lag", "lag_seconds", "relation", "copy_of"))
