"""Headings, separators, encodings, numbers and file formats."""

import io
import json
from datetime import date, datetime, time
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from steadyline.dataset import ROW
from steadyline.errors import SteadylineError
from steadyline.sources.files import Question, proposals, text
from tests.support.exports import columns, notes

BODY = "2019-04-16 08:00:00,1.5,10\n2019-04-16 08:00:10,2.5,20\n2019-04-16 08:00:20,3.5,30\n"
TABLE = {"time": [f"2019-04-16 08:00:{s}0" for s in range(3)], "a": [1.5, 2.5, 3.5], "b": [10, 20, 30]}
CSV = "time,a,b\n" + BODY
PLAIN = "x,y,z\n1,2,3\n4,5,6\n7,8,10\n"


@pytest.mark.parametrize(
    "content",
    [
        "Dryer report\n\n" + CSV,
        "# Exported: 2024-09-16\n# Source: MES, line 1\n" + CSV,
        "Exported,2024-09-16 10:00\nInterval,10\n\n" + CSV,
        "Start time,2019-04-16 08:00,\nTags,2,\nOperator,Li,\n" + CSV,
        "Details,Values,\n" + CSV,
        "time,a,b\n,Inlet moisture,Steam flow\n,%,kg/h\n" + BODY,
        "time,a,b\n,[widgets],[-]\n" + BODY,
        CSV + "Total,7.5,60\n",
        CSV + "\n合计,7.5,60\n制表人：李,,\n",
        CSV + "(3 rows affected)\n",
        CSV.replace("2019-04-16 08:00:10", "time,a,b\n,,\n   \n2019-04-16 08:00:10"),
        CSV.replace(",", ", "),
        CSV.replace("\n", ",\n"),
        "time,a,b\n" + BODY.replace("\n", ",\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\r\r\n"),
        CSV.replace(",", "|"),
        CSV.replace(",", "，"),
        CSV.replace(",", "\t").replace(".5", ",5"),
        CSV.replace(",", "   "),
        CSV.replace(",", " "),
        CSV.replace(",", " ").replace(".5", ",5"),
        CSV.replace(",", " ").replace("time", "day time"),
        '"' + CSV.replace(",", '" "').replace("\n", '"\n"')[:-1],
        "sep=;\n" + CSV.replace(",", ";"),
        f"```csv\n{CSV}```\n",
        CSV.encode("utf-16"),
        CSV.encode("utf-16-be"),
        "\n".join(json.dumps(dict(zip(TABLE, row, strict=True))) for row in zip(*TABLE.values(), strict=True)),
        json.dumps([dict(zip(TABLE, row, strict=True)) for row in zip(*TABLE.values(), strict=True)], indent=1),
        "<html><table><tr><td colspan=3>Report</td></tr><tr><td>"
        + CSV.strip().replace(",", "</td><td>").replace("\n", "</td></tr><tr><td>")
        + "</td></tr></table>",
    ],
)
def test_the_table_is_found(read, content):
    assert columns(read(content)) == TABLE


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "Trial 5\n" + PLAIN,
        "Plant,North\nInterval,10\n" + PLAIN,
        "Rows,3,\n\n" + PLAIN,
        PLAIN.replace("z\n", "z\n%,-,kg\n"),
        PLAIN + "Total,15,19\n",
        PLAIN.replace("4,", "x,y,z\n4,"),
    ],
)
def test_a_plain_table_keeps_its_rows_in_order(read, content):
    data = read(content)
    assert columns(data) == {"x": [1, 4, 7], "y": [2, 5, 8], "z": [3, 6, 10]}
    assert (data.time, data.batch, data.table[ROW].to_list()) == (None, None, [0, 1, 2])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y\n1\n\n3\n\n", {"y": [1, None, 3]}),
        ("Outlet moisture\n1,5\n2,5\n", {"Outlet moisture": [1.5, 2.5]}),
        ("1,2\n3,4\n", {"Column 1": [1, 3], "Column 2": [2, 4]}),
        ("1,Bad\n3,4\n", {"Column 1": [1, 3], "Column 2": [None, 4]}),
        ("a,b\n1,2\n", {"a": [1], "b": [2]}),
        ("a,b,c\n1,,\n,,2\n", {"a": [1, None], "b": [None, None], "c": [None, 2]}),
        ("a,b\nBad,-\n1,2\n3,4\n", {"a": [None, 1, 3], "b": [None, 2, 4]}),
        ("a,b\nabout 1,2\n3,4\n5,6\n", {"a": [None, 3, 5], "b": [2, 4, 6]}),
        ("a,a,\n1,2,3\n", {"a": [1], "a (2)": [2], "Column 3": [3]}),
        ("sample,1100,1102\nA,0.1,0.2\nB,0.3,0.4\n", {"sample": ["A", "B"], "1100": [0.1, 0.3], "1102": [0.2, 0.4]}),
        ("brand,shift\nA,day\nB,night\n", {"brand": ["A", "B"], "shift": ["day", "night"]}),
        ('remark,y\n"two\nlines, here",1\n3" pipe,2\n', {"remark": ["two\nlines, here", '3" pipe'], "y": [1, 2]}),
        ("remark,y\na;b,1\nc;d,2\n", {"remark": ["a;b", "c;d"], "y": [1, 2]}),
        ("Inlet temp   Steam flow\n  1.5    2\n  2.5    3\n", {"Inlet temp": [1.5, 2.5], "Steam flow": [2, 3]}),
        ('a b\n"r1" 1 2\n"r2" 3 4\n', {"Column 1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", {"a": [1, 6, 8], "b": [2, 7, 9]}),
        ("part,y\nmin,1\nmid,2\nmax,3\n", {"part": ["min", "mid", "max"], "y": [1, 2, 3]}),
        ("lot,y\n1,5\n2,6\nA3,\n", {"lot": ["1", "2", "A3"], "y": [5, 6, None]}),
    ],
)
def test_small_and_odd_tables(read, content, expected):
    assert columns(read(content)) == expected


