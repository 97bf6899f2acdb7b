"""`saved_model.load`: what its objects do besides giving TensorFlow's answers."""

import copy
import gc
import random
import shutil
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from model_programs import KERNEL, ROWS, recorded

import highlevel as hl
import highlevel.compat.v1 as v1
from rawops import errors
from rawops._runtime import messages
from rawops._runtime.models import Model


@pytest.fixture
def load(tmp_path):
    """Loads a recorded model, after `edit` has changed its MetaGraphDef."""

    def load(name, edit=None, **options):
        file = Path(recorded(name, tmp_path)[0], "saved_model.pb")
        if edit:
            model = messages.SavedModel.FromString(file.read_bytes())
            edit(model.meta_graphs[0])
            file.write_bytes(model.SerializeToString())
        return hl.saved_model.load(file, **options)

    return load


def saved_again(root, folder, signatures=None):
    hl.saved_model.save(root, folder, signatures)
    return hl.saved_model.load(folder)


def traces(meta_graph, word):
    return [v for k, v in meta_graph.object_graph_def.concrete_functions.items() if word in k]


def test_a_signature_outlives_its_model_and_nothing_else_does(load):
    gc.disable()
    try:
        root = load("Signatures")
        serve, kernel = root.signatures["serving_default"], weakref.ref(root.kernel)
        del root
        assert serve(rows=ROWS)["calls"] == 1
        del serve
        assert kernel() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("name", ["Signatures", "ServedWithResources"])
def test_a_variable_outlives_its_model(load, name):
    root = load(name)
    kernel = root.kernel if name == "Signatures" else root.variables[0]
    before = kernel.numpy()
    del root
    gc.collect()
    np.testing.assert_array_equal(kernel.assign_add(before).numpy(), 2 * before)


def test_two_loads_share_nothing(load):
    first, second = load("Signatures"), load("Signatures")
    first.kernel.assign(0 * KERNEL)
    np.testing.assert_array_equal(second.kernel.numpy(), KERNEL)


