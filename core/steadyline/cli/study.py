"""`steadyline study`."""

from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._terminal import print_json, print_table, tell
from steadyline.cli._work import AsJson, Seed, analyse
from steadyline.cli.rank import LongestLag, Target, Unordered


def command(
    file: File,
    target: Target,
    model: Annotated[str, typer.Option(help="The model family to train.")] = "gru",
    most: Annotated[int, typer.Option(help="The largest set of inputs to try.")] = 7,
    seconds_each: Annotated[float, typer.Option(help="The most that one training may take.")] = 20,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
    unordered: Unordered = False,
    longest_lag: LongestLag = 80,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Rank the inputs, train a model on the top 1, 2, ... k, and pick the smallest set that is as good as the best."""
    from steadyline.workflow import rank, study

    ranking = rank.Settings(target, unordered=unordered, longest_lag=longest_lag, seed=seed)
    data = load(file, time=time, batch=batch, day_first=day_first)
    result = analyse(data, study.Settings(ranking, model, most, seconds_each), report=False)
    tell(result.verdict)
    if as_json:
        print_json({"chosen": result.facts["chosen"], "sets": result.tables["sets"].to_dicts()})
    else:
        print_table(result.tables["sets"])
