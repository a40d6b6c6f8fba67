"""Historian shapes, several files, and reading a later export as an earlier one was read."""

import pytest

from steadyline.errors import SteadylineError
from steadyline.messages import from_json, to_json
from steadyline.sources.files import read_like
from tests.support.exports import columns, notes

T0, T1, T2 = (f"2019-04-16 08:00:{s}0" for s in range(3))
WIDE = {"a": [1, None], "b": [3, 4]}


def tags(data):
    return {name: cells for name, cells in columns(data).items() if name != data.time}


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("Quality", 192, 0), ("Quality", 0, 1), ("Quality", 128, 76), ("Validity", 1, 2), ("质量", "Good", "Bad (Comm)")],
)
def test_a_long_table_loses_its_bad_readings(read, name, good, bad):
    data = read(f"时间,位号,数值,{name}\n{T0},a,1,{good}\n{T0},b,3,{good}\n{T1},a,0,{bad}\n{T1},b,4,{good}\n")
    assert tags(data) == WIDE


@pytest.mark.parametrize(
    "content",
    [
        f"a,{T0},1\nb,{T0},3\nb,{T1},4\na,{T1},Bad\n",
        f"TagName,DateTime,Value,vValue,Quality,QualityDetail,wwResolution\nb,{T0},3,3,0,192,10\nb,{T1},4,4,0,192,10\n"
        f"a,{T0},1,1,0,192,10\na,{T1},NULL,NULL,1,24,10\n",
        f"VarName;TimeString;VarValue;Validity\na;{T0};1;1\nb;{T0};3;1\n$RT_OFF$;{T0};0;2\nb;{T1};4;1\n$RT_COUNT$;5;;\n",
        f"tag,description,time,value\na,Inlet,{T0},1\nb,Outlet,{T0},3\nb,Outlet,{T1},4\n",
        f"a Time;a ValueY;b Time;b ValueY\n{T0};1;{T0};3\n;;{T1};4\n",
        f"a,,b,\n{T0},1,{T0},3\n,,{T1},4\n",
        f"a,,b,\nTime,Value,Time,Value\n{T0},1,{T0},3\n,,{T1},4\n",
        f"Time,a,,Time,b\n{T0},1,,{T0},3\n,,,{T1},4\n",
        f"Time,a,Quality,Time,b,Quality\n{T0},1,192,{T0},3,192\n{T1},9,0,{T1},4,192\n",
        f"Time,a,a Quality,b,b Quality\n{T0},1,Good,3,Good\n{T1},9,Bad,4,Good\n",
    ],
)
def test_shapes_become_one_column_a_tag(read, content):
    data = read(content)
    assert columns(data)[data.time] == [T0, T1]
    assert tags(data) == WIDE


def test_a_long_table_keeps_its_batch_units_and_text_tags(read):
    rows = [f"{T0},7,a,1,%", f"{T0},7,brand,X,", f"{T1},8,a,2,%", f"{T1},8,brand,Y,"]
    data = read("\n".join(["time,batch,tag,value,unit", *rows]))
    assert tags(data) == {"a": [1, 2], "brand": ["X", "Y"], "batch": [7, 8]}
    assert (data.batch, data.column("a").unit) == ("batch", "%")


def test_tags_that_follow_one_another_need_no_headings(read):
    assert tags(read(f"a,{T0},1\na,{T2},2\nb,{T1},3\n")) == {"a": [1, None, 2], "b": [None, 3, None]}


def test_a_pair_may_be_empty(read):
    assert tags(read(f"time,a,time,b\n{T0},1,,\n{T1},2,,\n")) == {"a": [1, 2], "b": [None, None]}


def test_series_of_one_field_are_told_apart(read):
    head = "#datatype,string,long,dateTime:RFC3339,double,string,string\n,result,table,_time,_value,_field,line\n"
    data = read(head + ",,0,2021-06-09T09:00:00Z,1,flow,L1\n,,1,2021-06-09T09:00:00Z,2,flow,L2\n")
    assert tags(data) == {"flow L1": [1], "flow L2": [2]}


@pytest.mark.parametrize(
    "content",
    [
        f"time,brand,y\n{T0},A,1\n{T1},B,2\n",
        f"time,name,value,x,y,z\n{T0},A,1,1,1,1\n{T1},B,2,1,1,1\n",
        f"start time,in,end time,out\n{T0},1,{T1},2\n{T1},3,{T2},4\n",
        f"time,signal,value\n{T0},1.5,1\n{T1},2.5,2\n",
        f"time,line,y\n{T0},A,1\n{T0},B,2\n",
        f"time,x,quality\n{T0},1,5\n{T1},2,6\n",
    ],
)
def test_ordinary_tables_are_not_reshaped(read, content):
    assert read(content).names == content.split("\n")[0].split(",")


def test_the_layout_can_be_given(read):
    assert read(f"time,tag,value\n{T0},a,1\n", layout="wide").names == ["time", "tag", "value"]
    assert tags(read(f"time,k,v\n{T0},101,1\n{T1},102,2\n", tag="k", value="v")) == {"101": [1, None], "102": [None, 2]}


def test_files_append_by_name_in_time_order_without_their_overlap(read):
    data = read(f"时间,A,b\n{T1},2,5\n{T2},3,6\n", f"b;Time;a \n4;{T0};1\n5;{T1};2\n")
    assert columns(data) == {"时间": [T0, T1, T2], "A": [1, 2, 3], "b": [4, 5, 6]}
    assert "Repeated rows that were left out: 1." in notes(data)


def test_files_of_different_tags_are_lined_up(read):
    assert tags(read(f"time,a\n{T0},1\n", f"time,b\n{T0},3\n{T1},4\n")) == WIDE


def test_unrelated_files_are_refused(read):
    with pytest.raises(SteadylineError, match="same columns"):
        read("a,b\n1,2\n", "c,d\n1,2\n")


@pytest.fixture
def like(read, file):
    def reread(first, later, **options):
        return read_like([file(later)], from_json(to_json(read(first, **options).reading)))

    return reread


def test_a_short_file_keeps_the_types_and_the_date_order(like):
    first = "time,grade,x,y\n28/03/2018,A,1,2\n29/03/2018,1,3,4\n30/03/2018,B,5,6\n"
    later = like(first, "Y,time,grade,X\n,04/06/2018,1,offline\n")
    assert columns(later) == {"y": [None], "time": ["2018-06-04 00:00:00"], "grade": ["1"], "x": [None]}
    assert later.tags == ["y", "x"]


def test_options_that_no_longer_apply_are_dropped(like):
    first = "Report\nx;y\n1,234;-200\n2,345;3\n"
    later = like(first, "x,y\n1.234,-200\n", header_row=2, separator=";", decimal=",", missing=(-200,))
    assert columns(later) == {"x": [1.234], "y": [None]}


def test_a_later_file_may_lack_the_time_and_the_batch(like):
    later = like(f"time,batch,x\n{T0},1,5\n{T1},2,6\n", "x\n7\n")
    assert (later.time, later.batch, columns(later)) == (None, None, {"x": [7]})


def test_scoring_keeps_a_row_that_is_all_gaps(like):
    assert like("a,b\n1,2\n", "a,b\n1,2\n,\n3,4\n")["a"].to_list() == [1, None, 3]