def test_threads_lose_no_update_from_the_first_call_on(load):
    root, rows = load("Signatures"), hl.constant(ROWS)
    serve = root.signatures["serving_default"]
    threads = [threading.Thread(target=lambda: [serve(rows) for _ in range(50)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert root.calls.numpy() == 200


def test_an_optimizer_fine_tunes_the_variables_that_a_tape_finds(load, tmp_path):
    model, ids = load("Keras"), np.int32([[1, 2, 3, 0, 0], [4, 5, 6, 7, 0]])
    optimizer = hl.optimizers.Adam(0.1)

    @hl.function
    def step():
        with hl.GradientTape() as tape:
            loss = -hl.reduce_sum(hl.math.log(model.serve(ids)) * np.eye(2, dtype=np.float32))
        variables = tape.watched_variables()
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    losses = [step() for _ in range(10)]
    assert losses[-1] < losses[0] / 2

    again = saved_again(model, tmp_path / "again", model.signatures)
    np.testing.assert_array_equal(again.serve(ids), model.serve(ids))
    assert sorted(again.signatures) == sorted(model.signatures)


def test_a_loaded_model_is_part_of_a_new_one(load, tmp_path):
    root = hl.Module()
    root.base, root.old = load("Tables"), load("ServedWithResources")
    root.base.count(["one"])

    @hl.function(input_signature=[hl.TensorSpec([None], hl.string)])
    def run(keys):
        return root.base.count(keys), root.old.signatures["serving_default"](x=ROWS)["y"]

    root.run = run
    again = saved_again(root, tmp_path / "again")
    (ids, counts, text), y = again.run(["one"])
    assert (ids.numpy(), counts.numpy(), text.numpy()) == (1, 12, b"zero\none\ntwo\n")
    np.testing.assert_array_equal(y, run(["two"])[1])


def test_an_old_model_is_saved_again_with_its_tables(load, tmp_path):
    model = load("ServedWithTables")
    found = saved_again(model, tmp_path / "again", model.signatures).signatures["find"](
        ["one", "x"]
    )
    assert (found["ids"].numpy().tolist(), found["values"].numpy().tolist()) == ([1, -1], [2.5, 0])


def test_arrays_are_cast_and_checked_on_every_call(load):
    subtract = load("Signatures").signatures["subtract"]
    for dtype in (np.float32, np.float32, np.float64, np.int32):
        assert subtract(a=np.array(1, dtype), z=np.array(3, dtype))["output_0"] == 2
    with pytest.raises(TypeError, match="z must be"):
        subtract(a=np.array(1, np.float32), z=np.ones(2, np.float32))


def test_a_checkpoint_holds_a_loaded_models_tables(load, tmp_path):
    first, second = load("Tables"), load("Tables")
    first.count(["one", "new"])
    path = hl.train.Checkpoint(model=first).write(tmp_path / "state")
    hl.train.Checkpoint(model=second).read(path).assert_consumed()
    assert second.count(["one", "new"])[1].numpy().tolist() == [12, 2]


def test_slots_come_back_and_are_saved_again(tmp_path):
    root = hl.Module()
    root.weight, root.optimizer = hl.Variable(1.0), v1.train.MomentumOptimizer(0.1, 0.9)
    root.optimizer.apply_gradients([(hl.constant(3.0), root.weight)])

    for folder in ("first", "second"):
        root = saved_again(root, tmp_path / folder)
        assert root.optimizer.get_slot_names() == ["momentum"]
        assert root.optimizer.get_slot(root.weight, "momentum").numpy() == 3

    path = hl.train.Checkpoint(root).write(tmp_path / "state")
    root.optimizer.get_slot(root.weight, "momentum").assign(0.0)
    hl.train.Checkpoint(root).read(path)
    assert root.optimizer.get_slot(root.weight, "momentum").numpy() == 3


def test_a_models_folder_is_a_checkpoint(tmp_path):
    folder, root = recorded("Signatures", tmp_path)[0], hl.Module()
    root.kernel = hl.Variable(0 * KERNEL)
    hl.train.Checkpoint(root).restore(folder).assert_existing_objects_matched()
    np.testing.assert_array_equal(root.kernel.numpy(), KERNEL)

    key = "kernel/.ATTRIBUTES/VARIABLE_VALUE"
    assert (key, [3, 2]) in hl.train.list_variables(folder)
    np.testing.assert_array_equal(hl.load(folder)[key], KERNEL)


def test_a_session_can_call_a_loaded_function(load, session):
    y = load("Arguments").fixed(hl.placeholder(hl.float32, [2], name="x"))
    assert session.run(y, {"x:0": [1, 2]}).tolist() == [2, 3]


def test_many_shapes_need_no_tracing(load):
    model = load("Arguments")
    for count in range(10):
        assert model(hl.ones([count, 3])).shape == [count, 3]
    assert model.__call__.experimental_get_tracing_count() == 0


def test_a_function_describes_itself(load):
    serve = load("Signatures").signatures["serving_default"]
    assert serve.output_dtypes == {"calls": hl.int32, "scores": hl.float32}
    assert serve.output_shapes["scores"].as_list() == [None, 2]
    assert "(rows=<float32 of shape (None, 3)>) -> {" in repr(serve)
    assert serve.graph.as_graph_def().node[0].op == "Placeholder"


def test_a_refusal_lists_the_traces(load):
    model = load("Arguments")
    with pytest.raises(
        ValueError, match=r"(?s)It has 4:.*x must be <float32 of shape \(None, 3\)>"
    ):
        model(hl.ones([2, 2]))
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(model)

    serve = load("Signatures").signatures["serving_default"]
    serve(rows=hl.ones([1, 3]))
    with pytest.raises(errors.InvalidArgumentError, match="rows must be .* but it is <int32"):
        serve(rows=hl.ones([1, 3], hl.int32))


def test_constants_and_defaults_come_back(tmp_path):
    root, constants = hl.Module(), ["word", 1.5, -3, hl.int8, None]
    two, one = np.float32(2), hl.constant(1.0)
    root.f = hl.function(lambda x, others=(), scale=two, shift=one: x * scale + shift)
    root.f(hl.constant(1.0), constants)

    again = saved_again(root, tmp_path)
    assert again.f(3.0, constants) == 7 and again.f(3.0, constants, shift=0.0) == 6
    with pytest.raises(ValueError, match=r"others\[2\] must be -3, but it is 3"):
        again.f(3.0, ["word", 1.5, 3, hl.int8, None])


def test_an_old_file_leaves_out_arguments_that_kept_their_defaults(load):
    def edit(meta_graph):
        for trace in traces(meta_graph, "fixed"):
            del trace.canonicalized_input_signature.tuple_value.values[0].tuple_value.values[1:]

    fixed = load("Arguments", edit).fixed
    assert fixed([1.0]) == fixed([1.0], 1.0) == 2
    with pytest.raises(TypeError, match="offset must be 1.0"):
        fixed([1.0], 5.0)


@pytest.mark.parametrize("part", ["canonicalized_input_signature", "output_signature"])
def test_a_kind_of_tensor_that_we_lack_fails_only_its_function(load, part):
    def edit(meta_graph):
        for trace in traces(meta_graph, "doubled"):
            value = getattr(trace, part)
            while value.HasField("tuple_value"):
                value = value.tuple_value.values[0]
            value.type_spec_value.MergeFrom(
                {"type_spec_class": 3, "type_spec_class_name": "Ragged"}
            )

    model = load("Arguments", edit)
    assert model.fixed([1.0]) == 2
    with pytest.raises((errors.UnimplementedError, ValueError), match="Ragged, which rawops lacks"):
        model.doubled(hl.SparseTensor([[0, 1]], [1.0], [2, 3]))


def test_a_custom_gradient_that_lost_a_tensor_is_refused_and_never_replaced(load):
    def edit(meta_graph):
        for node in meta_graph.object_graph_def.nodes:
            if node.HasField("captured_tensor"):
                node.captured_tensor.name = "lost:0"

    root = load("CustomGradient", edit)
    with hl.GradientTape() as tape:
        y = root.run(ROWS)
    np.testing.assert_array_equal(y, load("CustomGradient").run(ROWS))
    with pytest.raises((LookupError, errors.OpError), match="custom gradient uses a tensor"):
        tape.gradient(y, root.weight)


def long_list(objects):
    (listed,) = (n for n in objects.nodes[0].children if n.local_name == "listed")
    objects.nodes[listed.node_id].children[0].local_name = "9" * 30


def deep_default(objects):
    function = next(node.function for node in objects.nodes if node.HasField("function"))
    for _ in range(200):
        spec = function.function_spec
        spec.input_signature = {"list_value": {"values": [spec.input_signature]}}


@pytest.mark.parametrize(
    "name, edit, words",
    [
        ("Attributes", long_list, "lists lack more than 10,000,000"),
        ("Attributes", lambda o: o.nodes[0].children.add(node_id=999), "999"),
        ("Arguments", deep_default, "more than 100 deep"),
        ("Arguments", lambda o: o.ClearField("concrete_functions"), "does not describe"),
    ],
)
def test_a_damaged_object_graph_is_refused(load, name, edit, words):
    with pytest.raises(errors.OpError, match=words):
        load(name, lambda meta_graph: edit(meta_graph.object_graph_def))


def integers_in(message):
    """Each number in a message, as its holder and its name or place there."""
    for field, value in message.ListFields():
        if field.holds_messages:
            for item in value.values() if field.key else value if field.repeated else [value]:
                yield from integers_in(item)
        elif field.kind == "int32":
            yield (value, 0) if field.repeated else (message, field.name)


def test_wrong_numbers_in_the_object_graph_give_answers_or_clear_errors(load):
    rng, refused = random.Random(0), 0

    def edit(meta_graph):
        holder, place = rng.choice(list(integers_in(meta_graph.object_graph_def)))
        number = rng.choice([-1, 0, 1, 2, 3, 5, 8, 20, 1000])
        holder.__setitem__(place, number) if place == 0 else setattr(holder, place, number)

    for _ in range(30):
        try:
            root = load("Signatures", edit)
            signatures = getattr(root, "signatures", None)
            serve = signatures.get("serving_default") if hasattr(signatures, "get") else None
            if callable(serve):
                serve(rows=ROWS)
        except (errors.OpError, TypeError, ValueError):
            refused += 1
    assert 0 < refused < 30


def test_an_old_method_does_not_say_that_it_is_one(load):
    def edit(meta_graph):
        for node in meta_graph.object_graph_def.nodes:
            if node.HasField("function"):
                spec = node.function.function_spec
                names = spec.fullargspec.named_tuple_value.values[0].value.list_value.values
                names[: spec.is_method] = [{"string_value": "self"}]
                spec.is_method = False

    assert load("Arguments", edit).fixed(x=[1.0]) == 2


def test_wrong_paths_and_tags_have_tensorflows_errors(load, tmp_path):
    assert not hl.saved_model.contains_saved_model(tmp_path)
    with pytest.raises(OSError):
        hl.saved_model.load(tmp_path)
    with pytest.raises(ValueError, match="serve"):
        load("Served", tags=["gpu"])

    (tmp_path / "saved_model.pb").write_bytes(b"\x12\x7fcut")
    assert hl.saved_model.contains_saved_model(tmp_path)
    with pytest.raises(OSError, match="saved_model.pb"):
        hl.saved_model.load(tmp_path)


def test_a_fingerprint_is_no_model(tmp_path):
    (tmp_path / "fingerprint.pb").write_bytes(b"\x08\x05\x10\x07")
    with pytest.raises(OSError, match="not a SavedModel"):
        hl.saved_model.load(tmp_path / "fingerprint.pb")


def test_options_are_without_effect_or_refused(load):
    options = hl.saved_model.LoadOptions(experimental_io_device="/job:localhost")
    assert load("Served", options=options).signatures
    with pytest.raises(NotImplementedError, match="experimental_skip_checkpoint"):
        hl.saved_model.LoadOptions(experimental_skip_checkpoint=True)
    with pytest.raises(TypeError, match="must be LoadOptions"):
        load("Served", options={})


@pytest.mark.parametrize(
    "old, new, step",
    [
        ("Served", "Attributes", "start"),
        ("Attributes", "Served", "start"),
        ("CustomGradient", "Attributes", "start"),
        ("CustomGradient", "Attributes", "__init__"),  # Such a model is opened again, rewritten.
    ],
)
def test_a_load_that_a_save_overtakes_gives_the_new_model(old, new, step, tmp_path, monkeypatch):
    folder, source = recorded(old, tmp_path)[0], recorded(new, tmp_path)[0]
    expected, waiting = vars(hl.saved_model.load(source)).keys(), [source]
    usual = getattr(Model, step)

    def overtaken(model, *args, **kwargs):
        if waiting and (step == "start" or kwargs):
            shutil.rmtree(folder)
            shutil.copytree(waiting.pop(), folder)
        usual(model, *args, **kwargs)

    monkeypatch.setattr(Model, step, overtaken)
    assert vars(hl.saved_model.load(folder)).keys() == expected


def test_a_tape_trains_a_reference_variable(load):
    model = load("Served")
    with hl.GradientTape() as tape:
        y = model.signatures["serving_default"](ROWS)["y"]
    gradient = tape.gradient(y, model.variables[0])
    np.testing.assert_allclose(gradient, ROWS.T @ np.ones([4, 2]), atol=1e-6)


def test_a_sparse_tensor_is_passed_whole_or_in_parts(load):
    total = load("Served").signatures["sparse"]
    sparse = hl.SparseTensor([[0], [2]], [1.0, 2.0], [3])
    parts = {f"s/{name}": getattr(sparse, name) for name in ("indices", "values", "dense_shape")}
    assert total(s=sparse)["sum"] == total(**parts)["sum"] == 3


def test_a_model_can_be_loaded_while_a_function_is_traced(load):
    held = []

    @hl.function(autograph=False)
    def run(x):
        held.extend([] if held else [load("Signatures"), load("Served")])
        return [model.signatures["serving_default"](x) for model in held]

    assert [run(hl.constant(ROWS))[0]["calls"] for _ in range(2)] == [1, 2]
