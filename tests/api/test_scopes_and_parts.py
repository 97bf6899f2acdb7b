"""Variable scopes, creators, partitioned variables and warm starts."""

import numpy as np
import pytest

TABLE = np.arange(14, dtype=np.float32).reshape(7, 2)


def table(v1, parts=3, axis=0, start=TABLE, name="table"):
    partitioner = v1.fixed_size_partitioner(parts, axis) if parts else None
    shape = start.shape if parts else None
    return v1.get_variable(name, shape, initializer=v1.constant(start), partitioner=partitioner)


def saved(v1, folder, build):
    with v1.Graph().as_default(), v1.Session() as session:
        build()
        session.run(v1.global_variables_initializer())
        return v1.train.Saver().save(session, f"{folder}/model")


def test_default_names_start_again_when_the_scope_around_them_does(v1, v1_session):
    def names():
        found = []
        for name in (None, "layer_2", None, None):
            with v1.variable_scope(name, "layer") as scope, v1.variable_scope(None, "x/y") as inner:
                found += [scope.name, inner.name]
        return found[::2], found[1]

    expected = ["net/layer", "net/layer_2", "net/layer_1", "net/layer_3"], "net/layer/x/y"
    for _ in range(2):
        with v1.variable_scope("net") as net:
            with v1.variable_scope(net):
                assert names() == expected
            assert names() == expected


def test_a_variable_in_a_function_has_its_scope_once(tf, v1):
    made = []

    @tf.function
    def layer():
        if not made:
            made.append(v1.get_variable("w", []))

    with v1.variable_scope("net"):
        layer()
    assert made[0].name == "net/w:0"


def test_the_rest_of_a_scope(tf, v1, v1_session):
    with v1.variable_scope("net", caching_device="/cpu:0", use_resource=True) as scope:
        assert (scope.caching_device, scope.use_resource) == ("/cpu:0", True)
        scope.set_caching_device(None)
        scope.set_use_resource(True)
        scope.set_partitioner(v1.fixed_size_partitioner(2))
        assert len(v1.get_variable("w", [4])) == 2
        assert v1.get_variable("scalar", []).name == "net/scalar:0"

        scope.set_custom_getter(lambda getter, name, **options: name)
        assert v1.get_variable("other") == "net/other"


def test_the_rest_of_a_template(v1, v1_session):
    def layer():
        return v1.get_variable("w", []), v1.get_variable("n", [], trainable=False)

    template = v1.make_template("layer", layer)
    assert template.variable_scope_name is None

    w, n = template()
    assert template.variable_scope_name == "layer/"
    lists = template.weights, template.trainable_weights, template.non_trainable_weights
    assert [[v.name for v in some] for some in lists] == [[w.name, n.name], [w.name], [n.name]]


def nested_template(v1, name, start):
    def inner():
        with v1.variable_scope("deep"):
            return v1.get_variable("w", initializer=start)

    def outer():
        first, second = v1.make_template("inner", inner), v1.make_template("inner", inner)
        return [first(), second(), v1.get_variable("b", initializer=start + 1)]

    return v1.make_template(name, outer)


def test_templates_made_inside_a_template_share_too(v1):
    template = nested_template(v1, "nesting", 1.0)
    assert list(map(id, template())) == list(map(id, template()))
    assert len(template.trainable_variables) == 3


@pytest.mark.parametrize("is_built", [False, True])
def test_a_checkpoint_follows_a_template(tf, v1, tmp_path, is_built):
    old, new = nested_template(v1, "old", 1.0), nested_template(v1, "new", 5.0)
    old()[1].assign(3.0)
    path = tf.train.Checkpoint(t=old).write(f"{tmp_path}/model")
    keys = [key.partition("/.ATTRIBUTES")[0] for key, _ in tf.train.list_variables(path)]
    assert keys[1:] == ["t/b", "t/inner/deep.Sw", "t/inner_1/deep.Sw"]

    if is_built:
        new()
    status = tf.train.Checkpoint(t=new).read(path)
    assert [variable.numpy() for variable in new()] == [1, 3, 2]
    status.assert_consumed()


def test_a_custom_getter_is_told_that_a_variable_is_trainable(tf, v1, v1_session):
    def in_float32(getter, name, dtype, trainable, **options):
        stored = tf.float32 if trainable else dtype
        return tf.cast(getter(name, dtype=stored, trainable=trainable, **options), dtype)

    with v1.variable_scope("net", dtype=tf.float16, custom_getter=in_float32):
        v1.get_variable("w", [2])
        v1.get_variable("mean", [2], synchronization=tf.VariableSynchronization.ON_READ)
    assert [v.dtype for v in v1.global_variables()] == [tf.float32, tf.float16]


def test_a_custom_getter_gets_the_options_that_it_names(v1, v1_session):
    def whole(getter, name, partitioner, caching_device, use_resource, **options):
        return getter(name, **options)

    with v1.variable_scope("a", custom_getter=whole, partitioner=v1.fixed_size_partitioner(2)):
        assert v1.get_variable("w", [4]).name == "a/w:0"
        with v1.variable_scope("b", custom_getter=lambda getter, **options: getter(**options)):
            assert v1.get_variable("w", [4]).name == "a/b/w:0"


def test_a_part_can_be_shared_by_its_name(v1, v1_session):
    parts = list(table(v1))
    with v1.variable_scope("", reuse=True):
        assert v1.get_variable("table/part_1") is parts[1]


def test_set_shape(tf):
    v = tf.Variable([1.0], shape=[None])
    v.set_shape([1])
    assert v.shape == (1,)
    with pytest.raises(ValueError, match="compatible"):
        v.set_shape([2])


