"""TensorFlow 1's spellings, scopes, templates, losses and metrics."""

import numpy as np
import pytest

LABELS = np.float32([[1, 0], [0, 1]])
LOGITS = np.float32([[1, 3], [5, 3]])


def test_older_argument_names_and_orders(tf, v1):
    x = tf.constant(LOGITS)

    assert v1.size(x, "size", tf.int64).dtype == tf.int64
    assert v1.gather_nd(x, [[1], [0]], "rows", 1).numpy().tolist() == [3, 5]
    assert v1.boolean_mask(x, [False, True], "columns", 1).numpy().tolist() == [[3], [3]]
    assert v1.where(x > 4).numpy().tolist() == [[1, 0]]
    assert v1.debugging.assert_all_finite(t=x, msg="x").numpy().tolist() == LOGITS.tolist()
    np.testing.assert_allclose(v1.nn.log_softmax(x, dim=0), tf.nn.log_softmax(x, 0))
    np.testing.assert_allclose(
        v1.nn.weighted_cross_entropy_with_logits(targets=LABELS, logits=x, pos_weight=2.0),
        tf.nn.weighted_cross_entropy_with_logits(LABELS, x, 2.0),
    )


def test_verify_shape(v1, v1_session):
    assert v1.constant([1, 2], shape=[2], verify_shape=True).shape == (2,)
    with pytest.raises(TypeError):
        v1.constant([1, 2], shape=[2, 1], verify_shape=True)


def test_the_older_cross_entropy_gives_labels_no_gradient(tf, v1, v1_session):
    labels = tf.constant(LABELS)
    loss = v1.nn.softmax_cross_entropy_with_logits(labels=labels, logits=LOGITS)
    assert tf.gradients(loss, labels) == [None]


def test_initializers_take_their_dtype_when_they_are_made(tf, v1):
    for initializer, least, most in [
        (v1.random_uniform_initializer(2, 3, 1, tf.float64), 2, 3),
        (v1.truncated_normal_initializer(5, 0.5, 1, tf.float64), 4, 6),
    ]:
        values = initializer([12, 12]).numpy()
        assert values.dtype == np.float64
        assert least <= values.min() < least + 0.4 and most - 0.4 < values.max() <= most


def test_count_up_to(tf, v1, v1_session):
    v = v1.Variable(0)
    ticket = v1.count_up_to(v, 2)

    v1_session.run(v.initializer)
    assert [v1_session.run(ticket) for _ in range(2)] == [0, 1]
    with pytest.raises(tf.errors.OutOfRangeError):
        v1_session.run(ticket)


def test_a_scope_hands_its_settings_to_its_variables(tf, v1, v1_session):
    with v1.variable_scope("layer") as scope:
        scope.set_dtype(tf.float64)
        scope.set_initializer(v1.constant_initializer(3))
        scope.set_regularizer(tf.reduce_sum)
        w = v1.get_variable("w", [2])
        v1.get_variable("steps", [], trainable=False, collections=[v1.GraphKeys.LOCAL_VARIABLES])
    v1.get_variable("outside", initializer=1.0)

    assert w.dtype == tf.float64
    assert [v.name for v in scope.trainable_variables()] == ["layer/w:0"]
    assert [v.name for v in scope.local_variables()] == ["layer/steps:0"]
    v1_session.run([v1.global_variables_initializer(), v1.local_variables_initializer()])
    assert v1_session.run(v1.losses.get_regularization_loss()) == 9

    with v1.variable_scope("layer", reuse=True), pytest.raises(ValueError, match="float64"):
        v1.get_variable("w", dtype=tf.float32)


def test_custom_getters_nest(v1, v1_session):
    def changing(change):
        return lambda getter, *args, **kwargs: change(getter(*args, **kwargs))

    with (
        v1.variable_scope("outer", custom_getter=changing(lambda x: x + 1)),
        v1.variable_scope("inner", custom_getter=changing(lambda x: x * 10)),
    ):
        value = v1.get_variable("v", initializer=2.0)

    v1_session.run(v1.global_variables_initializer())
    assert v1_session.run(value) == 30


def test_a_template_lists_its_variables(v1, v1_session):
    def layer():
        v1.get_variable("seen", [], trainable=False, collections=[v1.GraphKeys.LOCAL_VARIABLES])
        return v1.get_variable("w", [])

    with v1.variable_scope("early"):
        template = v1.make_template("layer", layer, create_scope_now_=True)

    assert template() is template()
    assert [v.name for v in template.variables] == ["early/layer/w:0", "early/layer/seen:0"]


def test_a_template_shares_in_eager_mode(v1):
    template = v1.make_template("layer", lambda: v1.get_variable("w", initializer=2.0))
    template().assign(5.0)
    assert template().numpy() == 5


def test_a_template_refuses_a_variable_that_it_cannot_share(v1, v1_session):
    template = v1.make_template("layer", lambda: v1.Variable(1.0))
    template()
    with pytest.raises(ValueError, match="(?i)trainable variable"):
        template()


@pytest.mark.parametrize(
    "reduction, expected",
    [
        ("NONE", [[0, 18], [0, 0]]),
        ("SUM", 18),
        ("MEAN", 18 / 4),
        ("SUM_OVER_BATCH_SIZE", 18 / 4),
        ("SUM_BY_NONZERO_WEIGHTS", 18 / 2),
    ],
)
def test_reductions_of_a_weighted_loss(v1, reduction, expected):
    kind = getattr(v1.losses.Reduction, reduction)
    loss = v1.losses.mean_squared_error(LABELS, LOGITS, [[2.0], [0.0]], reduction=kind)
    assert loss.numpy().tolist() == expected


@pytest.mark.parametrize("weights", [[1.0, 0.0], [[[1.0], [1.0]], [[0.0], [0.0]]]])
def test_a_metrics_weights_may_have_one_dimension_more_or_less(v1, v1_session, weights):
    _, update = v1.metrics.mean(LOGITS, weights)
    v1_session.run(v1.local_variables_initializer())
    assert v1_session.run(update) == 2


def test_the_global_step_can_be_made_in_another_graph(tf, v1, v1_session):
    graph = tf.Graph()
    step = v1.train.create_global_step(graph)

    assert v1.train.get_global_step(graph) is step
    with pytest.raises(ValueError, match="already exists"):
        v1.train.create_global_step(graph)
