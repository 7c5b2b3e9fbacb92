"""Between torch modules and a model folder's files. Weights are stored once, for ONNX and torch alike."""

import io
import warnings
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from tameez.runtime.folder import SCALE_SUFFIX, weight_marker

_SMALLEST_QUANTISED = 4096  # smaller tensors save little and are often the sensitive ones


def stored_weights(model: nn.Module, quantise: bool) -> dict[str, np.ndarray]:
    """The model's named tensors. With `quantise`, matrices become int8 with a scale for each row."""
    stored = {}
    for name, tensor in model.state_dict().items():
        weight = np.ascontiguousarray(tensor.cpu().numpy())
        if (
            quantise
            and weight.ndim == 2
            and weight.dtype == np.float32
            and weight.size >= _SMALLEST_QUANTISED
        ):
            scale = np.maximum(np.abs(weight).max(axis=1, keepdims=True) / 127, 1e-12)
            stored[name + SCALE_SUFFIX] = scale
            weight = np.round(weight / scale).astype(np.int8)
        stored[name] = weight
    return stored


def load_weights(model: nn.Module, stored: Mapping[str, np.ndarray]) -> None:
    def restored(name: str) -> Tensor:
        weight = stored[name]
        return torch.tensor(weight * stored[name + SCALE_SUFFIX] if weight.dtype == np.int8 else weight)

    model.load_state_dict({name: restored(name) for name in model.state_dict()})


def onnx_graph(
    model: nn.Module,
    method: str,
    inputs: Mapping[str, tuple[Tensor, dict[int, str]]],
    outputs: list[str],
    stored: Mapping[str, np.ndarray],
    in_floats: bool = False,
    per_token: bool = False,
) -> bytes:
    """Trace a method on example `inputs`, each with its varying axes, to a graph that reads `stored`.

    With `in_floats`, int8 matrices are scaled on loading and multiplied as floats. With `per_token`, each
    token's activations get a scale of their own, so that its result does not depend on its batch.
    """
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter, since the newer one freezes a recurrent layer's length.
        torch.onnx.export(
            _Method(model, method).eval(),
            tuple(example for example, _ in inputs.values()),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            do_constant_folding=False,  # folding would rename and copy the weights
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        )
    exported = onnx.load_from_string(file.getvalue())
    _read_stored_weights(exported.graph, stored, in_floats, per_token)
    exported.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    for node in exported.graph.node:
        node.name = node.doc_string = ""
    return exported.SerializeToString()


class _Method(nn.Module):
    def __init__(self, model: nn.Module, method: str) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, *inputs: Tensor) -> object:
        return getattr(self.model, self.method)(*inputs)


def _read_stored_weights(
    graph: onnx.GraphProto, stored: Mapping[str, np.ndarray], in_floats: bool, per_token: bool
) -> None:
    """Replace the graph's own copy of each weight by a reference to the stored one."""
    names = {weight.name: weight.name.removeprefix("model.") for weight in graph.initializer}
    names = {traced: name for traced, name in names.items() if name in stored}
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    quantised = {name for name in names.values() if stored[name].dtype == np.int8}
    nodes = _needed(
        _with_int8_weights(list(graph.node), quantised, in_floats, per_token),
        {output.name for output in graph.output},
    )
    kept = [weight for weight in graph.initializer if weight.name not in names]
    references = [*names.values(), *sorted(name + SCALE_SUFFIX for name in quantised)]
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend([*kept, *(weight_reference(name, stored[name]) for name in references)])


def weight_reference(name: str, weight: np.ndarray) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(weight.dtype)
    tensor = TensorProto(name=name, dims=weight.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=weight_marker(name))
    return tensor


def _with_int8_weights(
    nodes: list[onnx.NodeProto], quantised: set[str], in_floats: bool, per_token: bool
) -> list[onnx.NodeProto]:
    """Linear layers multiply in int8, embeddings scale the rows looked up, and the rest is scaled on load."""
    rewritten: dict[str, onnx.NodeProto] = {}

    def add(operator: str, inputs: list[str], output: str, **attributes: object) -> str:
        rewritten.setdefault(output, helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def scaled(values: str, scales: str, output: str) -> str:
        return add("Mul", [add("Cast", [values], f"{output}/cast", to=TensorProto.FLOAT), scales], output)

    def product_per_token(values: str, columns: str, scales: str, output: str) -> None:
        step = add("Constant", [], "int8/step", value=numpy_helper.from_array(np.array(1 / 127, np.float32)))
        zero = add("Constant", [], "int8/zero", value=numpy_helper.from_array(np.array(128, np.uint8)))
        peaks = add("ReduceMax", [add("Abs", [values], f"{values}/abs")], f"{values}/peaks", axes=[-1])
        unit = add("Div", [values, peaks], f"{values}/unit")
        rounded = add("QuantizeLinear", [unit, step, zero], f"{values}/int8")
        inputs = [rounded, columns, step, scales, zero]
        add(
            "Mul",
            [add("MatMulIntegerToFloat", inputs, f"{output}/product", domain="com.microsoft"), peaks],
            output,
        )

    transposed = {
        n.output[0]: n.input[0] for n in nodes if n.op_type == "Transpose" and n.input[0] in quantised
    }
    for node in nodes:
        output = node.output[0]
        if node.op_type == "MatMul" and node.input[1] in transposed and not in_floats:
            weight = transposed[node.input[1]]
            columns = add("Transpose", [weight], f"{weight}/columns")
            scales = add("Squeeze", [weight + SCALE_SUFFIX], f"{weight}/scales")
            if per_token:
                product_per_token(node.input[0], columns, scales, output)
            else:
                add("DynamicQuantizeMatMul", [node.input[0], columns, scales], output, domain="com.microsoft")
        elif node.op_type == "Gather" and node.input[0] in quantised:
            rows = add("Gather", list(node.input), f"{output}/rows")
            scaled(
                rows, add("Gather", [node.input[0] + SCALE_SUFFIX, node.input[1]], f"{output}/scales"), output
            )
        else:
            node.input[:] = [
                scaled(name, name + SCALE_SUFFIX, f"{name}/float") if name in quantised else name
                for name in node.input
            ]
            rewritten[output] = node
    return list(rewritten.values())


def _needed(nodes: list[onnx.NodeProto], wanted: set[str]) -> list[onnx.NodeProto]:
    """Drop what no output depends on, such as the float form of a weight that is only used in int8."""
    kept = []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            kept.append(node)
            wanted.update(node.input)
    return kept[::-1]
