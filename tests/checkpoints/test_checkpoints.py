"""`Module`, `Checkpoint`, `CheckpointManager` and `Saver`."""

import contextlib
import copy
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import highlevel as hl
from highlevel import errors
from highlevel.compat import v1, v2
from highlevel.train import Checkpoint, CheckpointManager


def module(**attributes):
    result = hl.Module()
    for name, value in attributes.items():
        setattr(result, name, value)
    return result


def test_a_module_finds_each_variable_once_and_in_order():
    v = [hl.Variable(i, trainable=i > 0) for i in range(5)]
    inner = module(w=v[4], again=v[0])
    outer = module(z=v[3], inner=inner, a=[v[0], {"y": v[2], "x": (v[1],)}], text="text")
    inner.parent = outer

    assert [int(each) for each in outer.variables] == [0, 1, 2, 3, 4]
    assert (len(outer.trainable_variables), len(outer.non_trainable_variables)) == (4, 1)
    assert outer.submodules == (inner,)


def test_a_module_names_its_variables():
    class MyMLPLayer(hl.Module):
        @hl.Module.with_name_scope
        def build(self):
            return v2.Variable(0, name="w")

    with hl.name_scope("outer"):
        layer = MyMLPLayer()
    assert (layer.name, layer.build().name) == ("my_mlp_layer", "outer/my_mlp_layer/w:0")
    with pytest.raises(ValueError, match="identifier"):
        hl.Module("a b")


def test_variables_that_come_later_are_restored(tmp_path):
    old = module(w=hl.Variable(1), layers=[module(b=hl.Variable(2))], by={"k": [hl.Variable(3)]})
    path = Checkpoint(model=old).save(tmp_path / "c")

    checkpoint = Checkpoint()
    status = checkpoint.restore(path).assert_existing_objects_matched()
    with pytest.raises(AssertionError, match="nothing"):
        status.assert_nontrivial_match()

    new = checkpoint.model = module(layers=[], by={})
    new.w = hl.Variable(0)
    new.layers.append(module())
    new.layers[0].b = hl.Variable(0)
    with pytest.raises(AssertionError, match="model/by/k/0"):
        status.assert_consumed()

    twin = copy.deepcopy(new)
    twin.by["k"] = [hl.Variable(0)]
    new.by["k"] = []
    new.by["k"].append(hl.Variable(0))
    status.assert_consumed()
    assert [int(v) for v in (*new.variables, twin.by["k"][0])] == [3, 1, 2, 0]

    new.w = hl.Variable(7)
    assert int(new.w) == 7
    with pytest.raises(AssertionError, match="model/w"):
        status.assert_existing_objects_matched()


def test_a_failed_restore_changes_nothing(tmp_path):
    path = Checkpoint(a=hl.Variable(1), b=hl.Variable([2])).save(tmp_path / "c")
    checkpoint = Checkpoint(a=hl.Variable(0), b=hl.Variable([0, 0]))
    with pytest.raises(ValueError, match="incompatible"):
        checkpoint.restore(path)
    assert (int(checkpoint.a), int(checkpoint.save_counter)) == (0, 0)


def test_a_root_and_a_file_without_objects(tmp_path):
    model = module(w=v2.Variable(1, name="weight"))
    by_path = Checkpoint(model).save(tmp_path / "c")
    by_name = v1.train.Saver(model.variables).save(None, tmp_path / "s")
    assert hl.train.load_variable(by_path, "w/.ATTRIBUTES/VARIABLE_VALUE") == 1

    for path in (by_path, by_name):
        model.w.assign(0)
        Checkpoint(model).restore(path).assert_consumed()
        assert int(model.w) == 1


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(ValueError, match="step must be"):
        Checkpoint(step=3)

    checkpoint = Checkpoint(table={1: hl.Variable(0)})
    with pytest.raises(ValueError, match="strings"):
        checkpoint.save(tmp_path / "c")
    assert int(checkpoint.save_counter) == 0 and os.listdir(tmp_path) == []


@pytest.mark.parametrize("kind", [hl.optimizers.Adam, v1.train.AdamOptimizer])
def test_training_resumes_with_a_new_optimizer(kind, tmp_path):
    def train(checkpoint):
        for gradient in (1.0, -3.0):
            checkpoint.optimizer.apply_gradients([(hl.constant([gradient]), checkpoint.w)])
        return checkpoint.w.numpy().tolist()

    old, new = (Checkpoint(w=hl.Variable([1.0]), optimizer=kind(0.1)) for _ in range(2))
    train(old)
    status = new.restore(old.save(tmp_path / "c"))
    assert train(new) == train(old)
    status.assert_consumed()


