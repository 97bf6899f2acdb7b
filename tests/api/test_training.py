"""Optimizers, moving averages and checkpoints, in their less usual uses."""

import numpy as np
import pytest


def test_a_variable_without_a_gradient_is_passed_over(tf, v1):
    a, b = tf.Variable(1.0), tf.Variable(1.0)
    optimizer = v1.train.GradientDescentOptimizer(0.25, name="mine")
    optimizer.apply_gradients([(None, a), (tf.constant(2.0), b)])

    assert (a.numpy(), b.numpy(), optimizer.get_name()) == (1, 0.5, "mine")
    with pytest.raises(ValueError, match="No gradients"):
        optimizer.apply_gradients([(None, a)])


def test_a_schedule_can_replace_a_learning_rate(tf):
    v, optimizer = tf.Variable(0.0), tf.optimizers.SGD(100.0)
    optimizer.learning_rate = tf.optimizers.schedules.PiecewiseConstantDecay([0], [1.0, 0.25])

    for _ in range(2):
        optimizer.apply([tf.constant(-1.0)], [v])
    assert v.numpy() == 1.25
    with pytest.raises(TypeError):
        optimizer.learning_rate = 0.1


@pytest.mark.parametrize("zero_debias, expected", [(False, [2, 5.5]), (True, [8, 88 / 7])])
def test_the_moving_average_of_a_tensor(tf, v1, v1_session, zero_debias, expected):
    x = v1.placeholder(tf.float32, [])
    averages = tf.train.ExponentialMovingAverage(0.75, zero_debias=zero_debias)
    update, found = averages.apply([x]), []

    v1_session.run(v1.global_variables_initializer())
    for value in 8, 16:
        v1_session.run(update, {x: value})
        found.append(v1_session.run(averages.average(x)))

    assert found == pytest.approx(expected)
    assert v1.moving_average_variables() == []


def test_a_reader_lists_and_reads_a_checkpoint(tf, tmp_path):
    path = tf.train.Checkpoint(v=tf.Variable([1, 2])).save(str(tmp_path / "model"))
    reader, key = tf.train.load_checkpoint(path), "v/.ATTRIBUTES/VARIABLE_VALUE"

    assert reader.has_tensor(key) and not reader.has_tensor("v")
    assert reader.get_tensor(key).tolist() == [1, 2]
    assert reader.get_variable_to_dtype_map()[key] == tf.int32
    assert key.encode() in reader.get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH")
    assert tf.train.get_checkpoint_state(str(tmp_path)).model_checkpoint_path == path


def test_the_status_of_a_restore(tf, tmp_path):
    path = tf.train.Checkpoint(a=tf.Variable(1), b=tf.Variable(2)).write(str(tmp_path / "model"))
    a = tf.Variable(0)

    status = tf.train.Checkpoint(a=a).read(path).expect_partial()
    assert status.assert_nontrivial_match() is status and a.numpy() == 1
    with pytest.raises(AssertionError):
        tf.train.Checkpoint(a=a).restore(None).assert_consumed()


def test_a_session_restores_what_it_can_and_initializes_the_rest(tf, v1, tmp_path):
    path = tf.train.Checkpoint(a=tf.Variable(1)).write(str(tmp_path / "model"))

    with tf.Graph().as_default(), v1.Session() as session:
        a, b = tf.Variable(7), tf.Variable(8)
        v1.train.Checkpoint(a=a, b=b).restore(path).initialize_or_restore(session)
        assert session.run([a, b]) == [1, 8]


def test_a_manager_initializes_only_without_a_checkpoint(tf, tmp_path):
    v = tf.Variable(0)
    manager = tf.train.CheckpointManager(
        tf.train.Checkpoint(v=v), str(tmp_path), 1, init_fn=lambda: v.assign_add(5)
    )

    assert manager.restore_or_initialize() is None and v.numpy() == 5
    assert manager.save() == manager.restore_or_initialize() and v.numpy() == 5


def test_a_saver_takes_over_earlier_checkpoints(v1, v1_session, tmp_path):
    v1_session.run(v1.Variable(np.ones(2)).initializer)
    first = v1.train.Saver().save(v1_session, str(tmp_path / "model"), 1)

    saver = v1.train.Saver(max_to_keep=1)
    saver.recover_last_checkpoints([first, str(tmp_path / "absent")])
    assert saver.last_checkpoints == [first]

    saver.save(v1_session, str(tmp_path / "model"), 2)
    assert [path.name for path in tmp_path.glob("*.index")] == ["model-2.index"]


def test_a_saver_may_be_empty(v1, v1_session, tmp_path):
    saver = v1.train.Saver(allow_empty=True)
    assert saver.save(v1_session, str(tmp_path / "model")) is None
    assert saver.restore(v1_session, str(tmp_path / "model")) is None
