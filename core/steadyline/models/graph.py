"""An ONNX graph as plain data. Families describe their function with it; `export.onnx_file` writes the file."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

FLOAT, DOUBLE = 1, 11  # ONNX's codes for Cast


@dataclass(frozen=True)
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)
    weights: dict[str, npt.NDArray[Any]] = field(default_factory=dict)

    def op(self, op: str, *inputs: str | npt.NDArray[Any], **attributes: Any) -> str:
        """Add an operator of opset 17 and return the name of its result. Arrays become weights; "" skips an input."""
        return self.ops(op, 1, *inputs, **attributes)[0]

    def ops(self, op: str, results: int, *inputs: str | npt.NDArray[Any], **attributes: Any) -> list[str]:
        """Like `op`, for an operator with several results."""
        stem = f"{op.lower()}{len(self.nodes)}"
        names = [each if isinstance(each, str) else f"{stem}_w{i}" for i, each in enumerate(inputs)]
        self.weights |= {
            n: np.asarray(each) for n, each in zip(names, inputs, strict=True) if not isinstance(each, str)
        }
        self.nodes.append(Node(op, names, [f"{stem}_{i}" for i in range(results)], attributes))
        return self.nodes[-1].outputs
