"""Converts a Keras model to the graph that `storage.graphs` describes.

Run as a module, it converts the model in one folder, and writes the graph to a file.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
from tf2onnx import optimizer, tf_loader, tfonnx

from tfbidaf.layers.implementation import use_implementation
from tfbidaf.layers.recurrence.onnx import STAND_IN
from tfbidaf.model.builder import build_for_answering
from tfbidaf.storage import graphs, models

_OPSET = 18


def convert(model: keras.Model, weights: Mapping[str, keras.Variable] | None = None) -> bytes:
    """Takes a model from `build_for_answering`, or any other with all its `weights` by name.

    Their values play no part.
    """
    tables: dict[str, keras.Variable] = {}
    if weights is None:
        trained = {weight.path: weight for weight in model.trainable_weights}
        weights = {name: trained[name] for name in graphs.packed(trained)}
        frozen = (each for each in model.non_trainable_weights if graphs.packed([each.path]))
        tables = dict(zip([graphs.VECTORS_INPUT], frozen, strict=False))
    variables = {**weights, **tables}
    with tf.Graph().as_default() as traced:
        given = {
            name: tf.compat.v1.placeholder(each.dtype, each.shape)
            for name, each in {**model.input, **variables}.items()
        }
        values = [(variable, given[name]) for name, variable in variables.items()]
        with use_implementation("onnx"), keras.StatelessScope(values):
            outputs = model({name: given[name] for name in model.input})
        outputs = {name: tf.identity(each) for name, each in outputs.items()}
    if "pieces" in given:  # The encoder has left a placeholder for its states.
        del given["pieces"], given["segments"]
        given[graphs.STATES_INPUT] = traced.get_tensor_by_name(f"{graphs.STATES_INPUT}:0")
    inputs_at, outputs_at = ([each.name for each in side.values()] for side in (given, outputs))
    with tf.Graph().as_default() as simplified:
        folded = tf_loader.tf_optimize(inputs_at, outputs_at, _with_whole_loops(traced))
        tf.import_graph_def(folded, name="")
        graph = tfonnx.process_tf_graph(
            simplified,
            opset=_OPSET,
            input_names=inputs_at,
            output_names=outputs_at,
            shape_override={
                op.outputs[0].name: op.outputs[0].shape.as_list()
                for op in traced.get_operations()
                if op.type == STAND_IN
            },
            custom_rewriter=[_replace_stand_ins, _unwrap_products, _replace_erfc],
            tensors_to_rename={each.name: name for name, each in (given | outputs).items()},
        )
    proto = optimizer.optimize_graph(graph, catch_errors=False).make_model("tfbidaf")
    if lacking := {node.op_type for node in proto.graph.node if not onnx.defs.has(node.op_type)}:
        raise ValueError(f"ONNX has no counterpart of TensorFlow's {', '.join(sorted(lacking))}")
    _refer_to_weights(proto.graph, weights)
    return proto.SerializeToString()


def _with_whole_loops(graph: tf.Graph) -> Any:
    """TensorFlow would take a loop, such as that of Keras's own LSTM, apart beyond conversion."""
    definition = graph.as_graph_def(add_shapes=True)
    bodies = [node for function in definition.library.function for node in function.node_def]
    for node in [*definition.node, *bodies]:
        node.attr.pop("_lower_using_switch_merge", None)
    return definition


def _replace_erfc(graph: Any, nodes: list[Any]) -> list[Any]:
    """GELU uses it, and ONNX has only `Erf`."""
    for node in [node for node in nodes if node.type == "Erfc"]:
        like = {"shapes": node.output_shapes, "dtypes": node.output_dtypes}
        one = graph.make_const(f"{node.name}/one", np.ones((), np.float32))
        erf = graph.make_node("Erf", node.input, **like)
        rest = graph.make_node("Sub", [one.output[0], erf.output[0]], **like)
        graph.replace_all_inputs(node.output[0], rest.output[0])
        graph.remove_node(node.name)
    return graph.get_nodes()


def _replace_stand_ins(graph: Any, nodes: list[Any]) -> list[Any]:
    for node in [node for node in nodes if node.type == STAND_IN]:
        kind = node.get_attr_value("token").decode()
        settings = {"direction": "bidirectional", "hidden_size": graph.get_shape(node.input[2])[2]}
        if kind == "GRU":
            settings["linear_before_reset"] = 1
        recurrence = graph.make_node(
            kind, node.input, settings, shapes=node.output_shapes, dtypes=node.output_dtypes
        )
        graph.replace_all_inputs(node.output[0], recurrence.output[0])
        graph.remove_node(node.name)
    return graph.get_nodes()


def _unwrap_products(graph: Any, nodes: list[Any]) -> list[Any]:
    """Keras multiplies `[B, N, dim]` by a matrix between two reshapes, which ONNX does not need."""
    for node in [node for node in nodes if node.type == "Reshape" and "/Tensordot" in node.name]:
        product = node.inputs[0]
        if product.type != "MatMul" or product.inputs[0].type != "Reshape":
            continue
        operands = [product.inputs[0].input[0], product.input[1]]
        if graph.get_rank(operands[0]) == graph.get_rank(node.output[0]):
            direct = graph.make_node(
                "MatMul", operands, shapes=node.output_shapes, dtypes=node.output_dtypes
            )
            graph.replace_all_inputs(node.output[0], direct.output[0])
    return graph.get_nodes()


def _refer_to_weights(graph: onnx.GraphProto, weights: Mapping[str, keras.Variable]) -> None:
    """Turns their inputs into constants, at the places that `pack_weights` gives them."""
    inputs = [each for each in graph.input if each.name not in weights]
    graph.ClearField("input")
    graph.input.extend(inputs)
    offset = 0
    for name, weight in sorted(weights.items()):
        length = 4 * weight.shape.num_elements()
        tensor = graph.initializer.add(name=name, dims=weight.shape)
        tensor.data_type, tensor.data_location = tensor.FLOAT, tensor.EXTERNAL
        place = {"location": graphs.GRAPH_WEIGHTS, "offset": offset, "length": length}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        offset += length


if __name__ == "__main__":
    stored = models.read_model(Path(sys.argv[1]))
    Path(sys.argv[2]).write_bytes(convert(build_for_answering(stored.config, stored.vocabulary)))
