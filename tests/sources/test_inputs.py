"""The files in tests/inputs and the public exports, against what they are known to hold."""

import polars as pl
import pytest

from steadyline.sources.files import ReadOptions, proposals, read_files, read_like
from tests.support.exports import INPUTS, columns, notes

SPELLINGS = sorted(path for path in INPUTS.iterdir() if not path.name.startswith(("ask-", "awkward-")))
CLEAN = [
    [f"2019-04-16 08:05:{s}0" for s in range(6)],
    [12.9, 13.05, None, 13.2, 12.85, 13.0],
    [181.5, 182.0, 182.25, 183.0, 182.5, 181.0],
]


@pytest.mark.parametrize("path", SPELLINGS, ids=lambda path: path.name)
def test_every_spelling_gives_the_clean_table(path):
    data = read_files([path])
    assert data.names == [data.time, "出口水分", "TIC101.PV"]
    assert list(columns(data).values()) == CLEAN


@pytest.mark.parametrize("path", SPELLINGS, ids=lambda path: path.name)
def test_a_reading_carries_over_to_another_spelling(path):
    other, clean = read_files([path]), read_files([INPUTS / "clean.csv"])
    assert columns(read_like([INPUTS / "clean.csv"], other.reading)) == columns(other)
    assert columns(read_like([path], clean.reading)) == columns(clean)


def test_units_come_from_their_row():
    assert [column.unit for column in read_files([INPUTS / "title-and-units.csv"]).columns] == ["", "%", "℃"]


def test_the_repeated_hour_keeps_its_order():
    assert read_files([INPUTS / "ask-repeated-hour.csv"])["flow"].to_list() == [10, 11, 12, 13, 14, 15]


def test_awkward_names_are_kept_as_typed():
    path = INPUTS / "awkward-names.csv"
    data, plain = read_files([path]), pl.read_csv(path)
    assert data.names == plain.columns
    assert data.to_frame().rows() == plain.rows()
    assert (data.time, data.batch) == (None, None)


@pytest.mark.parametrize(
    ("name", "shape", "first", "batch", "cell"),
    [
        ("exports/grafana_long.csv", (199, 2), "2020-05-04 15:29:37", None, ("Probe-1", 2, 48.1875)),
        ("exports/grafana_sep_line.csv", (197, 5), "2019-01-15 14:10:00", None, ("C.Kitchen_temp", 0, 19.7)),
        ("exports/influx_annotated_multitable.csv", (5, 6), "2021-06-09 09:52:41", None, ("altitude", 0, 549)),
        ("exports/pi_bad_data.csv", (201, 2), "2013-07-17 03:54:00", None, ("Column 2", 0, 43.25)),
        ("exports/wincc_multitag.csv", (22, 48), "2025-11-10 00:00:57", None, ("CauQ1_RCEa", 0, -4.340278e-04)),
        ("raw/AirQualityUCI.csv", (9357, 14), "2004-03-10 18:00:00", None, ("AH", 1, 0.7255)),
        ("raw/valve1_0.csv", (1147, 11), "2020-03-09 10:14:33", None, ("Current", 0, 1.3302)),
        ("raw/batch_dryer.csv", (9220, 12), None, "batch_id", ("DryerTemp", -1, 38.937)),
        ("raw/debutanizer_data.txt", (2394, 8), None, None, ("Column 8", -1, 0.14992179)),
        ("raw/film_coating.csv", (6212, 10), None, "BATCH NUMBER", ("PHASE", -1, "DISCHARGING")),
        ("raw/kamyr-digester.csv", (301, 23), None, None, ("ChipLevel4", 0, 169.805)),
        ("raw/tablet_laboratory.csv", (1005, 55), None, "batch", ("tbl_tensile", 0, None)),
    ],
)
def test_public_exports(public_data, name, shape, first, batch, cell):
    data = read_files([public_data / name])
    assert (len(data), len(data.columns)) == shape
    assert (data.time and str(data[data.time][0]), data.batch) == (first, batch)
    assert data[cell[0]][cell[1]] == cell[2]


def test_headers_that_differ_by_a_space_append(public_data):
    data = read_files([public_data / "raw" / name for name in ("gt_2014.csv", "gt_2015.csv")])
    assert (len(data), len(data.columns), data["AFDP"].null_count()) == (7158 + 7384, 11, 0)


def test_the_code_for_no_reading_is_proposed_then_confirmed(public_data):
    path = public_data / "raw" / "AirQualityUCI.csv"
    proposed = read_files([path])
    assert proposed["T"].min() == -200
    assert "--missing=-200" in notes(proposed)
    assert read_files([path], ReadOptions(missing=(-200,)))["T"].min() == -1.9


def test_the_digester_has_its_target_proposed_and_its_row_names_ignored(public_data):
    data = read_files([public_data / "raw" / "kamyr-digester.csv"])
    assert data.with_role("ignored") == ["Observation"]
    assert proposals.roles(data) == {"Y-Kappa": "target"}
