import polars as pl
import pytest

from steadyline.sources.files import options
from steadyline.sources.writing import csv_bytes
from tests.support.exports import INPUTS


def test_read_writes_parquet_and_csv(cli, tmp_path):
    for name in ("t.parquet", "t.csv"):
        code, printed, told = cli("read", INPUTS / "status-words.csv", "--out", tmp_path / name)
        assert (code, printed) == (0, "")
        assert "I/O Timeout" in told
    assert (tmp_path / "t.csv").read_bytes().splitlines() == (INPUTS / "clean.csv").read_bytes().splitlines()
    assert pl.read_parquet(tmp_path / "t.parquet").equals(pl.read_csv(INPUTS / "clean.csv", try_parse_dates=True))


def test_an_ambiguous_date_stops_and_names_the_options(cli, tmp_path):
    arguments = "read", INPUTS / "ask-day-or-month.csv", "--out", tmp_path / "t.parquet"
    code, _printed, told = cli(*arguments)
    assert code == 1
    assert "--day-first or --month-first" in told
    assert not (tmp_path / "t.parquet").exists()
    for flag, month in (("--day-first", 6), ("--month-first", 4)):
        assert cli(*arguments, flag)[0] == 0
        assert pl.read_parquet(tmp_path / "t.parquet")["time"][0].month == month


def test_options_reach_the_reader(cli, file, tmp_path):
    cli(
        "read",
        file("a\tb\n-200\t1\n2\t3\n"),
        "--missing",
        "-200",
        "--text",
        "b",
        "--separator",
        "tab",
        "--out",
        tmp_path / "t.parquet",
    )
    assert pl.read_parquet(tmp_path / "t.parquet").rows() == [(None, "1"), (2.0, "3")]


@pytest.mark.parametrize(
    ("source", "out", "cause"), [("absent.csv", "t.csv", "absent.csv"), ("clean.csv", "t.doc", ".parquet")]
)
def test_bad_paths_are_explained(cli, tmp_path, source, out, cause):
    code, _printed, told = cli("read", INPUTS / source, "--out", tmp_path / out)
    assert code == 1
    assert cause in told


def test_a_file_past_the_limit_is_refused_unread(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(options, "MAX_BYTES", 100)
    code, _printed, told = cli("read", INPUTS / "clean.csv", "--out", tmp_path / "t.csv")
    assert code == 1
    assert "the limit is" in told


def test_downloads_hold_no_formula():
    content = csv_bytes(pl.DataFrame({"=1+1": ["@SUM(A1)", "-5", "+1+1"], "v": [-1.5, 2, 3]})).decode("utf-8-sig")
    assert content.splitlines() == ["'=1+1,v", "'@SUM(A1),-1.5", "-5,2.0", "'+1+1,3.0"]