def test_group_names_go_in_front_of_repeated_names(read):
    data = read(
        "时间,入口,,出口,\n,水分,温度,水分,温度\n,%,℃,%,℃\n2019-04-16 08:00,1,2,3,4\n2019-04-16 08:01,1,2,3,4\n"
    )
    assert [c.label for c in data.columns] == [
        "时间",
        "入口 水分 (%)",
        "入口 温度 (℃)",
        "出口 水分 (%)",
        "出口 温度 (℃)",
    ]


def test_the_header_row_can_be_given(read):
    assert read("1,2\n3,4\n", header_row=1).names == ["1", "2"]
    assert len(read("a,b\n3,4\n", header_row=0)) == 2


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("T °C", "cp1252"), ("Größe", "cp1252"), ("T °C", "utf-8"), ("水分", "gb18030"), ("温度℃", "gbk")],
)
def test_encodings(read, name, encoding):
    assert read(CSV.replace("a,", f"{name},", 1).encode(encoding)).names[1] == name


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234,567", "1,234"], [1234.5, 1234567, 1234]),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        (["1 234,5", "1\u00a0234", "2"], [1234.5, 1234, 2]),
        (["1.234", "2.345", "3"], [1.234, 2.345, 3]),
        (["−1.5", "(2.5)", "3.5-"], [-1.5, -2.5, -3.5]),
        (["１２．５", "'13", "+1E2"], [12.5, 13, 100]),
        (["12.5 %", "13%", "14"], [12.5, 13, 14]),
        (["NaN", "inf", "1"], [None, None, 1]),
        (["#DIV/0!", "Bad Input", "I/O Timeout"], [None, None, None]),
        (["<0.05", "0.1", "0.2"], [None, 0.1, 0.2]),
        (["1.412.698.315", "0.98", "1.787.339.139"], [None, 0.98, None]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["5MG", "10M", "20M"], ["5MG", "10M", "20M"]),
        (["A", "1", "B"], ["A", "1", "B"]),
    ],
)
def test_numbers(read, cells, values):
    assert read("n;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells)))["v"].to_list() == values


def test_a_comma_that_could_be_either_mark_is_asked_about(read):
    content = "a;b\n1,234;5\n2,345;6\n"
    with pytest.raises(Question, match="--decimal"):
        read(content)
    assert read(content, decimal=",")["a"][0] == 1.234
    assert read(content, decimal=".")["a"][0] == 1234
    assert read(content + "3;0,5\n")["a"][0] == 1.234


def test_late_surprises_in_a_long_file(read, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 50_000)
    lines = [f"{i},{i % 7},A,{'5' if i > 30_000 else ''}" for i in range(50_000)]
    lines[200] = "200,2.5,A,"
    lines[30_000] = "30000,1,云烟,"
    lines[35_000] = '35000,1,"two\nlines",5'
    lines[40_000] = "40000,Bad Input,A,5"
    lines[45_000] = '45000,NaN,3" pipe,5\n\na,b,brand,late\n1,2,3,4,5\n,,,'
    data = read("\n".join(["a,b,brand,late", *lines]).encode("gb18030"))
    assert data["a"].to_list() == list(range(50_000))
    assert (data["b"][200], data["b"].null_count(), data["late"].sum()) == (2.5, 2, 5 * 19_999)
    assert data["brand"].gather([30_000, 35_000, 45_000]).to_list() == ["云烟", "two\nlines", '3" pipe']
    assert "“b”: cells such as “Bad Input” are not numbers, and are gaps: 2." in notes(data)


def test_a_late_thousands_point_is_not_taken_for_a_decimal_mark(read):
    data = read("a;b\n" + "1,5;2,5\n" * 20_000 + "1.234;2,5\n")
    assert data["a"][-1] == 1234


def test_a_late_decimal_comma_and_a_late_total(read):
    data = read("a;b\n" + "1;2\n" * 40_000 + "2,5;3\nTotal;80003\n")
    assert data.to_frame().tail(2).rows() == [(1, 2), (2.5, 3)]
    assert read("a,b\n" + "1.5,2\n" * 20_000 + "Total,40000\n")["b"].max() == 2


def test_json_as_python_writes_it(read):
    assert columns(read('{"a": NaN, "b": {"c": 1}}\n{"a": 1.5, "b": {"c": 2}}\n')) == {"a": [None, 1.5], "b.c": [1, 2]}


def test_codes_for_no_reading_are_only_proposed_far_from_the_data(read):
    assert "-9999" in notes(read("a\n1\n2\n-9999\n3\n"))
    assert not read("a\n-200\n-200\n-150\n100\n").notes
    assert read("a\n1\n-9999\n", missing=(-9999,))["a"].to_list() == [1, None]


@pytest.mark.parametrize(
    ("name", "cells", "proposed"),
    [
        ("批次号", "007 007 008", True),
        ("Batch ID", "1 2 3", True),
        ("batch", "1 2 1 2 1 2", False),
        ("run", "1 1 2", False),
        ("batch_size", "1 1 2", False),
    ],
)
def test_a_batch_needs_both_the_name_and_the_shape(read, name, cells, proposed):
    data = read(f"{name},y\n" + "".join(f"{cell},1\n" for cell in cells.split()))
    assert data.batch == (name if proposed else None)
    assert not proposed or data[name].cast(pl.String).to_list() == cells.split()


def test_roles_are_proposed(read):
    data = read("No.,TIC101.SP,出口水分,flow,empty\n1,5,12,7,\n2,6,13,8,\n3,5,14,9,\n")
    assert data.with_role("ignored") == ["No.", "empty"]
    assert proposals.roles(data) == {"TIC101.SP": "adjustable", "出口水分": "target"}


def workbook():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write_row("B3", ["Date", "Time", "small", "batch"])
        for i in range(3):
            sheet.write_datetime(3 + i, 1, date(2019, 6, 4), book.add_format({"num_format": "dd/mm/yy"}))
            sheet.write_datetime(3 + i, 2, time(8, i), book.add_format({"num_format": "hh:mm"}))
            sheet.write_row(3 + i, 3, [1.23456789012e-12 * i, f"00{i}"])
        book.add_worksheet("Lab").write_column("A1", ["y", 1, 2])
    return buffer.getvalue()


def test_a_workbook_gives_its_main_sheet_with_every_digit(read):
    assert columns(read(workbook())) == {
        "Time": [f"2019-06-04 08:0{i}:00" for i in range(3)],
        "small": [0, 1.23456789012e-12, 2.46913578024e-12],
        "batch": ["000", "001", "002"],
    }
    assert columns(read(workbook(), sheet="Lab")) == {"y": [1, 2]}
    with pytest.raises(SteadylineError, match="Notes, Data, Lab"):
        read(workbook(), sheet="Other")


def test_parquet_types_become_numbers_times_and_text(read):
    frame = pl.DataFrame(
        {
            "*": [1.0, float("nan")],
            "when": pl.Series([datetime(2019, 1, 1, 8)] * 2).dt.replace_time_zone("Asia/Shanghai"),
            "on": [True, False],
            "kg": [Decimal("1.5"), None],
            "brand": pl.Series(["A", "B"], dtype=pl.Categorical),
            "list": [[1], [2]],
        }
    )
    frame.write_parquet(buffer := io.BytesIO())
    assert columns(read(buffer.getvalue())) == {
        "*": [1, None],
        "when": ["2019-01-01 08:00:00"] * 2,
        "on": [1, 0],
        "kg": [1.5, None],
        "brand": ["A", "B"],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows of data"),
        (b"\xef\xbb\xbf\r\n,,\r\n", "no rows of data"),
        (b"time,a,b\n", "no rows of data"),
        (b"%PDF-1.7", "not a table"),
        (bytes(range(256)) + bytes(9), "not a table"),
        (b"PK\x03\x04cut short", "damaged"),
        (b"PAR1\x15cut short", "damaged"),
        (b'{"a": 1}\n{"a": ', "damaged"),
    ],
)
def test_bad_files_name_their_cause(read, content, cause):
    with pytest.raises(SteadylineError, match=cause):
        read(content)