def test_a_manager_keeps_the_latest_across_restarts(tmp_path):
    for run in range(2):
        step = hl.Variable(0)
        options = {"step_counter": step, "checkpoint_interval": 2}
        manager = CheckpointManager(Checkpoint(step=step), tmp_path, 2, **options)
        assert (manager.restore_or_initialize() is None) == (run == 0)
        for _ in range(3):
            step.assign_add(1)
            manager.save()

    assert manager.checkpoints == [str(tmp_path / "ckpt-2"), str(tmp_path / "ckpt-3")]
    assert len(os.listdir(tmp_path)) == 5
    assert hl.train.load_variable(tmp_path, "step/.ATTRIBUTES/VARIABLE_VALUE") == 5


def test_a_manager_spares_a_checkpoint_now_and_then(tmp_path):
    manager = CheckpointManager(Checkpoint(v=hl.Variable(0)), tmp_path, 1, 1e-12)
    first, second = manager.save(), manager.save(7)
    assert manager.checkpoints == [second] and v1.train.checkpoint_exists(first)


def test_sessions_save_and_restore_without_new_nodes(tmp_path):
    with hl.Graph().as_default() as graph:
        a, b = v1.Variable([1.0], name="a"), v1.Variable(2, name="b")
        saver, checkpoint = v1.train.Saver(max_to_keep=1), Checkpoint(a=a, b=b)
        with hl.Session() as session:
            session.run([a.initializer, b.initializer])
            by_path = checkpoint.save(tmp_path / "objects" / "c")
            nodes = len(graph.get_operations())
            saver.save(session, tmp_path / "s")
            by_name = saver.save(session, tmp_path / "s", global_step=b)

        assert saver.last_checkpoints == [by_name] == [str(tmp_path / "s-2")]
        for restore in (
            lambda session: saver.restore(session, by_name),
            lambda session: checkpoint.restore(by_path).assert_consumed().run_restore_ops(),
        ):
            with hl.Session() as session:
                restore(session)
                assert session.run([a, b]) == [[1.0], 2]
        assert len(graph.get_operations()) == nodes

        with hl.Session() as session:
            checkpoint.restore(None).initialize_or_restore()
            assert session.run(b) == 2
            with pytest.raises(errors.InvalidArgumentError, match="'b'"):
                v1.train.Saver({"b": a}).restore(session, by_name)
            with pytest.raises(ValueError, match="not a valid checkpoint"):
                saver.restore(session, tmp_path / "s")


def test_a_file_without_an_object_graph_is_matched_by_paths(tmp_path):
    saved = module(layers=[hl.Variable(7)])
    converted = hl.load(Checkpoint(saved).write(tmp_path / "bundle"))

    for contents in (saved, converted):
        hl.save(tmp_path / "flat", contents)
        fresh = module(layers=[hl.Variable(0)])
        Checkpoint(fresh).restore(tmp_path / "flat").assert_consumed()
        assert fresh.layers[0].value == 7

        with pytest.raises(errors.NotFoundError, match="no tensor in it has the path or the name"):
            Checkpoint(other=fresh).restore(tmp_path / "flat")


@pytest.mark.parametrize("beside", [3, [0.5], hl.constant(1)])
def test_a_save_drops_no_value_that_lies_beside_a_variable(tmp_path, beside):
    with pytest.raises(TypeError, match="'state.step.*needs a name of its own"):
        hl.save(tmp_path / "file", {"state": {"w": hl.Variable(1), "step": beside}})


def test_a_saver_does_not_restore_inside_a_function(tmp_path):
    saver = v1.train.Saver([hl.Variable(1.0)])
    prefix = saver.save(None, tmp_path / "model")
    with pytest.raises(RuntimeError, match="only once"):
        hl.function(lambda: saver.restore(None, prefix))()


def test_threads_that_share_a_manager_leave_only_the_latest(tmp_path):
    manager = CheckpointManager(Checkpoint(v=hl.Variable(1.0)), tmp_path, 2)
    with ThreadPoolExecutor(3) as pool:
        prefixes = set(pool.map(lambda _: manager.save(), range(30)))

    assert len(prefixes) == 30 and len(os.listdir(tmp_path)) == 5
    assert manager.checkpoints == [str(tmp_path / "ckpt-29"), str(tmp_path / "ckpt-30")]


