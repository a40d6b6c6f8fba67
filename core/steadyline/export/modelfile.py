"""Opening a model file. It is data: nothing in it is imported, unpickled or written to disk."""

import io
import os
import zipfile
from pathlib import Path, PureWindowsPath

import numpy as np

from steadyline.errors import SteadylineError
from steadyline.messages import Message, from_json, msg
from steadyline.runtime.model import Model
from steadyline.runtime.selftest import self_test

FORMAT = 1
MOST_BYTES = 1024**3  # unpacked
_MOST_ENTRIES = 1000
_MOST_HISTORY = 1_000_000


def load_model(source: str | os.PathLike[str] | bytes) -> Model:
    """Open a `model.zip`, by its path or its content, and run its self-test.

    >>> load_model("run/model.zip").predict(steadyline.read("today.csv"))  # doctest: +SKIP
    """
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _open(archive)
        except SteadylineError:
            raise
        except Exception as error:  # zip, JSON, protobuf and ONNX Runtime each fail in their own way
            raise _refusal(msg("This is not a Steadyline model file, or it is damaged.")) from error


def unproven(model: Model) -> list[str]:
    """The targets on which the model did not beat its baselines when it was tested."""
    scores = model.manifest.get("scores") or []
    return [*model.manifest.get("unproven", ()), *(each["target"] for each in scores if each.get("gain_low", 1) <= 0)]


def _open(archive: zipfile.ZipFile) -> Model:
    entries = archive.infolist()
    if len(entries) > _MOST_ENTRIES or sum(entry.file_size for entry in entries) > MOST_BYTES:
        raise _refusal(msg("This model file unpacks to more than {n} GB.", n=MOST_BYTES // 1024**3))
    if any(path.anchor or ".." in path.parts for path in map(PureWindowsPath, archive.namelist())):
        raise _refusal(msg("This model file holds a path that leads outside its folder."))
    manifest = from_json(archive.read("manifest.json"))
    if manifest["format"] > FORMAT:
        raise SteadylineError(msg("This model was saved by a newer Steadyline."), msg("Update Steadyline to open it."))
    if archive.testzip() is not None or not _self_contained(graph := archive.read("model.onnx")):
        raise ValueError("damaged entry")
    model = Model(manifest, graph)
    if model.history > _MOST_HISTORY:
        raise ValueError("impossible history")
    with np.load(io.BytesIO(archive.read("selftest.npz")), allow_pickle=False) as case:
        if not self_test(model, case):
            raise _refusal(msg("This model file fails its self-test."))
    return model


def _self_contained(graph: bytes) -> bool:
    """Whether the graph is a flat list of operators with its weights inside: no loop, and no file to read."""
    from onnx import AttributeProto, ModelProto, TensorProto

    model = ModelProto.FromString(graph)
    plain = {getattr(AttributeProto, kind) for kind in ("INT", "INTS", "FLOAT", "FLOATS", "STRING", "STRINGS")}
    return (
        not model.functions
        and not model.graph.sparse_initializer
        and all(weight.data_location == TensorProto.DEFAULT for weight in model.graph.initializer)
        and all(node.domain in ("", "ai.onnx.ml") for node in model.graph.node)
        and all(attribute.type in plain for node in model.graph.node for attribute in node.attribute)
    )


def _refusal(cause: Message) -> SteadylineError:
    return SteadylineError(cause, msg("Download model.zip again from the Library, and use it without unzipping it."))
