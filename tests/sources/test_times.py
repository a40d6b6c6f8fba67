"""Dates, zones and the order of rows."""

import pytest

from steadyline.dataset import ROW
from steadyline.errors import SteadylineError
from steadyline.sources.files import Question
from tests.support.exports import columns, notes


@pytest.fixture
def times(read):
    def parsed(*cells, **options):
        data = read("time;v\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells)), **options)
        assert data.time == "time"
        return [time for _row, time in sorted(zip(data["v"], columns(data)["time"], strict=True))]

    return parsed


@pytest.mark.parametrize(
    "cell",
    [
        "2019-04-16T20:05:00",
        "2019/4/16 20:05",
        "2019.04.16 20:05:00.000",
        "16/04/19 20:05",
        "4/16/2019 8:05:00 PM",
        "4/16/2019, 8:05 pm",
        "16-APR-2019 20:05:00",
        "16 April 2019 20:05",
        "Apr 16, 2019 8:05 PM",
        "2019年4月16日20时05分",
        "19年4月16日 20:05",
        "2019/4/16 下午 8:05:00",
        "20190416200500",
        "20190416 20:05:00",
        "20190416T200500",
        "1555445100",
        "1555445100000",
        "1555445100000000000",
        "43571.8368055556",
        "43571,83681",
        "2019-04-16T20:05:00Z",
        "2019-04-16 20:05:00 +0800",
        "2019-04-16 20:05:00,000",
        "'2019-04-16  20:05",
        "2019-04-16 20:05:00.0000000",
        "2019-04-16_20-05-00",
    ],
)
def test_spellings(times, cell):
    assert times(cell) == ["2019-04-16 20:05:00"]


def test_spellings_may_be_mixed(times):
    found = times("2019/4/16 23:59:59.5", "2019/4/17", "2019-04-17 0:01", "2019/4/17 24:00")
    assert found == ["2019-04-16 23:59:59.500000", "2019-04-17 00:00:00", "2019-04-17 00:01:00", "2019-04-18 00:00:00"]


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["28/03/18", "08/03/18"], "2018-03-08"),
        (["03/28/18", "03/08/18"], "2018-03-08"),
        (["04.06.2019"], "2019-06-04"),
        (["05/05/2019"], "2019-05-05"),
        (["04/06/2019 22:00", "04/06/2019 23:00", "05/06/2019 00:00"], "2019-06-05"),
        (["04/06/2019 22:00", "04/06/2019 23:00", "04/07/2019 00:00"], "2019-04-07"),
        (["19/04/16 23:59", "19/04/17 00:00"], "2019-04-17"),
        (["16/04/19 23:59", "17/04/19 00:00"], "2019-04-17"),
        (["31/12/19 23:59", "01/01/20 00:00"], "2020-01-01"),
        (["15/01/19", "15/07/19", "15/01/20"], "2020-01-15"),
    ],
)
def test_the_order_of_day_and_month_is_proved_by_the_data(times, cells, last):
    assert times(*cells)[-1][:10] == last


@pytest.mark.parametrize(
    "cells",
    [
        ["04/06/2019 08:00"],
        ["01/02/2024", "02/02/2024", "03/02/2024"],
        ["4/6/19 8:00 AM"],
        ["13/04/2019", "04/14/2019"],
    ],
)
def test_otherwise_it_is_asked(times, cells):
    with pytest.raises(Question, match="--day-first or --month-first"):
        times(*cells)


def test_the_answer_settles_only_what_is_open(times):
    assert times("04/06/2019", day_first=True) == ["2019-06-04 00:00:00"]
    assert times("04/06/2019", day_first=False) == ["2019-04-06 00:00:00"]
    assert times("28/03/2018", day_first=False) == ["2018-03-28 00:00:00"]
    assert times("19/04/16", time_format="%y/%m/%d") == ["2019-04-16 00:00:00"]


def test_one_file_settles_the_order_for_the_others(read):
    data = read("time,v\n04/06/2019,1\n", "time,v\n14/06/2019,2\n")
    assert columns(data)["time"] == ["2019-06-04 00:00:00", "2019-06-14 00:00:00"]


def test_offsets_give_plant_time(times):
    assert times("2019-04-16T00:00:00Z", zone="Asia/Shanghai") == ["2019-04-16 08:00:00"]
    mixed = times("2019-04-16T08:00+08:00", "2019-04-16T00:01Z", "2019-04-16T08:02+08:00")
    assert mixed == [f"2019-04-16 08:0{m}:00" for m in range(3)]
    autumn = times("2018-10-28T02:30+02:00", "2018-10-28T02:00+01:00")
    assert autumn == ["2018-10-28 02:30:00", "2018-10-28 02:00:00"]
    with pytest.raises(SteadylineError, match="no time zone"):
        times("2019-04-16T00:00:00Z", zone="Mars/Base")


def test_rows_are_sorted_and_remember_their_place(read):
    data = read("time,v\n2019-01-02,2\nsoon,9\n2019-01-01,1\n2019-01-03,3\n2019-01-03,4\n")
    assert data["v"].to_list() == [1, 2, 3, 4]
    assert data.table[ROW].to_list() == [1, 0, 2, 3]
    assert "Rows with no time that were left out: 1." in notes(data)


@pytest.mark.parametrize("layout", ["time,v\n{rows}", "time,value,tag\n{tagged}"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_repeated_hour_survives_reversal_and_reshaping(read, layout, step):
    clocks = ["01:00", "01:30", "02:00", "02:30", "02:00", "02:30", "03:00", "03:30"]
    rows = [f"2018-10-28 {clock},{i}" for i, clock in enumerate(clocks)][::step]
    assert read(layout.format(rows="\n".join(rows), tagged=",v\n".join([*rows, ""])))["v"].to_list() == list(range(8))


@pytest.mark.parametrize(
    "content", ["time,v\n40000,1\n39990,2\n", "t,v\n43571.5,1\n43570.5,2\n", "time,v\n09:00,1\n08:00,2\n"]
)
def test_counters_and_bare_clocks_are_not_times(read, content):
    data = read(content)
    assert data.time is None
    assert data["v"].to_list() == [1, 2]


def test_the_time_column_can_be_chosen_or_refused(read):
    content = "start,end,n,v\n2019-01-02,2019-01-03,2,1\n2019-01-01,2019-01-04,1,2\n"
    assert read(content).with_role("ignored") == ["end"]
    assert [read(content, time=time)["v"][0] for time in (None, "end", "n", "")] == [2, 1, 2, 1]
    with pytest.raises(SteadylineError, match="no column “strat”"):
        read(content, time="strat")
