"""One of each thing that can be pickled. As a program, it writes them to the file that it is given.

Each is a pickle of its own, in a dictionary, so that one which fails hides no other.
"""

import importlib
import pickle
import pkgutil
import sys
import tempfile

import numpy as np

import highlevel as hl
import highlevel.compat.v1 as v1
import highlevel.compat.v2 as v2
import rawops


def caught(action):
    try:
        action()
    except Exception as error:
        return error


def trained(optimizer):
    variable = hl.Variable([1.0, 2.0], name="weight")
    optimizer.apply_gradients([(hl.constant([0.5, -1.0]), variable)])
    return variable, optimizer


def averaged(average):
    variable = hl.Variable(1.0, name="averaged")
    average.apply([variable])
    variable.assign(3.0)
    average.apply([variable])
    return variable, average


def layer():
    module = hl.Module("layer")
    module.kernel, module.parts = hl.Variable([[1.0]]), {"bias": [v2.Variable([2.0])]}
    module.activation = hl.nn.relu
    return module


def files(folder):
    checkpoint = hl.train.Checkpoint(early=hl.Variable(1.0), late=hl.Variable(2.0))
    manager = hl.train.CheckpointManager(checkpoint, folder, max_to_keep=2)
    waiting = hl.train.Checkpoint(early=hl.Variable(0.0))
    waiting.restore(manager.save()).expect_partial()
    return {
        "checkpoint": checkpoint,
        "checkpoint that waits": waiting,
        "manager": manager,
        "checkpoint state": hl.train.get_checkpoint_state(folder),
        "saver": hl.train.Saver({"early": checkpoint.early}),
    }


def graphs():
    with hl.Graph().as_default() as graph, hl.Session() as session:
        slices = hl.IndexedSlices(hl.constant([1.0], name="one"), hl.constant([0]))
        graph_def = graph.as_graph_def()
        return {"graph def": graph_def, "node": graph_def.node[0], "fetched": session.run(slices)}


def things():
    with hl.profile() as profile:
        hl.abs(hl.constant(1.0))
    schedules = hl.optimizers.schedules
    initializers = "zeros ones constant random_uniform random_normal truncated_normal"

    found = {
        "tensor": hl.constant([[1, 2], [3, 4]], hl.int16),
        "bfloat16": hl.constant([0.5], hl.bfloat16),
        "slice": hl.Variable([1.0, 2.0, 3.0])[1:],
        "variable": hl.Variable([[1.0, 2.0]], shape=[None, 2], constraint=hl.abs, name="open"),
        "empty variable": hl.Variable(dtype=hl.int64, trainable=False),
        "v1 variable": v1.Variable(3, name="old"),
        "v2 variable": v2.Variable(4.0, name="new"),
        "reference": hl.Variable(5.0).ref(),
        "dtype": hl.uint8,
        "shape": hl.TensorShape([None, 3]),
        "dimension": hl.TensorShape([7]).dims[0],
        "spec": hl.TensorSpec([None], hl.int32, "ids"),
        "indexed slices": hl.IndexedSlices(hl.constant([1.0]), hl.constant([2])),
        "proto": hl.make_tensor_proto(np.arange(3.0)),
        "module": layer(),
        "SGD": trained(hl.optimizers.SGD(0.1, momentum=0.9)),
        "Adagrad": trained(hl.optimizers.Adagrad(schedules.ExponentialDecay(0.1, 1, 0.5))),
        "RMSprop": trained(hl.optimizers.RMSprop(momentum=0.5, centered=True)),
        "Adam": trained(hl.optimizers.Adam(schedules.PiecewiseConstantDecay([1], [0.1, 0.2]))),
        "v1 GradientDescent": trained(v1.train.GradientDescentOptimizer(0.1)),
        "v1 Momentum": trained(v1.train.MomentumOptimizer(0.1, 0.9)),
        "v1 Adagrad": trained(v1.train.AdagradOptimizer(0.1)),
        "v1 RMSProp": trained(v1.train.RMSPropOptimizer(0.1)),
        "v1 Adam": trained(v1.train.AdamOptimizer(0.1)),
        "average": averaged(hl.train.ExponentialMovingAverage(0.5)),
        "v1 average": averaged(v1.train.ExponentialMovingAverage(0.5)),
        "initializers": [getattr(hl, f"{name}_initializer")() for name in initializers.split()],
        "v1 initializers": [getattr(v1, f"{name}_initializer")() for name in initializers.split()],
        "glorot": [hl.glorot_uniform_initializer(1), v1.glorot_uniform_initializer(1)],
        "op error": caught(lambda: hl.Variable(dtype=hl.int32).numpy()),
        "read-only error": caught(lambda: hl.constant(1).assign(2)),
        "config": hl.ConfigProto(intra_op_parallelism_threads=3),
        "device": hl.config.list_physical_devices()[0],
        "enums": [hl.UnconnectedGradients.ZERO, v1.AUTO_REUSE],
        "profile": profile,
        "totals": profile.ops,
        "name scope": hl.name_scope("part"),
        "variable scope": v1.VariableScope(False, "part"),
        "template": v1.make_template("template", hl.abs),
        "function": hl.function(hl.abs),
        "tape": hl.GradientTape(),
        "picture": hl.Graph().to_dot(),
        "tensor array": hl.TensorArray(hl.float32, 1),
        "v2 tensor array": v2.TensorArray(hl.float32, 1),
        "section": hl.CriticalSection(),
        "tensor class": type(hl.constant(1)),
    }
    with tempfile.TemporaryDirectory() as folder:
        return found | graphs() | files(folder)


def functions_and_classes():
    """Each public one, by its path. A model may keep any, as it does its activation."""
    modules = [hl, rawops]
    for package in (hl, rawops):
        for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            if "._" not in found.name and not found.name.endswith(("raw_ops", "pickled")):
                modules.append(importlib.import_module(found.name))

    return {
        f"{module.__name__}:{name}": getattr(module, name)
        for module in modules
        for name in dir(module)
        if not name.startswith("_") and callable(getattr(module, name))
    }


def pickles(values):
    """Those that can be pickled."""
    return {
        name: pickle.dumps(value, 4)
        for name, value in values.items()
        if caught(lambda value=value: pickle.dumps(value, 4)) is None
    }


if __name__ == "__main__":
    with open(sys.argv[1], "wb") as file:
        pickle.dump((pickles(things()), pickles(functions_and_classes())), file, 4)
