"""The GRU and the LSTM."""

from functools import partial

from steadyline.messages import Message, msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.settings import Setting, Values

SETTINGS = (
    Setting("units", msg("Hidden units"), 32, 1, 512, sweep=(16, 32, 64, 128), log=True),
    Setting("window", msg("Past rows to read"), 48, 2, 1000, sweep=(12, 24, 48, 96), log=True),
    Setting("batch", msg("Stretches in a step"), 32, 1, 1000, sweep=(16, 32, 50, 100, 200, 400), log=True),
    Setting("epochs", msg("Most epochs"), 200, 1, 5000, sweep=(50, 100, 200, 400, 800), log=True),
    Setting("rate", msg("Learning rate"), 0.01, 1e-5, 1, sweep=(0.001, 0.003, 0.01, 0.03), log=True),
    Setting("dropout", msg("Dropout"), 0.1, 0, 0.9, sweep=(0, 0.1, 0.2, 0.3, 0.4, 0.5)),
    Setting("decay", msg("Weight decay"), 0.2, 0, 10, sweep=(0.003, 0.01, 0.05, 0.2, 1), log=True),
)


def _learn(cell: str, title: Message, problem: Problem, settings: Values) -> Fit:
    from steadyline.models.recurrent import fit_recurrent

    return fit_recurrent(problem, settings, cell, title)


FAMILIES = tuple(
    Family(cell, title, about, partial(_learn, cell, title), SETTINGS, order, needs_order=True)
    for cell, title, about, order in (
        ("gru", msg("GRU"), msg("A network with a memory, for delays and inertia."), 70),
        ("lstm", msg("LSTM"), msg("Like the GRU, and quicker to train on a PC."), 71),
    )
)
