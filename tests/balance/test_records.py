import polars as pl
import pytest

from sample_data.balance import simulate
from steadyline.balance.propose import propose_stages
from steadyline.balance.stages import Line, Stage
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError

DRYING = slice(3, 4)
OUT, MOISTURE = "Drying out weight", "Drying out moisture"


@pytest.fixture
def frame():
    return simulate(19, loss_rate=0).frame


def warnings(result):
    return " ".join(map(str, result.facts["warnings"]))


@pytest.mark.parametrize(
    ("column", "value", "said", "alarm"),
    [
        (OUT, -5000.0, "negative weights", True),
        (OUT, 0.0, "weights of zero", True),
        (OUT, 5.01, "mixed units", True),
        (MOISTURE, 0.128, "as a fraction", True),
        (MOISTURE, 128.0, "outside 0 to 100", True),
        (OUT, None, "missing readings", False),
    ],
)
def test_a_bad_cell_is_named_with_its_batch(balance, frame, column, value, said, alarm):
    frame[6, column] = value
    result = balance(frame, DRYING)
    assert said in warnings(result)
    assert "P007" in warnings(result)
    assert result.tables["batches"].select("expected", "alarm").row(6) == (None, alarm)
    assert result.tables["batches"]["unexplained"].abs().max() < 30


@pytest.mark.parametrize("columns", [[MOISTURE], [MOISTURE, "Cutting out moisture"]])
def test_moisture_columns_given_as_fractions_are_named_and_converted(balance, frame, columns):
    result = balance(frame.with_columns(pl.col(columns) / 100), DRYING)
    assert warnings(result).count("is a fraction") == len(columns)
    right = balance(frame, DRYING).tables["batches"]["expected"]
    assert result.tables["batches"]["expected"].to_list() == pytest.approx(right.to_list())


def test_a_column_in_tonnes_is_refused_unless_its_unit_says_so(balance, frame):
    tonnes = frame.with_columns(pl.col(OUT) / 1000)
    with pytest.raises(SteadylineError, match="mixed units"):
        balance(tonnes, DRYING)
    assert balance(tonnes, DRYING, {OUT: "t"}).tables["batches"]["actual"][0] == pytest.approx(frame[OUT][0])


def test_a_column_in_pounds_is_named(balance, frame):
    assert "mixed units" in warnings(balance(frame.with_columns(pl.col(OUT) * 2.2046), DRYING))


def test_a_missing_stage_is_named(balance, frame, line):
    assert "A stage may be missing" in warnings(balance(frame, stages=(line.stages[2], line.stages[4])))
    with pytest.raises(SteadylineError, match="Stage “Drying”: The data has no column"):
        balance(frame.drop(OUT), DRYING)
    with pytest.raises(SteadylineError, match="Stage “Drying” is missing"):
        balance(frame.with_columns(pl.lit(None).alias(OUT)), DRYING)


def test_too_few_batches_and_time_series_are_refused(balance, frame):
    with pytest.raises(SteadylineError, match="only 3 usable"):
        balance(frame[:3])
    with pytest.raises(SteadylineError, match="one row a batch"):
        balance(frame.with_columns(Batch=pl.lit("x")))


def test_a_stages_file_survives_a_round_trip(line):
    assert Line.from_toml(line.to_toml()) == line


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b"[[stage", "not valid TOML"),
        (b'[[stage]]\nname="a"\ninlet="b"\noutlet="c"\nremove=["d"]', "Did you mean “removed”"),
        (b'[[stage]]\nname="a"\ninlet="b"', "outlet"),
        (b'[[stage]]\nname="a"\ninlet="b"\noutlet="b"', "two weights"),
        (b'batch="b"', "this one has 0"),
    ],
)
def test_a_faulty_stages_file_is_explained(text, said):
    with pytest.raises(SteadylineError, match=said):
        Line.from_toml(text).check()


def test_stages_are_proposed_from_names(frame, line):
    def proposed(*names):
        return propose_stages(Dataset.from_frame(pl.DataFrame({name: [1.5] for name in names})))

    assert tuple(propose_stages(Dataset.from_frame(frame))) == line.stages
    assert proposed(
        "dry_in_kg", "dry_out_kg", "dry_in_pct", "dry_out_pct", "dry_sieved_kg", "mix_in_kg", "mix_out_kg"
    ) == [
        Stage("dry", "dry_in_kg", "dry_out_kg", "dry_in_pct", "dry_out_pct", removed=("dry_sieved_kg",)),
        Stage("mix", "mix_in_kg", "mix_out_kg"),
    ]
    assert proposed("回潮入口重量", "回潮加水量", "回潮出口重量", "回潮出口温度") == [
        Stage("回潮", "回潮入口重量", "回潮出口重量", added=("回潮加水量",))
    ]
    assert proposed("x1", "x2") == []


def test_the_written_stages_file_keeps_the_brands_pooled(balance):
    assert Line.from_toml(balance(simulate(30).frame, slice(1)).files["stages.toml"]).brand == ""
