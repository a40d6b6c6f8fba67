"""The two ways to tune: one setting at a time, and Optuna. Both read the family's declared settings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from steadyline.evaluation.task import Task
from steadyline.models.contract import Family
from steadyline.models.settings import Setting
from steadyline.models.tabular import MEMORY
from steadyline.tuning.study import Study
from steadyline.tuning.trials import Order

if TYPE_CHECKING:
    import optuna

_ROUND = 8  # trials proposed at once; fixed, so that the search is the same on any four workers or fewer
_TIE = 0.998  # a sweep leaves a setting alone unless the error falls to this share


def tunable(family: Family, task: Task) -> list[Setting]:
    """The settings that declare values to try. Rows with no order have no past to read."""
    return [
        each for each in family.settings if (each.sweep or each.options) and not (task.unordered and each is MEMORY)
    ]


def sweep(study: Study, settings: Sequence[Setting]) -> tuple[bool, dict[str, list[Order]]]:
    """Try each setting's values in turn, keeping the best for the next. Returns whether it ended, and what it tried."""
    current, tried = study.order({}), {}
    for done, setting in enumerate(settings):
        study.share_done = done / len(settings)
        values = [current.settings[setting.name], *map(setting.checked, setting.options or setting.sweep)]
        orders = tried[setting.name] = [
            study.order(current.settings | {setting.name: value}) for value in dict.fromkeys(values)
        ]
        if not study.run(orders):
            return False, tried
        errors = [(error, i) for i, order in enumerate(orders) if (error := study.error(order)) is not None]
        if min(errors)[0] < _TIE * errors[0][0]:
            current = orders[min(errors)[1]]
    return True, tried


def search(study: Study, settings: Sequence[Setting], trials: int, seed: int) -> bool:
    """Optuna's TPE in rounds. Each trial is screened first, and only the promising ones are trained in full.

    Those are the round's best, and the rest of its better half that beat the median screen of finished trials.
    Returns false if the time ran out first.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_ROUND)
    pruner = optuna.pruners.MedianPruner(n_startup_trials=0)
    searcher, states = optuna.create_study(sampler=sampler, pruner=pruner), optuna.trial.TrialState
    size = max(_ROUND, 2 * study.executor.workers)
    for done in range(0, trials, size):
        study.share_done = done / trials
        asked = [searcher.ask() for _ in range(min(size, trials - done))]
        proposed = [(trial, {each.name: _suggest(trial, each) for each in settings}) for trial in asked]
        if not study.run([study.order({}), *(study.order(values, screen=True) for _, values in proposed)]):
            return False
        screened = [(study.error(study.order(values, screen=True)), trial, values) for trial, values in proposed]
        kept = []
        for place, (error, trial, values) in enumerate(sorted(screened, key=lambda each: (each[0] is None, each[0]))):
            if error is not None:
                trial.report(error, 1)
            if error is None or 2 * place >= len(asked) or (place and trial.should_prune()):
                searcher.tell(trial, state=states.FAIL if error is None else states.PRUNED)
            else:
                kept.append((trial, study.order(values)))
        if not study.run([order for _, order in kept]):
            return False
        for trial, order in kept:
            error = study.error(order)
            searcher.tell(trial, error, states.FAIL if error is None else states.COMPLETE)
    return True


def _suggest(trial: "optuna.Trial", setting: Setting) -> Any:
    if setting.options:
        return trial.suggest_categorical(setting.name, list(setting.options))
    low, high = setting.sweep[0], setting.sweep[-1]
    log = setting.log and low > 0
    if isinstance(setting.default, int):
        return trial.suggest_int(setting.name, int(low), int(high), log=log)
    return float(f"{trial.suggest_float(setting.name, low, high, log=log):.2g}")
