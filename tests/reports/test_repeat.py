"""`steadyline run`: a settings file repeats a run on another export."""

import json

import pytest

from sample_data import dryer
from steadyline.prepare.phases import Phases
from steadyline.prepare.replay import apply
from steadyline.report.formats import settings_file
from steadyline.sources.files import read_files
from steadyline.spc.options import Limit
from steadyline.workflow import execute
from steadyline.workflow.quality import Settings

SETTINGS = Settings("Outlet moisture", (Limit(11.7, 13.3), Limit(12.2, 13.8, "B")), "Brand", chart="ewma")


def studied(path, seed):
    dryer.sample(4, seed).write_csv(path)
    return execute(apply(read_files([path]), Phases(head=400, tail=200)).data, SETTINGS)


def test_new_data_is_read_prepared_and_analysed_as_the_first_was(cli, tmp_path):
    first, second = studied(tmp_path / "march.csv", 1), studied(tmp_path / "april.csv", 2)
    (tmp_path / "s.json").write_bytes(settings_file(first))
    code, out, _ = cli("run", tmp_path / "s.json", tmp_path / "april.csv", "--out", tmp_path / "out", "--also", "xlsx")
    assert code == 0 and out.strip() == str(second.verdict) != str(first.verdict)
    assert second.files["batch_quality.csv"].endswith((tmp_path / "out" / "batch_quality.csv").read_bytes())
    assert (tmp_path / "out" / "report.xlsx").exists()


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"steadyline_settings": None}, "not the settings file"),
        ({"steadyline_settings": 99}, "newer Steadyline"),
        ({"kind": "fortune"}, "no analysis called"),
        ({"kind": "score"}, "not the settings file"),
        ({"settings": {"column": "Flow", "chart": "pie"}}, "“chart” is not valid"),
        ({"settings": {"column": "Flow rate"}}, "Did you mean “Flow”"),
        ({"recipe": {"steps": [{"kind": "magic"}]}}, "preparation step"),
    ],
)
def test_wrong_settings_are_named_and_nothing_is_written(cli, tmp_path, change, told):
    dryer.sample(1).write_csv(tmp_path / "new.csv")
    order = {"steadyline_settings": 1, "kind": "quality", "settings": {"column": "Flow"}} | change
    (tmp_path / "s.json").write_text(json.dumps(order), encoding="utf-8")
    code, _, err = cli("run", tmp_path / "s.json", tmp_path / "new.csv", "--out", tmp_path / "out")
    assert code == 1 and told in err and not (tmp_path / "out").exists()


def test_swapping_the_two_files_is_named(cli, tmp_path):
    dryer.sample(1).write_csv(tmp_path / "new.csv")
    assert "not the settings file" in cli("run", tmp_path / "new.csv", tmp_path / "new.csv", "--out", tmp_path)[2]
