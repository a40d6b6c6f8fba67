"""The plain back-propagation network."""

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, tabulate

SETTINGS = (
    Setting("units", msg("Hidden units"), 24, 1, 512, sweep=(4, 8, 16, 32, 64), log=True),
    Setting("rate", msg("Learning rate"), 0.01, 1e-5, 1, sweep=(0.001, 0.003, 0.01, 0.03), log=True),
    Setting("epochs", msg("Most epochs"), 1000, 1, 10_000),
    Setting("batch", msg("Rows in a step"), 128, 1, 10_000, sweep=(32, 64, 128, 256), log=True),
    Setting("decay", msg("Weight decay"), 0.05, 0, 10, sweep=(0.003, 0.01, 0.05, 0.2, 1), log=True),
    MEMORY,
)


def _learn(problem: Problem, settings: Values) -> Fit:
    from steadyline.models.perceptron import fit_perceptron

    return fit_perceptron(problem, tabulate(problem, settings), settings, msg("BP network"))


FAMILIES = (
    Family("bp", msg("BP network"), msg("A small neural network for smooth curves."), _learn, SETTINGS, order=60),
)
