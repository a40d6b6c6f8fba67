"""Files as Excel, PI, WinCC and a Chinese Windows save them."""

import pytest

from tests.support.exports import columns, notes


@pytest.mark.parametrize(
    "stamp",
    [
        "2024/4/16 星期二 13:05:00",
        "2024/4/16 周二 下午 1:05:00",
        "2024年4月16日，星期二 13时05分",
        '"Tuesday, April 16, 2024 1:05:00 PM"',
        "16-4月-24 13:05:00",
        "16-4月 -24 01.05.00.000000 下午",
        '="2024-04-16 13:05:00"',
    ],
)
def test_a_time_in_a_local_spelling(read, stamp):
    assert columns(read(f"时间,a\n{stamp},1\n")) == {"时间": ["2024-04-16 13:05:00"], "a": [1]}


def test_november_is_not_january(read):
    assert columns(read("时间,a\n2-1月-24,1\n2-11月-24,2\n"))["时间"] == ["2024-01-02 00:00:00", "2024-11-02 00:00:00"]


@pytest.mark.parametrize("clock", ["13：05", "下午 1:05:00", "13时05分", "13:05"])
def test_a_time_of_day_joins_its_date_across_other_columns(read, clock):
    data = read(f"日期,班次,时间,a\n2024.4.16,甲,{clock},1\n")
    assert columns(data) == {"班次": ["甲"], "时间": ["2024-04-16 13:05:00"], "a": [1]}


def test_sampling_points_are_not_times_of_day(read):
    assert columns(read("日期,位置,a\n2024/4/16,1点,1\n2024/4/16,2点,2\n"))["位置"] == ["1点", "2点"]


def test_a_night_shift_runs_into_the_next_day(read):
    data = read("日期,时间,a\n2024/4/16,23:00,1\n,0:00,2\n,1:00,3\n2024/4/17,9:00,4\n,8:00,5\n")
    assert [time[8:13] for time in columns(data)["时间"]] == ["16 23", "17 00", "17 01", "17 08", "17 09"]
    assert "after midnight, and so take a later day: 2." in notes(data)


@pytest.mark.parametrize("cell", ["05:10.0", "4月16日", "2.02404E+13"])
def test_a_time_that_excel_has_cut_short_is_reported(read, cell):
    data = read(f"时间,a\n{cell},1\n{cell},2\n")
    assert data.time is None
    assert f"“{cell}” are not whole dates" in notes(data)


def test_batch_codes_that_excel_has_rounded_are_reported_and_guarded_ones_kept(read):
    assert "Excel has rounded" in notes(read("批次号,a\n2.02404E+11,1\n2.02405E+11,2\n"))
    assert columns(read('批次号,a\n="0012",1\n="012",2\n'))["批次号"] == ["0012", "012"]


@pytest.mark.parametrize("foot", [("平均值", "标准偏差", "CPK"), ("均值", "极差"), ("Average", "Std Dev", "Count")])
def test_statistics_under_a_table_are_not_readings(read, foot):
    data = read("No,a\n1,12.1\n2,12.3\n3,12.2\n" + "".join(f"{word},0.5\n" for word in foot))
    assert columns(data)["a"] == [12.1, 12.3, 12.2]


def test_a_tag_named_like_a_statistic_keeps_its_last_reading(read):
    rows = [f"{tag},2024-04-16 0{hour}:00,{hour}\n" for hour in (8, 9) for tag in ("Flow", "Count")]
    assert columns(read("Tag,Time,Value\n" + "".join(rows)))["Count"] == [8, 9]


def test_a_labs_marks_keep_the_number_and_a_controllers_codes_do_not(read):
    cells = ["12.1", "13.9↑", "11.0 ↓", "1.#QNAN", "3.402823E+38", "-3.402823E+38"]
    data = read("n,a\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells)))
    assert columns(data)["a"] == [12.1, 13.9, 11.0, None, None, None]


def test_a_controllers_largest_number_is_a_gap_late_in_a_long_file(read):
    data = read("a,b\n" + "1.5,2.5\n" * 20_000 + "3.402823E+38,2.5\n")
    assert (data["a"].max(), data["a"].null_count()) == (1.5, 1)


def test_pi_datalink_with_its_count_of_values(read):
    data = read(
        ",TI101,,FI2\nNumber of Values:,2,Number of Values:,1\n"
        "16-Apr-24 08:05:00,1.5,16-Apr-24 08:06:00,7\n16-Apr-24 08:06:00,1.6,,\n"
    )
    assert (columns(data)["TI101"], columns(data)["FI2"]) == ([1.5, 1.6], [None, 7])


def test_a_german_wincc_trend_is_lined_up_by_time(read):
    data = read(
        '"T Zeit";"T WertY";"P Zeit";"P WertY"\n'
        "16.04.2024 08:05:00;1,5;16.04.2024 08:05:01;7,1\n16.04.2024 08:05:01;1,6;16.04.2024 08:05:02;8,2\n"
    )
    assert (columns(data)["T WertY"], columns(data)["P WertY"]) == ([1.5, 1.6, None], [None, 7.1, 8.2])


def test_a_first_date_too_wide_for_its_cell_is_no_heading(read):
    data = read("时间,a\n########,1\n2024/4/16 9:00,2\n2024/4/16 10:00,3\n")
    assert "Rows with no time that were left out: 1." in notes(data)
