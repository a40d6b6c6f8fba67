"""A BP network whose starting weights come from a population search. Importing it loads torch."""

import math
import time
from dataclasses import replace

import numpy as np

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.models.contract import Fit, Problem
from steadyline.models.perceptron import fit_perceptron
from steadyline.models.settings import Values
from steadyline.models.swarm import SEARCHES, Search, network_error, usual_reach
from steadyline.models.tabular import Table, tabulate, thinned
from steadyline.progress import SILENT

MOST_WEIGHTS = 50_000
_SEARCH_ROWS, _SEARCH_WORK = 1000, 2_000_000  # rows that a search sees, and rows times weights
_SWEEP_ROWS, _SWEEP_EPOCHS = 1000, 200
_USUAL_EXTRA = 5


def fit_started(problem: Problem, settings: Values, method: str | None, name: Message) -> Fit:
    """`method` is one of `SEARCHES`, or None for the usual random start. With `units` 0 the hidden size is swept."""
    table = tabulate(problem, settings)
    units, errors = problem.chosen.get("units") or settings["units"], {}
    if not units:
        errors = _sweep(replace(problem, progress=problem.progress.part(0, 0.7)), settings, method, name)
        units = min(errors, key=errors.__getitem__, default=_smallest(table) + _USUAL_EXTRA)
        problem = replace(problem, progress=problem.progress.part(0.7, 1))
    fit = _fit(problem, table, {**settings, "units": units}, method, name)
    swept = msg("{units} hidden units did best on the validation rows, of {n} sizes tried.", units=units, n=len(errors))
    return replace(
        fit,
        chosen=fit.chosen | {"units": units},
        notes=fit.notes + (swept,) * bool(errors),
        facts=fit.facts | {"sizes": sorted(errors.items())},
    )


def _half_the_time(problem: Problem) -> Problem:
    return replace(problem, deadline=(time.monotonic() + problem.deadline) / 2)


def _smallest(table: Table) -> int:
    return round(math.sqrt(table.x.shape[1] + table.y.shape[1]))


def _sweep(problem: Problem, settings: Values, method: str | None, name: Message) -> dict[int, float]:
    """The validation MSE of `sqrt(inputs + outputs) + s` units, for s from 1 to 10, as far as half the time allows."""
    table, errors = tabulate(problem, settings, _SWEEP_ROWS), dict[int, float]()
    watched = thinned(np.arange(len(table.watch_x)), _SWEEP_ROWS, 0)
    table = replace(table, watch_x=table.watch_x[watched], watch_y=table.watch_y[watched])
    quiet = replace(_half_the_time(problem), progress=SILENT)
    for extra in range(1, 11) if len(watched) else ():
        units = _smallest(table) + extra
        brief = {**settings, "units": units, "epochs": min(settings["epochs"], _SWEEP_EPOCHS)}
        fit = _fit(quiet, table, brief, method, name)
        if quiet.late:
            break
        errors[units] = min(error for _, error in fit.curves[msg("{model}: validation", model=name)])
        problem.progress(extra / 10)
    return errors


def _fit(problem: Problem, table: Table, settings: Values, method: str | None, name: Message) -> Fit:
    if method is None:
        return fit_perceptron(problem, table, settings, name)
    reach = usual_reach(table.x.shape[1], settings["units"], table.y.shape[1])
    if (size := len(reach)) > MOST_WEIGHTS:
        raise SteadylineError(
            msg("This network has {n:,} weights; a swarm can search at most {most:,}.", n=size, most=MOST_WEIGHTS),
            msg("Use fewer inputs (the Rank page finds the useful ones), or the plain BP network."),
        )
    rows = thinned(np.arange(len(table.x)), min(max(_SEARCH_WORK // size, 100), _SEARCH_ROWS), problem.seed)
    error = network_error(table.x[rows], table.y[rows], settings["units"])
    random, hurried = np.random.default_rng(problem.seed), _half_the_time(problem)
    search = Search(
        lambda points: error(points * reach),
        size,
        settings["population"],
        settings["iterations"],
        random,
        lambda: hurried.late,
    )
    SEARCHES[method](search)
    fit = fit_perceptron(problem, table, settings, name, (search.best * reach).astype(np.float64))
    return replace(fit, facts={"search": search.curve})
