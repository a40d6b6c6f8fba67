"""How figures are shown, and the process that draws charts."""

import polars as pl
import pytest

from steadyline.charts.quality import control_chart
from steadyline.report.compare import rounded
from steadyline.report.document import Table
from steadyline.report.formats import engine, paper

DOT = {"data": {"values": [{}]}, "mark": {"type": "text", "text": "水分"}}


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([60.2, 0.0, None, -3.1], ["60.2", "0.0", "", "-3.1"]),
        ([5.41932, 0.739994], ["5.4193", "0.7400"]),
        ([0.107, 2.42], ["0.107", "2.42"]),  # already rounded to three digits, so 2.420 would be untrue
        ([4973.21, 0.29911], ["4973.2", "0.29911"]),
        ([1.23456e-9, 2e-9], ["1.2346e-09", "2e-09"]),
        ([12345678.94, float("nan")], ["12,345,678.9", ""]),
    ],
)
def test_a_column_has_one_number_of_decimals_unless_that_misleads(values, shown):
    assert [cell for (cell,) in paper.grid(Table("", pl.DataFrame({"x": values}))).rows] == shown


def test_an_equation_is_rounded_but_its_names_are_not():
    exact = "[FT 1.23456789] = -176.3701093\n    − 7.567418209e-05 × [a + 0.123456789]\n    + 123456.789 × [b](t−12)"
    assert rounded(exact) == "[FT 1.23456789] = -176.37\n    − 7.5674e-05 × [a + 0.123456789]\n    + 123460 × [b](t−12)"


def test_control_limits_show_where_brands_alternate_too_often_to_draw_each_turn():
    row = pl.int_range(600)
    points = pl.select(x=row, at=row, row=row, segment=row, stage=row % 2, level=row % 2 * 1.0, alarm=False)
    points = points.with_columns(centre="level", low=pl.col("level") - 1, high=pl.col("level") + 1)
    limits = control_chart(points, "x", "x", dated=False).layer[2].data
    assert (limits.group_by("line").agg(span=pl.col("x").max() - pl.col("x").min())["span"] == 598).all()


def test_charts_are_still_drawn_after_a_bad_one_and_after_their_process_is_killed():
    with pytest.raises(RuntimeError):
        engine.draw({"mark": "no such mark"}, "svg")
    assert engine.draw(DOT, "png").startswith(b"\x89PNG")
    with engine.start() as process:
        process.kill()
    assert "水分" in engine.draw(DOT, "svg").decode()