def test_a_variable_that_is_synchronized_on_read_is_not_trainable(tf, v1):
    options = {"synchronization": tf.VariableSynchronization.ON_READ}
    v = tf.Variable(1.0, aggregation=tf.VariableAggregation.SUM, **options)

    assert (v.trainable, v.synchronization.name, v.aggregation.name) == (False, "ON_READ", "SUM")
    assert not v1.get_variable("v", [], **options).trainable
    assert tf.Variable(1.0, True, **options).trainable and tf.Variable(1.0).trainable


def test_creators_nest(tf, v1):
    def doubling(make, **arguments):
        return make(**arguments | {"initial_value": arguments["initial_value"] * arguments["by"]})

    def frozen(make, **arguments):
        return make(**arguments | {"trainable": False, "by": 2})

    with tf.variable_creator_scope(doubling), tf.variable_creator_scope(frozen):
        v = tf.Variable(3.0, name="v")
    assert (v.name, v.numpy(), v.trainable) == ("v:0", 6, False)

    with tf.variable_creator_scope(lambda make, **arguments: v):
        assert v1.get_variable("w", []) is v
    assert tf.Variable(3.0).numpy() == 3


def test_partitioners(tf, v1):
    shapes = [tf.TensorShape(dims) for dims in ([10, 7], [3, 100], [100, 1])]
    for partitioner, counts in [
        (v1.fixed_size_partitioner(5), [[5, 1], [3, 1], [5, 1]]),
        (v1.variable_axis_size_partitioner(100), [[4, 1], [3, 1], [4, 1]]),
        (v1.variable_axis_size_partitioner(100, 1, max_shards=3), [[1, 3], [1, 3], [1, 1]]),
        (v1.min_max_variable_partitioner(6, 0, 64), [[5, 1], [3, 1], [6, 1]]),
    ]:
        assert [partitioner(shape=shape, dtype=tf.float32) for shape in shapes] == counts


def test_a_partitioned_variable(tf, v1, v1_session):
    with v1.variable_scope("net", regularizer=tf.reduce_sum):
        whole = table(v1)
    with v1.variable_scope("net", reuse=True):
        assert v1.get_variable("table") is whole

    assert (whole.name, whole.get_shape(), whole.dtype) == ("net/table", (7, 2), tf.float32)
    assert [(v.name, v.shape[0]) for v in whole] == [
        (f"net/table/part_{i}:0", rows) for i, rows in enumerate([3, 2, 2])
    ]

    run = v1_session.run
    run(v1.global_variables_initializer())
    assert run(v1.losses.get_regularization_loss()) == TABLE.sum()
    assert run(v1.nn.embedding_lookup(whole, [1, 5], "div")).tolist() == TABLE[[1, 5]].tolist()
    assert run(v1.nn.embedding_lookup(whole, [1])).tolist() == TABLE[[3]].tolist()

    for update, factor in (whole.assign_add, 2), (whole.assign_sub, 1), (whole.assign, 1):
        run(update(tf.constant(TABLE)))
        assert run(tf.identity(whole)).tolist() == (factor * TABLE).tolist()


@pytest.mark.parametrize("parts, axis", [(0, 0), (1, 0), (4, 0), (2, 1)])
def test_parts_and_their_slots_are_saved_whole(tf, v1, tmp_path, parts, axis):
    def model(*layout):
        whole = table(v1, *layout)
        v1.train.AdagradOptimizer(0.5).minimize(tf.reduce_sum(whole))
        return whole

    path = saved(v1, tmp_path, model)
    assert v1.train.list_variables(path) == [("table", [7, 2]), ("table/Adagrad", [7, 2])]

    with v1.Graph().as_default(), v1.Session() as session:
        whole = model(parts, axis, TABLE * 0)
        v1.train.Saver().restore(session, path)
        assert session.run(tf.identity(whole)).tolist() == TABLE.tolist()
        assert not session.run(v1.report_uninitialized_variables()).size


def test_a_saver_reshapes_and_builds_late(tf, v1, v1_session, tmp_path):
    path = saved(v1, tmp_path, lambda: table(v1, 0))
    saver = v1.train.Saver(reshape=True, defer_build=True)
    flat = v1.get_variable("table", [14])

    with pytest.raises(RuntimeError, match="build"):
        saver.save(v1_session, path)
    saver.build()
    saver.restore(v1_session, path)
    assert v1_session.run(flat).tolist() == list(range(14))

    saver.set_last_checkpoints([path])
    assert saver.last_checkpoints == [path]


@pytest.mark.parametrize(
    "mapping",
    [
        lambda whole: {"old/": "new/"},
        lambda whole: {"old/table": "new/table"},
        lambda whole: {"old/table": list(whole)},
    ],
)
def test_init_from_checkpoint(tf, v1, v1_session, tmp_path, mapping):
    saved(v1, tmp_path, lambda: table(v1, 0, name="old/table"))
    whole = table(v1, start=TABLE * 0, name="new/table")
    other = v1.get_variable("other", initializer=3.0)

    v1.train.init_from_checkpoint(str(tmp_path), mapping(whole))
    v1_session.run(v1.global_variables_initializer())
    assert v1_session.run(tf.identity(whole)).tolist() == TABLE.tolist()
    assert v1_session.run(other) == 3


@pytest.mark.parametrize(
    "mapping, message",
    [({"/": "/"}, "wide"), ({"table": "wide"}, "(?i)shape"), ({"table": "absent"}, "absent|scope")],
)
def test_init_from_checkpoint_refuses(v1, v1_session, tmp_path, mapping, message):
    path = saved(v1, tmp_path, lambda: table(v1, 0))
    v1.get_variable("wide", [7, 3])
    with pytest.raises(ValueError, match=message):
        v1.train.init_from_checkpoint(path, mapping)
