"""What all commands share, and the API's way with frames."""

import re
import shlex
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from typer.main import get_command

import steadyline
from sample_data.signals import clock
from steadyline.cli import build
from steadyline.workflow import quality
from tests.support.plants import small_plant

ROOT = Path(__file__).parents[2]


def test_every_documented_command_and_option_exists():
    app = get_command(build("all"))
    known = {
        name: {o for p in each.params for o in (*p.opts, *p.secondary_opts)} for name, each in app.commands.items()
    }
    pages = [
        page.read_text("utf-8").replace("\\\n", "") for page in [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]
    ]
    examples = [each for page in pages for each in re.findall(r"^(?:steadyline|python run.py) ([a-z].*)", page, re.M)]
    assert len(examples) > 20
    for name, *words in (shlex.split(each, comments=True) for each in examples if not each.startswith("test")):
        assert {word.strip("[]") for word in words if word.lstrip("[").startswith("--")} <= known[name], name
    assert [name for name in known if f"`{name}" not in (ROOT / "docs" / "command-line.md").read_text("utf-8")] == []


def test_edges_keep_names_that_excel_would_run(cli, tmp_path):
    small_plant().select(pl.col("a").alias("=1+1"), pl.col("y").alias("-y")).write_csv(tmp_path / "table.csv")
    assert cli("network", tmp_path / "table.csv", "--bootstrap", 0, "--out", tmp_path)[0] == 0
    assert set(pl.read_csv(tmp_path / "edges.csv")["from", "to"].row(0)) == {"=1+1", "-y"}


@pytest.mark.parametrize("command", [["compare"], ["tune", "--model", "pls"], ["swarms"]])
def test_the_training_commands_share_their_options(cli, tmp_path, command):
    small_plant().write_csv(table := tmp_path / "table.csv")
    code, _out, error = cli(*command, table, "--target", "y", "--ignore", "nope", "--out", tmp_path)
    assert (code, error.splitlines()[-2]) == (1, "The data has no column “nope”.")
    assert cli(*command, table, "--target", "y", "--seed", -1, "--out", tmp_path)[0] == 2


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (clock(range(40), 60).dt.replace_time_zone("Asia/Shanghai"), "2026-03-02 08:00:00"),
        (pl.date_range(date(2026, 3, 1), date(2026, 4, 9), eager=True), "2026-03-01 00:00:00"),
    ],
)
def test_a_frames_time_is_plant_time(times, first):
    frame = pl.DataFrame({"when": times, "y": small_plant()["y"][:40]})
    assert steadyline.run(frame, quality.Settings("y")).result.data["first"] == first
