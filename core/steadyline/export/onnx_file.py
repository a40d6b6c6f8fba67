"""A fit as one ONNX file: a float64 input for each part's view, and one float64 output in engineering units."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from steadyline.models.contract import Fit
from steadyline.models.graph import Graph
from steadyline.models.scaling import Array

_ML = "ai.onnx.ml"


def describe(fit: Fit) -> Graph:
    graph = Graph()
    results = [
        graph.op("Mul", part.write(graph, f"x{i}"), np.asarray(part.share, dtype=np.float64))
        for i, part in enumerate(fit.parts)
    ]
    graph.op("Sum", *results)
    graph.nodes[-1].outputs[0] = "y"
    return graph


def weights(graph: Graph) -> dict[str, Array]:
    """Every array of the graph, trees included, under its name in the ONNX file."""
    inline = {
        f"{node.outputs[0]}.{name}": value
        for node in graph.nodes
        for name, value in node.attributes.items()
        if isinstance(value, np.ndarray)
    }
    return graph.weights | inline


def serialise(graph: Graph, fit: Fit, outputs: int) -> bytes:
    nodes = []
    for each in graph.nodes:
        node = helper.make_node(each.op, each.inputs, each.outputs, domain=_ML if each.op.startswith("Tree") else "")
        node.attribute.extend(_attribute(name, value) for name, value in each.attributes.items())
        nodes.append(node)
    inputs = [
        helper.make_tensor_value_info(f"x{i}", TensorProto.DOUBLE, ["rows", *part.view.shape])
        for i, part in enumerate(fit.parts)
    ]
    output = helper.make_tensor_value_info("y", TensorProto.DOUBLE, ["rows", outputs])
    constants = [numpy_helper.from_array(value, name) for name, value in graph.weights.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "steadyline", inputs, [output], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_ML, 3)],
        ir_version=8,
        producer_name="Steadyline",
    )
    return bytes(model.SerializeToString())


def _attribute(name: str, value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return helper.make_attribute(name, value)
    attribute = helper.make_attribute(name, value[:1].tolist())  # the helper checks a long list item by item
    {"i": attribute.ints, "f": attribute.floats, "S": attribute.strings}[value.dtype.kind].extend(value[1:].tolist())
    return attribute
