import io
import json
import os
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
import polars as pl
import pytest

import steadyline
from sample_data.signals import clock
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.export import modelfile
from steadyline.prepare.replay import replay
from tests.support.plants import small_plant


@pytest.fixture(scope="module")
def packed():
    return steadyline.compare(small_plant(), "y", models="linear").result.files["model.zip"]


def rewritten(packed, **changes):
    with zipfile.ZipFile(io.BytesIO(packed)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            new.writestr(name, content)
    return buffer.getvalue()


def entry(packed, name):
    return zipfile.ZipFile(io.BytesIO(packed)).read(name)


def test_it_holds_valid_onnx_plain_weights_and_no_local_path(packed):
    onnx.checker.check_model(entry(packed, "model.onnx"), full_check=True)
    assert len(np.load(io.BytesIO(entry(packed, "weights.npz")), allow_pickle=False)) > 2
    manifest = json.loads(entry(packed, "manifest.json"))
    assert [each["name"] for each in manifest["inputs"]] == ["a", "b", "batch", "brand", "still"]
    assert manifest["scores"][0]["r2"] > 0.9
    assert str(Path(steadyline.__file__).parent).encode() not in rewritten(packed)


@pytest.mark.parametrize("model", ["gbdt", "tree", "forest", "linear", "bp"])
def test_a_totaliser_keeps_its_last_digit(model):
    step = np.arange(200) % 2
    frame = pl.DataFrame({"total": 16777216 + step, "y": step.astype(float)})
    scored = steadyline.compare(frame, "y", models=model).model.predict(frame[:2])
    assert scored["y"].to_list() == pytest.approx([0, 1], abs=0.05)


def test_damaged_foreign_and_unsafe_files_are_refused(packed, monkeypatch):
    manifest, graph = json.loads(entry(packed, "manifest.json")), onnx.load_from_string(entry(packed, "model.onnx"))
    manifest_with = lambda **changes: {"manifest.json": json.dumps(manifest | changes)}  # noqa: E731
    graph.graph.initializer[0].data_location = onnx.TensorProto.EXTERNAL
    reversed_terms = [{"kind": "lagged", "view": {"terms": manifest["views"][0]["view"]["terms"][::-1]}}]
    cases = [
        (b"time,flow\n", "not a Steadyline model"),
        (packed[: len(packed) // 2], "damaged"),
        (rewritten(packed, **{"manifest.json": "{}"}), "damaged"),
        (rewritten(packed, **{"model.onnx": graph.SerializeToString()}), "damaged"),
        (rewritten(packed, **{"../outside.py": ""}), "outside its folder"),
        (rewritten(packed, **{"C:\\outside.py": ""}), "outside its folder"),
        (rewritten(packed, **manifest_with(format=99)), "newer Steadyline"),
        (rewritten(packed, **manifest_with(views=reversed_terms)), "self-test"),
    ]
    for content, said in cases:
        with pytest.raises(SteadylineError, match=said):
            steadyline.load_model(content)
    monkeypatch.setattr(modelfile, "MOST_BYTES", 1000)
    with pytest.raises(SteadylineError, match="unpacks to more"):
        steadyline.load_model(packed)


@pytest.mark.parametrize(("model", "horizon"), [("lstm", 0), ("gbdt", 0), ("holt-winters", 2)])
def test_the_example_scores_a_raw_table_with_only_polars_numpy_and_onnxruntime(tmp_path, model, horizon):
    frame = small_plant().with_columns(t=clock(np.arange(600), 10))
    steps = [{"kind": "formula", "name": "ab", "formula": "[a] * [b]"}]
    data = replay(Dataset.from_frame(frame, time="t", batch="batch"), steps)
    comparison = steadyline.compare(data, "y", models=model, horizon=horizon)
    zipfile.ZipFile(io.BytesIO(comparison.result.files["model.zip"])).extractall(tmp_path)
    frame.write_csv(tmp_path / "raw.csv")
    (libraries := tmp_path / "libraries").mkdir()
    for name in ("polars", "polars-runtime-32", "numpy", "onnxruntime"):
        installed = distribution(name)
        for top in {file.parts[0] for file in installed.files} - {".."}:
            (libraries / top).symlink_to(installed.locate_file(top))
    bare = [sys.executable, "-S", "example.py", "raw.csv", "out.csv"]  # -S: nothing else that is installed is seen
    subprocess.run(bare, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(libraries)}, check=True)
    np.testing.assert_allclose(pl.read_csv(tmp_path / "out.csv")["y"], comparison.model.predict(frame)["y"], atol=1e-9)
