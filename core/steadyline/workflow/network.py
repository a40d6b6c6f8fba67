"""Learn the process network, test it across a change of standard, and hand it over."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Role, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.network import findings, standards
from steadyline.network.fitted import Network
from steadyline.network.graph import ancestors
from steadyline.network.influence import edge_table, node_table
from steadyline.network.knowledge import Knowledge
from steadyline.network.learn import Method, learn
from steadyline.network.observations import FEWEST_ROWS, Observations, observe
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes

MOST_RESAMPLES = 5000
_TRACE_ROWS = 20_000


@dataclass(frozen=True)
class Settings:
    stages: dict[str, list[str]] = field(default_factory=dict)  # in process order
    roles: dict[str, Role] = field(default_factory=dict)  # where they differ from the data's
    required: list[tuple[str, str]] = field(default_factory=list)
    forbidden: list[tuple[str, str]] = field(default_factory=list)
    method: Method = "orders"
    bootstrap: int = 100
    unordered: bool = False
    change: str | None = None  # when the new standard began; by default it is looked for
    group: str | None = None  # a column of brands or standards
    setpoints: dict[str, float] = field(default_factory=dict)  # of the key parameters, under the new standard


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    data = data.with_roles(settings.roles)
    known = _knowledge(data, settings)
    progress(0, msg("Reading the rows"))
    names = [name for name in data.tags if data.column(name).role != "ignored" and name != settings.group]
    named = {*known.roles, *(name for edge in known.required for name in edge)}
    seen = observe(data, names, not settings.unordered, named)
    seen, changes = standards.with_standards(data, seen, settings.change, settings.group)
    network, strength = learn(seen, known, settings.method, settings.bootstrap, progress.part(0.05, 0.65))
    edges, nodes = edge_table(network, strength), node_table(network, data.names)
    tables, notes = {"edges": edges, "nodes": nodes}, list(seen.notes)
    facts: dict[str, Any] = {"labels": {name: data.column(name).label for name in network.names}}
    keys = nodes.filter(pl.col("role") == "target")["name"].to_list()
    train, test = standards.split(seen, changes[0] if changes else None)
    before = seen.take(train)
    if keys and len(train) >= FEWEST_ROWS:
        earlier, _strength = learn(before, known, settings.method, progress=progress.part(0.65, 0.9))
        traces = standards.validate(earlier, seen, test, settings.setpoints)
        traces = traces.with_columns(place=pl.col("key").replace_strict(keys, range(len(keys)))).sort("place", "row")
        tables["deviations"] = standards.deviations(traces, seen)
        traces = traces.group_by("key", maintain_order=True).tail(_TRACE_ROWS).drop("place")
        tables["traces"] = traces.with_columns(
            at=data[data.time].gather(traces["row"]) if data.time else traces["row"] + 1
        )
        facts["test"] = _test_facts(data, seen, changes, len(train), len(test))
        if guessed := [name for name in keys if name not in settings.setpoints]:
            notes.append(
                msg("No set-point is given for {names}; the median of the test rows stands in.", names=guessed)
            )
    progress(0.9, msg("Checking the model file"))
    files = {"edges.csv": csv_bytes(edges), "network.pgmpy.json": network.pgmpy_json().encode()}
    verdict, proven = findings.verdict(edges, nodes, tables.get("deviations"))
    unproven = [name for name in keys if name not in proven]
    later = np.arange(seen.source[test[0]], len(data)) if seen.ordered else seen.source[test]
    try:
        files["model.zip"] = _pack(data, settings, network, keys, before, later, unproven)
    except SteadylineError as error:
        notes.append(msg("No model file was made. {cause} {remedy}", cause=error.cause, remedy=error.remedy))
    good = bool(keys) and not unproven
    return Result("network", msg("Network of {n} tags", n=len(nodes)), verdict, good, notes, tables, facts, files)


def _knowledge(data: Dataset, settings: Settings) -> Knowledge:
    if not 0 <= settings.bootstrap <= MOST_RESAMPLES:
        raise SteadylineError(
            msg("“{value}” is not valid for “{name}”.", value=str(settings.bootstrap), name="bootstrap"),
            msg("Give a whole number from {low:g} to {high:g}.", low=0, high=MOST_RESAMPLES),
        )
    for name in chain(
        settings.roles, settings.setpoints, *settings.stages.values(), *settings.required, *settings.forbidden
    ):
        data.column(name)
    for name in (name for name, role in settings.roles.items() if role in ("target", "adjustable")):
        data.numbers(name)  # refuses text and dates
    roles = {name: data.column(name).role for name in data.with_role("target", "adjustable")}
    return Knowledge(settings.stages, roles, settings.required, settings.forbidden)


def _test_facts(data: Dataset, seen: Observations, changes: list[int], train: int, test: int) -> Message:
    if changes:
        return msg(
            "Trained on the {train:,} rows before the change of standard at {time}, "
            "and tested on the {test:,} after it.",
            train=train,
            test=test,
            time=standards.when(data, int(seen.source[changes[0]])),
        )
    if seen.ordered:
        return msg(
            "No change of standard was found: trained on the first {train:,} rows, and tested on the last {test:,}.",
            train=train,
            test=test,
        )
    return msg("Trained on {train:,} rows drawn at random, and tested on the other {test:,}.", train=train, test=test)


def _pack(
    data: Dataset,
    settings: Settings,
    network: Network,
    keys: list[str],
    before: Observations,
    later: Rows,
    unproven: list[str],
) -> bytes:
    """The model file. Without key parameters it predicts the tag with the most causes; `optimise` can aim at any.

    Its ranges come from the `later` rows of the table, as the model reads them and not averaged, with weights fitted
    to the rows `before`.
    """
    from steadyline.evaluation.scores import margins
    from steadyline.evaluation.task import Task, pose
    from steadyline.export.packing import pack
    from steadyline.models.contract import LEVEL
    from steadyline.models.families.network import as_fit
    from steadyline.runtime.views import Term

    targets = keys or [network.names[int(np.argmax([mask.bit_count() for mask in ancestors(network.parents)]))]]
    inputs = tuple(name for name in network.names if name not in targets)
    problem = pose(data, Task(tuple(targets), inputs, unordered=settings.unordered)).on_all_rows().problem
    places = network.moments.places(targets)
    weights, constant = replace(network, moments=before.moments).regression(places)
    predicted = problem.signals.x[later] @ weights[network.moments.places(problem.names)] + constant
    errors = (predicted - data.matrix(targets)[later]).T
    known = [each[np.isfinite(each)] for each in errors]
    if not all(map(len, known)):
        raise SteadylineError(msg("A key parameter has no reading in the test rows."), msg("Export a longer period."))
    half_widths = np.array([margins(each, LEVEL) for each in known])
    fit = as_fit(network, {name: Term(i) for i, name in enumerate(problem.names)}, targets)
    about = {"family": "network", "settings": settings, "scores": [], "unproven": unproven}
    return pack(data, problem, fit, half_widths, about)
