from dataclasses import replace

import polars as pl
import pytest

from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task
from steadyline.progress import Progress
from steadyline.tuning.study import recorded
from steadyline.workflow import execute
from steadyline.workflow.tune import Settings, best_model

SEARCH = Settings(Task(("y",)), "polynomial", budget=None, trials=16, workers=1)


def trials(result):
    return result.tables["trials"].drop("trial", "seconds").sort(pl.all())


@pytest.fixture(scope="module")
def searched(curved):
    return execute(curved, SEARCH)


def test_the_search_finds_the_degree_and_prunes_the_rest(searched):
    assert searched.facts["best"]["degree"] == 3
    assert searched.good
    assert set(searched.tables["trials"]["state"]) == {"finished", "pruned"}


def test_the_best_trial_becomes_a_model(curved, searched):
    board = execute(curved, best_model(searched)).tables["leaderboard"]
    assert board["validation_rmse"][0] == pytest.approx(searched.facts["errors"]["best"])


def test_test_rows_have_no_say(curved, searched):
    factor = pl.when(pl.int_range(pl.len()) >= 360).then(1000).otherwise(1)
    for name in curved.names:
        curved = curved.with_column(name, curved.col(name) * factor)
    assert trials(execute(curved, SEARCH)).equals(trials(searched))


def test_a_stopped_study_resumes_where_it_was(curved, searched, tmp_path):
    settings = replace(SEARCH, folder=str(tmp_path))

    class Stopper:
        def advance(self, fraction, doing):
            if len(recorded(settings.record(curved))) == 5:
                raise KeyboardInterrupt

        def plot(self, curve, x, y):
            pass

    with pytest.raises(KeyboardInterrupt):
        execute(curved, settings, Progress(Stopper()))
    before = recorded(settings.record(curved))
    assert not execute(curved, replace(settings, budget=0)).facts["finished"]
    assert trials(execute(curved, settings)).equals(trials(searched))
    assert recorded(settings.record(curved))[:5] == before


def test_a_trial_that_fails_is_reported_and_the_sweep_goes_on(curved):
    result = execute(curved, Settings(Task(("y",), horizon=1), "holt-winters", "sweep", None, workers=1))
    assert "needs values above zero" in str(result.notes[-1])
    assert [value for value, _error in result.facts["sweeps"]["trend"]] == ["additive", "auto", "damped", "none"]
    assert not result.good


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"vary": ("colour",)}, "no setting “colour”"), ({"trials": 0}, "out of range"), ({"budget": 0}, "No trial")],
)
def test_bad_settings_are_explained(curved, changes, words):
    with pytest.raises(SteadylineError, match=words):
        execute(curved, replace(SEARCH, **changes))


def test_the_command_sweeps_and_trains(cli, curved, tmp_path):
    curved.to_frame().write_csv(tmp_path / "in.csv")
    options = "--target y --model polynomial --method sweep --vary degree --budget 9999 --workers 1 --train"
    code, out, _err = cli("tune", tmp_path / "in.csv", "--out", tmp_path, *options.split())
    assert (code, out.splitlines()[0]) == (0, "--set polynomial.degree=3")
    assert sorted(pl.read_csv(tmp_path / "trials.csv")["degree"]) == [1, 2, 3]
    assert (tmp_path / "best" / "model.zip").exists()
