"""Writing an ONNX graph node by node, with its weights kept apart."""

from collections.abc import Mapping, Sequence

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from tameez.normalize.pretrained.quantising import quantised
from tameez.runtime.folder import SCALE_SUFFIX
from tameez.training.export import weight_reference

_BLOCKS = (64, 32, 16)
_INT8_ACTIVATIONS = 4  # MatMulNBits's accuracy level. Each token is scaled on its own.


class GraphBuilder:
    """A layer that has `moments` of its inputs is stored in 4 bits."""

    def __init__(self, names: Mapping[nn.Module, str], moments: Mapping[nn.Module, Tensor]) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._names, self._moments = names, moments
        self._nodes: list[NodeProto] = []
        self._inputs: list = []
        self._outputs: list = []

    def add(self, operator: str, *inputs: str, **attributes: object) -> str:
        output = f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: np.ndarray) -> str:
        return self.add("Constant", value=numpy_helper.from_array(value))

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def times(self, value: str, factor: float) -> str:
        return self.add("Mul", value, self.constant(np.array(factor, np.float32)))

    def weight(self, name: str, tensor: Tensor | np.ndarray) -> str:
        array = tensor.detach().numpy() if isinstance(tensor, Tensor) else tensor
        self.weights[name] = np.ascontiguousarray(array)
        return self.add("Cast", name, to=TensorProto.FLOAT) if array.dtype == np.float16 else name

    def parameter(self, layer: nn.Module, name: str, rows: slice = slice(None)) -> str:
        tensor = getattr(layer, name)[rows]
        return self.weight(f"{self._names[layer]}.{name}", tensor.half() if self._moments else tensor)

    def linear(self, layer: nn.Linear, value: str) -> str:
        name = f"{self._names[layer]}.weight"
        block = next((size for size in _BLOCKS if layer.in_features % size == 0), None)
        if layer in self._moments and block:
            product = self.product_in_4_bits(
                value, name, *quantised(layer.weight, block, self._moments[layer])
            )
        else:
            product = self.add("Gemm", value, self.weight(name, layer.weight), transB=1)
        return product if layer.bias is None else self.add("Add", product, self.parameter(layer, "bias"))

    def product_in_4_bits(self, value: str, name: str, codes: np.ndarray, scales: np.ndarray) -> str:
        rows, blocks, size = codes.shape
        inputs = value, self.weight(name, codes), self.weight(name + SCALE_SUFFIX, scales)
        shape = {"K": blocks * size * 2, "N": rows, "bits": 4, "block_size": size * 2}
        return self.add(
            "MatMulNBits", *inputs, domain="com.microsoft", accuracy_level=_INT8_ACTIVATIONS, **shape
        )

    def serialised(self) -> bytes:
        references = [weight_reference(name, weight) for name, weight in self.weights.items()]
        graph = helper.make_graph(self._nodes, "tameez", self._inputs, self._outputs, references)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