def test_a_manager_leaves_alone_a_save_that_is_under_way(tmp_path, run_python):
    class Slow(Checkpoint):
        def write(self, *arguments, **options):
            super().write(*arguments, **options)
            code = "hl.train.CheckpointManager(hl.train.Checkpoint(), '.', 1).save(2)"
            run_python("-c", f"import highlevel as hl; {code}")

    prefix = CheckpointManager(Slow(v=hl.Variable(5)), tmp_path, 1).save(1)
    assert hl.train.load_variable(prefix, "v/.ATTRIBUTES/VARIABLE_VALUE") == 5


def test_damage_to_a_value_that_comes_later_stops_the_restore(tmp_path):
    path = Checkpoint(a=hl.Variable(1), b=hl.Variable(0x01020304)).write(tmp_path / "c")
    data = Path(path + ".data-00000-of-00001")
    data.write_bytes(data.read_bytes().replace(b"\4\3\2\1", b"\4\3\2\0"))

    checkpoint = Checkpoint(a=hl.Variable(0))
    with pytest.raises(errors.DataLossError, match="'b/.*checksum.*into="):
        checkpoint.restore(path)
    assert int(checkpoint.a) == 0


def test_a_late_restore_that_failed_fails_until_it_succeeds(tmp_path):
    old, new = (Checkpoint(w=hl.Variable([1.0]), optimizer=hl.optimizers.Adam()) for _ in range(2))
    old.optimizer.apply([hl.constant([7.0])], [old.w])
    path = old.write(tmp_path / "c")
    new.read(path)

    data = Path(path + ".data-00000-of-00001")
    sound = data.read_bytes()
    data.write_bytes(bytes(len(sound)))
    for _ in range(2):
        with pytest.raises(errors.DataLossError):
            new.optimizer.apply([hl.constant([1.0])], [new.w])

    data.write_bytes(sound)
    for each in (old, new):
        each.optimizer.apply([hl.constant([1.0])], [each.w])
    assert new.w.numpy() == old.w.numpy()


@pytest.mark.parametrize(
    "put",
    [
        lambda m, v: m.items.extend([None, v]),
        lambda m, v: (m.items.append(None), m.items.insert(1, v)),
        lambda m, v: (m.items.extend([None, None]), m.items.__setitem__(-1, v)),
        lambda m, v: m.items.__setitem__(slice(None), [None, v]),
        lambda m, v: setattr(m, "items", [None, v]),
        lambda m, v: (setattr(m, "items", [None]), m.items.append(v)),
        lambda m, v: m.by.update(k=v),
        lambda m, v: m.by.update(iter([("k", v)])),
        lambda m, v: m.by.setdefault("k", v),
        lambda m, v: (m.pair[0].append(v), setattr(m, "other", 1)),
    ],
)
def test_every_way_into_a_container_restores(tmp_path, put):
    v = hl.Variable(5)
    path = Checkpoint(module(items=[None, v], by={"k": v}, pair=([v],))).write(tmp_path / "c")

    new, late = module(items=[], by={}, pair=([],)), hl.Variable(0)
    Checkpoint(new).read(path)
    put(new, late)
    assert int(late) == 5


def grow_module(size, restore):
    model = module(items=[], by={})
    restore(Checkpoint(model))
    for i in range(size):
        model.items.append(module(w=hl.Variable(1.0)))
        model.by[f"k{i}"] = hl.Variable(1.0)
        setattr(model, f"a{i}", hl.Variable(1.0))
    return Checkpoint(model)


def take_first_step(kind):
    def run(size, restore):
        checkpoint = Checkpoint(model=module(ws=[]), optimizer=kind(0.1))
        restore(checkpoint)
        for _ in range(size):
            checkpoint.model.ws.append(hl.Variable(1.0))
        checkpoint.optimizer.apply_gradients([(hl.ones([]), w) for w in checkpoint.model.ws])
        return checkpoint

    return run


@pytest.mark.parametrize(
    "build",
    [grow_module, take_first_step(hl.optimizers.Adam), take_first_step(v1.train.AdamOptimizer)],
)
@pytest.mark.parametrize("in_graph", [False, True])
def test_restoring_what_is_built_later_takes_linear_work(tmp_path, build, in_graph):
    def calls(size):
        path, count, statuses = tmp_path / str(size), [0], []
        build(size, lambda checkpoint: None).write(path)

        with hl.Graph().as_default() if in_graph else contextlib.nullcontext():
            sys.setprofile(lambda *_: count.__setitem__(0, count[0] + 1))
            try:
                build(size, lambda checkpoint: statuses.append(checkpoint.read(path)))
            finally:
                sys.setprofile(None)
            statuses[0].assert_consumed()
        return count[0]

    assert calls(40) < 4.2 * calls(10)
