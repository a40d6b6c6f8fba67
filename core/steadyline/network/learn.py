"""From observations and what is known to a fitted network."""

from collections.abc import Callable, Iterator
from itertools import cycle
from random import Random
from typing import Literal

import numpy as np

from steadyline.dataset import Floats
from steadyline.messages import msg
from steadyline.network import orders
from steadyline.network.distance import screen
from steadyline.network.fitted import Network
from steadyline.network.graph import Parents, Rules, arcs, pattern
from steadyline.network.knowledge import Knowledge
from steadyline.network.mmhc import mmhc
from steadyline.network.moments import correlation
from steadyline.network.observations import Observations
from steadyline.network.score import Evidence, Scorer
from steadyline.progress import SILENT, Progress

Method = Literal["orders", "mmhc"]
Search = Callable[[Evidence], Parents]
_BLOCKS = 256


def learn(
    seen: Observations, known: Knowledge, method: Method = "orders", bootstrap: int = 0, progress: Progress = SILENT
) -> tuple[Network, Floats | None]:
    """The network, and for each pair of tags the share of `bootstrap` resamples that link it."""
    rules = known.rules(seen.names)
    progress(0, msg("Searching for the network"))
    marks, again = (_by_orders if method == "orders" else _by_mmhc)(seen, rules, progress.part(0, 0.6))
    strength = np.zeros((len(rules.allowed),) * 2)
    for done, resample in enumerate(resamples(seen, bootstrap)):
        progress(0.6 + 0.4 * done / bootstrap, msg("Checking each edge on resampled rows"))
        for u, v in arcs(again(resample)):
            strength[u, v] += 1
    return Network(known, marks, seen.moments), (strength + strength.T) / bootstrap if bootstrap else None


def resamples(seen: Observations, count: int) -> Iterator[Evidence]:
    """Bootstrap short blocks of rows. Each block's scatter is computed once, so the rows hardly matter."""
    if count:
        new, rows = seen.fresh
        scatters = np.array([block.T @ block for block in np.array_split(new, min(_BLOCKS, len(new)))])
        evenly = np.full(len(scatters), 1 / len(scatters))
        for times in np.random.default_rng(0).multinomial(len(scatters), evenly, count):
            yield Evidence(correlation(np.tensordot(times.astype(float), scatters, 1)), rows)


def _by_orders(seen: Observations, rules: Rules, progress: Progress) -> tuple[Parents, Search]:
    """A resample chooses all parents afresh, under one of the orders that the search drew."""
    marks, drawn, penalty = orders.search(seen.evidence, rules, progress)
    random = Random(0)
    turns = cycle(random.sample(drawn, len(drawn)))
    return marks, lambda evidence: orders.Walk(Scorer(evidence, penalty, rules), random, next(turns)).parents


def _by_mmhc(seen: Observations, rules: Rules, progress: Progress) -> tuple[Parents, Search]:
    """A resample repeats the whole of MMHC, among the pairs that the screen let through."""
    new, rows = seen.fresh
    linked = screen(new, rows / len(new))
    progress(1)
    return pattern(mmhc(seen.evidence, rules, linked), rules), lambda evidence: mmhc(evidence, rules, linked)
