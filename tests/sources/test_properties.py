"""Any table, in any spelling, reads back as it was; and no file gives anything but a table or a message."""

import csv
import io
import tempfile
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from steadyline.errors import SteadylineError
from steadyline.sources.files import ReadOptions, read_files
from tests.support.exports import INPUTS

NAMES = ["出口水分", "TIC101.PV", "flow, kg/h", "温度[℃]", "a;b", 'pipe 3"', "^T$", "*", "Steam pressure"]
FORMATS = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%y %H:%M:%S", "%Y%m%d%H%M%S"]
VALUES = st.none() | st.floats(-1e9, 1e9) | st.integers(-1000, 1000).map(lambda n: n / 8)
SAMPLES = [path.read_bytes() for path in sorted(INPUTS.glob("*.csv"))]


def read_bytes(content, options=None):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "export.csv").write_bytes(content)
        return read_files([path], options)


@settings(max_examples=60)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True),
    rows=st.lists(st.lists(VALUES, min_size=4, max_size=4), min_size=1, max_size=12),
    start=st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)),
    form=st.sampled_from(FORMATS),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    gap=st.sampled_from(["", "Bad Input", "NaN", "#N/A"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    title=st.sampled_from(["", "烘丝机生产记录\r\n", "Shift report\r\n\r\n"]),
    step=st.sampled_from([1, -1]),
)
def test_a_table_reads_back_in_any_spelling(names, rows, start, form, marks, gap, encoding, title, step):
    separator, decimal = marks
    table = [
        (start.replace(microsecond=0) + timedelta(seconds=10 * i), *row[: len(names)]) for i, row in enumerate(rows)
    ]
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerow(["时间", *names])
    for time, *values in table[::step]:
        writer.writerow([time.strftime(form), *(gap if v is None else repr(v).replace(".", decimal) for v in values)])
    options = ReadOptions(day_first=form.startswith("%d"), decimal=decimal)
    data = read_bytes((title + text.getvalue()).encode(encoding), options)
    assert data.names == ["时间", *names]
    assert data.to_frame().rows() == table


@settings(max_examples=100)
@given(
    sample=st.sampled_from(SAMPLES),
    cut=st.integers(0, 300),
    length=st.integers(0, 300),
    filler=st.binary(max_size=4) | st.text(',;"\n\t :/-0', max_size=6).map(str.encode),
)
def test_a_damaged_file_gives_a_table_or_a_message(sample, cut, length, filler):
    with suppress(SteadylineError):
        data = read_bytes(sample[:cut] + filler + sample[cut + length :])
        assert len(data) > 0
        assert data.time is None or data[data.time].null_count() == 0
