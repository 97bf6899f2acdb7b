"""`SparseTensor` as an object: in functions, control flow, sessions and structures."""

import pickle

import numpy as np
import pytest

import highlevel as hl
import highlevel.compat.v1 as v1

DENSE = np.float32([[0, 1, 0], [2, 0, 3]])


def same(sparse, expected):
    np.testing.assert_array_equal(hl.sparse.to_dense(sparse), expected)


def test_it_is_a_tensor_with_a_shape():
    x = hl.sparse.from_dense(DENSE)

    assert hl.is_tensor(x) and x.dtype is hl.float32 and x.get_shape() == [2, 3]
    assert (hl.shape(x).numpy().tolist(), int(hl.size(x)), int(hl.rank(x))) == ([2, 3], 6, 2)
    assert repr(x).startswith("SparseTensor(indices=")
    same(hl.identity(-x), -DENSE)
    same(pickle.loads(pickle.dumps(x)), DENSE)
    same(hl.nest.map_structure(hl.identity, [x], expand_composites=True)[0], DENSE)
    assert hl.cast(x, hl.int32).values.dtype is hl.int32
    with pytest.raises(TypeError, match="to_dense"):
        hl.reduce_sum(x)


def test_a_huge_shape_costs_nothing():
    x = hl.SparseTensor([[2**40, 5], [1, 2**40], [1, 7]], [1.0, 2.0, 3.0], [2**50, 2**50])
    sums = hl.sparse.reduce_sum(hl.sparse.reorder(x) * 2.0, 1, output_is_sparse=True)
    assert (sums.indices.numpy().tolist(), sums.values.numpy().tolist()) == (
        [[1], [2**40]],
        [10, 2],
    )


@pytest.mark.parametrize("signature", [None, [hl.SparseTensorSpec([None, 3])]])
def test_one_trace_serves_any_number_of_values(signature):
    @hl.function(input_signature=signature)
    def double(x):
        assert x.shape[1] == 3
        return x * 2.0

    for dense in (DENSE, DENSE * 0, DENSE + 1):
        same(double(hl.sparse.from_dense(dense)), 2 * dense)
    assert double.experimental_get_tracing_count() == 1


def test_specs():
    x, spec = hl.sparse.from_dense(DENSE), hl.SparseTensorSpec([2, 3])
    assert hl.SparseTensorSpec.from_value(x) == spec

    total = hl.function(hl.sparse.reduce_sum).get_concrete_function(spec)
    assert total(x) == 6
    with pytest.raises(TypeError, match="must fit SparseTensorSpec"):
        hl.function(lambda x: x, [spec])(DENSE)


def test_branches_may_differ_in_shape():
    @hl.function
    def choose(flag):
        x = hl.sparse.from_dense(DENSE)
        return hl.sparse.to_dense(hl.cond(flag, lambda: x, lambda: hl.sparse.reshape(x, [3, 2])))

    np.testing.assert_array_equal(choose(hl.constant(False)), DENSE.reshape(3, 2))


@pytest.mark.parametrize("shape", [None, [None, 3], [2, 3]])
def test_feeds_and_fetches(shape):
    value = v1.SparseTensorValue(np.argwhere(DENSE), [1, 2, 3], [2, 3])
    with hl.Graph().as_default(), hl.Session() as session:
        x = v1.sparse_placeholder(hl.float32, shape, name="x")
        assert x.shape.is_compatible_with(shape) and x.values.name == "x/values:0"
        assert v1.convert_to_tensor_or_sparse_tensor(x) is x

        for _ in range(2):
            fetched, dense = session.run([-x, hl.sparse.to_dense(x)], {x: value})
            np.testing.assert_array_equal(dense, DENSE)
        assert isinstance(fetched, v1.SparseTensorValue)
        assert x.eval({x: fetched}).values.tolist() == [-1, -2, -3]


def test_a_bag_updates_only_its_rows_of_a_table():
    table = hl.Variable(np.ones((100, 2), np.float32))
    ids = hl.SparseTensor([[0, 0], [0, 1], [1, 0]], [7, 9, 7], [2, 2])
    with hl.GradientTape() as tape:
        bags = hl.nn.embedding_lookup_sparse(table, ids, None)

    gradient = tape.gradient(bags, table)
    assert gradient.indices.numpy().tolist() == [7, 9]
    assert gradient.values.numpy().tolist() == [[1.5, 1.5], [0.5, 0.5]]


def test_a_loop_may_drop_values():
    x = hl.sparse.from_dense(DENSE)

    def step(i, x):
        return i + 1, hl.sparse.retain(x, x.values > i)

    same(
        hl.function(lambda: hl.while_loop(lambda i, _: i < 3, step, (0.0, x))[1])(), DENSE // 3 * 3
    )


def test_the_gradient_of_a_sparse_source_is_sparse():
    x, unused = hl.sparse.from_dense(DENSE), hl.sparse.from_dense(DENSE)
    with hl.GradientTape() as tape:
        tape.watch(x)
        total = hl.sparse.reduce_sum(x * [1.0, 2.0, 3.0])

    gradient, nothing = tape.gradient(total, [x, unused])
    same(gradient, [[0, 2, 0], [1, 0, 3]])
    assert nothing is None
