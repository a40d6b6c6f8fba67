"""Auto: dead times, dynamic features and a blend of the other families, chosen on forward folds within a budget."""

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.settings import Values


def _learn(problem: Problem, settings: Values) -> Fit:
    from steadyline.auto.search import fit_auto

    return fit_auto(problem)


FAMILIES = (
    Family(
        "auto",
        msg("Auto"),
        msg("Finds delays, tries the others and blends the best. Start here."),
        _learn,
        order=0,
        fills_budget=True,
    ),
)
