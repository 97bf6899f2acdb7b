"""Where we accept more than TensorFlow does, or raise an error of its class and of another."""

import gc
import pickle

import numpy as np
import pytest

import highlevel as hl
from highlevel import errors


def rows(values, indices, dtype=np.int32):
    return hl.IndexedSlices(hl.constant(values), hl.constant(dtype(indices)), [3, 1])


@pytest.mark.parametrize(
    "combine, stays_sparse",
    [
        (lambda a, b: a + b, True),
        (lambda a, b: a - b, True),
        (lambda a, b: 2 * a + b / 4, True),
        (lambda a, b: np.float32(2) * a, True),
        (lambda a, b: sum([a, b]), False),
        (lambda a, b: 1 - a, False),
        (lambda a, b: a - 1, False),
        (lambda a, b: a * b, False),
        (lambda a, b: a / np.float32([[1], [2], [4]]), False),
    ],
)
def test_arithmetic_on_indexed_slices(combine, stays_sparse):
    a, b = rows([[1.0], [2.0]], [0, 0]), rows([[4.0], [8.0]], [2, 0], np.int64)
    result = combine(a, b)

    assert isinstance(result, hl.IndexedSlices) == stays_sparse
    expected = combine(np.float32([[3], [0], [0]]), np.float32([[8], [0], [4]]))
    assert hl.convert_to_tensor(result).numpy().tolist() == expected.tolist()


@pytest.mark.parametrize(
    "mistake, classes",
    [
        (lambda s: s.run("absent:0"), (ValueError, KeyError)),
        (lambda s: s.run([], {"absent:0": 1}), (TypeError, KeyError)),
        (lambda s: hl.constant(1).numpy(), (AttributeError, NotImplementedError)),
        (lambda s: hl.constant(1) + 1.5, (TypeError, errors.InvalidArgumentError)),
        (lambda s: hl.constant(object()), (ValueError, TypeError)),
    ],
)
def test_an_error_of_two_classes_survives_a_pickle(session, mistake, classes):
    with pytest.raises(classes[0]) as caught:
        mistake(session)

    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, classes[1]) and type(copy) is caught.type
    assert str(copy) == str(caught.value) != ""


def test_plans_outlive_the_sessions_cache(session):
    x = hl.placeholder(hl.int32, [])
    sums = [x + i for i in range(600)]

    for _ in range(2):
        assert [session.run(total, {x: 1}) for total in sums] == list(range(1, 601))


def test_interactive_sessions_close_in_any_order():
    graphs = [hl.Graph(), hl.Graph(), hl.Graph()]
    first, second, third = (hl.InteractiveSession(graph=graph) for graph in graphs)

    first.close()
    assert (hl.get_default_session(), hl.get_default_graph()) == (third, graphs[2])
    third.close()
    assert (hl.get_default_session(), hl.get_default_graph()) == (second, graphs[1])
    second.close()
    assert hl.executing_eagerly() and hl.get_default_session() is None


def test_an_eager_regularizers_loss_follows_its_variable_and_goes_with_it():
    v1 = hl.compat.v1
    w = v1.get_variable("penalized", initializer=1.0, regularizer=hl.square)
    losses = v1.losses.get_regularization_losses("penalized")

    w.assign(3.0)
    with hl.GradientTape() as tape:
        total = hl.add_n(losses)
    assert (losses[0].numpy(), float(tape.gradient(total, w))) == (9, 6)

    del w, losses, tape, total
    gc.collect()
    assert v1.losses.get_regularization_losses("penalized") == []


def test_a_custom_getter_need_not_take_the_options_that_are_not_in_use():
    def doubled(
        getter,
        name,
        shape,
        dtype,
        initializer,
        regularizer,
        reuse,
        trainable,
        collections,
        validate_shape,
    ):
        return 2 * getter(name, shape, dtype, initializer)

    v1 = hl.compat.v1
    with v1.variable_scope("net", custom_getter=doubled, use_resource=True):
        assert v1.get_variable("w", initializer=3.0, use_resource=True) == 6
        with pytest.raises(TypeError, match="partitioner"):
            v1.get_variable("w", [2], partitioner=v1.fixed_size_partitioner(2))
