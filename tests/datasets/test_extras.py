"""The optional packages: what they bring, and what happens without them."""

import pytest

WITHOUT = "import sys; sys.modules.update(dict.fromkeys(['tensorboard', 'absl', 'google']))\n"


@pytest.mark.parametrize("name, extra", [("summary", "tensorboard"), ("app", "absl")])
def test_a_missing_package_is_named(run_python, name, extra):
    code = WITHOUT + f"from highlevel.compat.v1 import *; compat.v1.{name}"
    assert f"pip install 'rawops[{extra}]'" in run_python("-c", code, status=1).stderr


def test_monitored_training_needs_none(run_python, tmp_path):
    code = """if True:
        import highlevel.compat.v1 as tf
        tf.disable_eager_execution()
        step = tf.train.create_global_step().assign_add(1)
        with tf.train.MonitoredTrainingSession(checkpoint_dir=".") as session:
            session.run(step)"""
    assert "no event file" in run_python("-c", WITHOUT + code).stderr
    assert (tmp_path / "model.ckpt-1.index").exists()


def test_summaries_never_ask_for_tensorflow(run_python, tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('it was imported')")
    code = """if True:
        import highlevel.compat.v2 as hl
        hl.summary.create_file_writer("logs").set_as_default(step=1)
        assert hl.summary.scalar("a", 1) and hl.summary.histogram("b", [1, 2])
        assert hl.summary.text("c", "x") and hl.summary.image("d", hl.ones([1, 2, 2, 1]))
        hl.summary.experimental.set_step(hl.summary.experimental.get_step() + 1)
        hl.compat.v1.summary.histogram("e", [1])"""
    run_python("-c", code)


PROGRAM = """
import highlevel.compat.v1 as tf
tf.app.flags.DEFINE_integer(flag_name="steps", default_value=1, docstring="How many.")
tf.flags.DEFINE_enum("kind", "a", ["a", "b"], "Which.")
FLAGS = tf.flags.FLAGS
"""


def test_reading_a_flag_parses_the_command_line(run_python):
    code = (
        PROGRAM
        + "print(FLAGS.steps); FLAGS.steps = 5; print(FLAGS['steps'].value, 'kind' in FLAGS)"
    )
    assert run_python("-c", code, "--steps=3", "--other").stdout == "3\n5 True\n"


def test_app_runs_main(run_python, tmp_path):
    main = "def main(argv):\n    print(argv[1:], FLAGS.kind)\n    return FLAGS.steps\ntf.app.run()"
    (tmp_path / "program.py").write_text(PROGRAM + main)

    done = run_python("program.py", "--steps", "4", "x", "--kind=b", "--other", status=4)
    assert done.stdout == "['x', '--other'] b\n"
    assert "How many." in run_python("program.py", "--help", status=1).stdout


@pytest.mark.parametrize(
    "setup", ["", "import logging; logging.basicConfig(format='%(message)s');"]
)
def test_a_message_is_logged_once(run_python, setup):
    code = "import highlevel.compat.v1 as tf; tf.logging.info('no');" + setup
    code += "tf.get_logger().setLevel('INFO');"
    code += "[tf.logging.log_first_n(20, 'yes %d', 1, i) for i in (1, 2)]"
    assert run_python("-c", code).stderr == "yes 1\n"
