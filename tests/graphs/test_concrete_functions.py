"""What a concrete function says of its arguments, captures and results."""

import collections
import gc
import weakref

import numpy as np

import highlevel as hl
from highlevel import TensorSpec

Pair = collections.namedtuple("Pair", "first second")
SCALAR = TensorSpec([])


def names(tensors):
    return [tensor.op.name for tensor in tensors]


def test_inputs_are_the_named_arguments_and_then_the_captures():
    weight, offset = hl.Variable([1.0, 2.0]), hl.constant([3.0, 4.0])

    @hl.function
    def f(x, parts, flag=True, *rest, scale, **more):
        return {"y": x * weight + offset, "z": (parts["b"][0], None, 1)}

    parts = {"b": [SCALAR, TensorSpec([], name="Own")], "a": Pair(np.int32(1), 2)}
    concrete = f.get_concrete_function(
        TensorSpec([None]), parts, False, SCALAR, 5, SCALAR, scale=SCALAR, also=[SCALAR]
    )

    arguments = ["x", "parts", "parts_1", "Own", "rest_0", "rest_2", "also", "scale"]
    assert names(concrete.inputs)[:8] == arguments
    assert [x.dtype for x in concrete.inputs[8:]] == [hl.resource, hl.float32]
    assert concrete.captured_inputs[1].numpy().tolist() == [3, 4]

    def spec(name):
        return TensorSpec([], name=name)

    first = TensorSpec([], hl.int32, "parts_a_first")
    parts = {"a": Pair(first, 2), "b": [spec("parts_b_0"), spec("Own")]}
    assert concrete.structured_input_signature == (
        (TensorSpec([None], name="x"), parts, False, spec("rest_0"), 5, spec("rest_2")),
        {"also": [spec("also_0")], "scale": spec("scale")},
    )

    y, (z, nothing, one) = concrete.structured_outputs.values()
    assert nothing is None and names(concrete.outputs) == names([y, z, one])
    assert all(output.graph is concrete.graph for output in concrete.outputs)


def test_any_name_of_a_parameter_can_be_traced_and_exported():
    concrete = hl.function(lambda updates, größe, x: updates + größe + x).get_concrete_function(
        SCALAR, SCALAR, TensorSpec([], name="a b")
    )
    assert names(concrete.inputs) == ["updates_1", "Placeholder", "Placeholder_1"]
    assert "updates" in [node.name for node in concrete.graph.as_graph_def().node]


def test_a_signature_describes_other_arguments_without_holding_them():
    module, variable = hl.Module(), hl.Variable([1, 2], trainable=False)
    sparse = hl.SparseTensorSpec([None, 3])
    concrete = hl.function(lambda m, v, s: s).get_concrete_function(module, variable, sparse)

    (of_module, of_variable, of_sparse), _ = concrete.structured_input_signature
    assert repr(of_module) == "<an argument of type Module>" and of_sparse == sparse
    assert "dtype=" in repr(of_variable) and not of_variable.trainable
    assert names(concrete.inputs) == ["s", "s_1", "s_2"]

    alive = weakref.ref(module)
    del module, concrete
    gc.collect()
    assert alive() is None
