"""Monitored sessions and their hooks."""

import logging

import numpy as np
import pytest


@pytest.fixture
def train(v1):
    with v1.Graph().as_default():
        yield v1.train
    v1.summary.FileWriterCache.clear()


@pytest.fixture
def step(v1, train):
    return v1.assign_add(train.get_or_create_global_step(), 1)


def run_to_the_end(session, fetch):
    with session:
        results = []
        while not session.should_stop():
            results.append(session.run(fetch))
    return results


def test_training_saves_and_resumes(v1, train, step, tmp_path):
    v1.summary.scalar("twice", 2 * step)
    scaffold = train.Scaffold()

    for expected in ([1, 2, 3, 4, 5], [6, 7, 8, 9, 10]):
        session = train.MonitoredTrainingSession(
            checkpoint_dir=str(tmp_path),
            scaffold=scaffold,
            hooks=[train.StopAtStepHook(num_steps=5)],
            save_checkpoint_steps=4,
            save_summaries_steps=2,
            log_step_count_steps=2,
        )
        assert run_to_the_end(session, step) == expected

    kept = train.get_checkpoint_state(str(tmp_path)).all_model_checkpoint_paths
    assert [path.rpartition("-")[2] for path in kept] == ["0", "4", "5", "9", "10"]
    assert "global_step" in (tmp_path / "graph.pbtxt").read_text()

    v1.summary.FileWriterCache.clear()
    (path,) = tmp_path.glob("events.*")
    values = [(e.step, v) for e in train.summary_iterator(str(path)) for v in e.summary.value]
    twice = [value.simple_value for _, value in values if value.tag == "twice"]
    assert twice[0] == 2 and 5 <= len(twice) <= 6
    assert any(value.tag == "global_step/sec" for _, value in values)


def test_hooks_are_called_in_order(tf, v1, train):
    x, calls = v1.placeholder(tf.int32), []

    class Hook(train.SessionRunHook):
        def begin(self):
            self.double = 2 * x

        def after_create_session(self, session, coord):
            calls.append(session.graph.finalized)

        def before_run(self, context):
            return train.SessionRunArgs({"double": self.double})

        def after_run(self, context, values):
            calls.append((context.original_args.fetches is x, values.results))
            context.request_stop()

        def end(self, session):
            calls.append("end")

    final = train.FinalOpsHook(x + 1, {x: 9})
    hooks = [train.SessionRunHook(), Hook(), train.FeedFnHook(lambda: {x: 3}), final]
    with train.MonitoredSession(hooks=hooks) as session:
        with pytest.raises(RuntimeError):
            session.run(x, {x: 1})
        assert session.run(x) == 3 and session.should_stop()
        with pytest.raises(RuntimeError):
            session.run(x)

    assert calls == [True, (True, {"double": 6}), "end"] and final.final_ops_values == 10
    assert session.should_stop()


def test_the_end_of_input_ends_the_session(tf, v1, train):
    element = v1.data.make_one_shot_iterator(v1.data.Dataset.range(3)).get_next()
    queue = tf.queue.FIFOQueue(2, tf.int64)
    train.add_queue_runner(train.QueueRunner(queue, [queue.enqueue(element)]))
    item = queue.dequeue()
    assert run_to_the_end(train.SingularMonitoredSession(), item) == [0, 1, 2]


def test_the_scaffold_initializes(tf, v1, train):
    start = v1.placeholder(tf.float32, [])
    v = v1.Variable(start)
    local = v1.Variable(v + 1, collections=[v1.GraphKeys.LOCAL_VARIABLES])
    double = v.assign(2 * v)

    first = train.Scaffold(
        init_feed_dict={start: 2}, init_fn=lambda _, session: session.run(double)
    )
    with train.SingularMonitoredSession(
        scaffold=train.Scaffold(copy_from_scaffold=first)
    ) as session:
        assert session.raw_session().run([v, local]) == [4, 5]


def test_a_variable_that_stays_uninitialized_is_named(v1, train):
    v1.Variable(1, name="forgotten")
    with pytest.raises(RuntimeError, match="forgotten"):
        train.MonitoredTrainingSession(scaffold=train.Scaffold(init_op=v1.no_op()))


def test_a_listener_can_stop_the_training(train, step, tmp_path):
    class Listener(train.CheckpointSaverListener):
        def after_save(self, session, global_step_value):
            return global_step_value == 4

    hook = train.CheckpointSaverHook(str(tmp_path), save_steps=2, listeners=[Listener()])
    assert run_to_the_end(train.MonitoredSession(hooks=[hook]), step) == [1, 2, 3, 4]


def test_nan_ends_the_training(tf, train):
    loss = tf.constant(np.nan)
    assert (
        len(run_to_the_end(train.MonitoredSession(hooks=[train.NanTensorHook(loss, False)]), loss))
        == 1
    )
    with pytest.raises(train.NanLossDuringTrainingError):
        run_to_the_end(train.MonitoredSession(hooks=[train.NanTensorHook(loss)]), loss)


def test_tensors_are_logged(tf, train, step, caplog):
    hooks = [
        train.LoggingTensorHook({"step": step + 0}, every_n_iter=2),
        train.LoggingTensorHook(
            [tf.constant(8, name="c").name], at_end=True, formatter=lambda v: f"last {v['c:0']}"
        ),
        train.StopAtStepHook(last_step=4),
    ]
    with caplog.at_level(logging.INFO, tf.get_logger().name):
        run_to_the_end(train.MonitoredSession(hooks=hooks), step)

    lines = [line.split(" (")[0] for line in caplog.messages if line.startswith(("step", "last"))]
    assert lines == ["step = 1", "step = 3", "last 8"]


def test_timer(train):
    timer = train.SecondOrStepTimer(every_secs=1000)
    assert timer.should_trigger_for_step(1) and timer.update_last_triggered_step(1) == (None, None)
    assert not timer.should_trigger_for_step(2) and timer.update_last_triggered_step(5)[1] == 4


@pytest.mark.parametrize(
    "make",
    [
        lambda train: train.StopAtStepHook(),
        lambda train: train.SecondOrStepTimer(1, 1),
        lambda train: train.SummarySaverHook(1),
        lambda train: train.LoggingTensorHook([], 0),
        lambda train: train.CheckpointSaverHook("x", 1, saver=1, scaffold=1),
        lambda train: train.MonitoredSession(hooks=[train.StopAtStepHook(1)]),
    ],
)
def test_bad_hooks_are_refused(train, make):
    with pytest.raises((ValueError, RuntimeError)):
        make(train)
