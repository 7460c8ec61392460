"""The part of ONNX's schema that an encoder's graph uses.

The onnx package holds all of it, but would take the slim install past 250 MB.
"""

from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    int: _Field.TYPE_INT64,
    float: _Field.TYPE_FLOAT,
    str: _Field.TYPE_STRING,
    bytes: _Field.TYPE_BYTES,
}
# Each field's number in onnx.proto, and its type: a scalar, another message, or a list of either.
_MESSAGES: dict[str, dict[str, tuple[int, Any]]] = {
    "Model": {"ir_version": (1, int), "graph": (7, "Graph"), "opset_import": (8, ["Opset"])},
    "Opset": {"domain": (1, str), "version": (2, int)},
    "Graph": {
        "node": (1, ["Node"]),
        "name": (2, str),
        "initializer": (5, ["Tensor"]),
        "input": (11, ["Value"]),
        "output": (12, ["Value"]),
    },
    "Node": {
        "input": (1, [str]),
        "output": (2, [str]),
        "op_type": (4, str),
        "attribute": (5, ["Attribute"]),
        "domain": (7, str),
    },
    "Attribute": {"name": (1, str), "f": (2, float), "i": (3, int), "type": (20, int)},
    "Tensor": {"dims": (1, [int]), "data_type": (2, int), "name": (8, str), "raw_data": (9, bytes)},
    "Value": {"name": (1, str), "type": (2, "Type")},
    "Type": {"tensor_type": (1, "TensorType")},
    "TensorType": {"elem_type": (1, int), "shape": (2, "Shape")},
    "Shape": {"dim": (1, ["Dimension"])},
    "Dimension": {"dim_value": (1, int), "dim_param": (2, str)},
}
_DATA_TYPES = {"float32": 1, "int8": 3}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2

Message = dict[str, Any]


def tensor(name: str, values: np.ndarray) -> Message:
    kind = _DATA_TYPES[values.dtype.name]
    return {"name": name, "dims": values.shape, "data_type": kind, "raw_data": values.tobytes()}


def float_value(name: str, shape: list[int | str]) -> Message:
    """An input or output of a graph. A size that varies is given as a name."""
    sizes = [{"dim_param" if isinstance(size, str) else "dim_value": size} for size in shape]
    kind = {"elem_type": _DATA_TYPES["float32"], "shape": {"dim": sizes}}
    return {"name": name, "type": {"tensor_type": kind}}


def node(
    kind: str, inputs: list[str], outputs: list[str], domain: str, settings: dict[str, float]
) -> Message:
    attributes = [
        {"name": name, "i": value, "type": _INT_ATTRIBUTE}
        if isinstance(value, int)
        else {"name": name, "f": value, "type": _FLOAT_ATTRIBUTE}
        for name, value in settings.items()
    ]
    links = {"input": inputs, "output": outputs}
    return {"op_type": kind, "domain": domain, "attribute": attributes, **links}


def serialise(model: Message) -> bytes:
    schema = descriptor_pb2.FileDescriptorProto(name="onnx.proto")
    for title, fields in _MESSAGES.items():
        message = schema.message_type.add(name=title)
        for name, (number, kind) in fields.items():
            field = message.field.add(name=name, number=number, label=_Field.LABEL_OPTIONAL)
            if isinstance(kind, list):
                field.label, kind = _Field.LABEL_REPEATED, kind[0]
            if isinstance(kind, str):
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = _SCALARS[kind]
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    model_class = message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
    return model_class(**model).SerializeToString()
