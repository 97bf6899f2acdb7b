"""The public names are exactly those of public_names.txt, since each is promised for ever."""

import importlib
import inspect
import pkgutil
from pathlib import Path

import highlevel as hl
import rawops
from rawops import _ops

PACKAGES = ("highlevel", "rawops")


def public_modules():
    for package in (hl, rawops):
        yield package
        for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            if "._" not in found.name and not found.name.endswith(("raw_ops", "pickled")):
                yield importlib.import_module(found.name)


def classes_that_are_only_returned():
    function = hl.function(lambda x: x)
    concrete = function.get_concrete_function(hl.TensorSpec([]))
    template = hl.compat.v1.make_template("template", lambda: None)
    status = hl.train.Checkpoint().restore(None)
    examples = [function, concrete, concrete.graph, concrete.inputs[0], template, status]
    return map(type, [*examples, hl.constant(0), hl.ExecutionContext.current()])


def public_objects():
    """Each public name of a module, and of the classes behind them, with what it stands for."""
    found = {}
    for module in list(public_modules()):
        for name in dir(module):
            value = getattr(module, name)
            is_op = module is rawops and name in _ops.__all__
            if not (name.startswith("_") or is_op or inspect.ismodule(value)):
                found[module.__name__, name] = value

    classes = [*filter(inspect.isclass, found.values()), *classes_that_are_only_returned()]
    for kind in classes:
        ours = [base for base in kind.__mro__ if base.__module__.startswith(PACKAGES)]
        if not issubclass(kind, Exception):
            names = [name for base in ours for name in vars(base) if not name.startswith("_")]
            found |= {(kind.__name__, name): getattr(kind, name) for name in names}
    return found


def listed_names():
    """Reads `owner: name name ...`, where `+other` stands for all the names of another owner."""
    lines = Path(__file__).with_name("public_names.txt").read_text().splitlines()
    owners = {}
    for word in " ".join(line for line in lines if not line.startswith("#")).split():
        if word.endswith(":"):
            words = owners.setdefault(word[:-1], [])
        else:
            words.append(word)

    def names(owner):
        for word in owners[owner]:
            yield from names(word[1:]) if word.startswith("+") else [word]

    return {(owner, name) for owner in owners for name in names(owner)}


def test_the_public_names_are_the_listed_ones():
    found, listed = set(public_objects()), listed_names()
    assert sorted(listed - found) == [], "programs may use these, so they have to stay"
    assert sorted(found - listed) == [], "make these private, or list them to keep them for ever"


def test_every_public_function_has_a_docstring():
    functions = {key: value for key, value in public_objects().items() if callable(value)}
    assert [key for key, value in functions.items() if not inspect.getdoc(value)] == []


def test_no_module_shows_a_foreign_or_private_one():
    for module in public_modules():
        shown = [getattr(module, name) for name in dir(module) if not name.startswith("_")]
        for other in filter(inspect.ismodule, shown):
            assert other.__name__.startswith(PACKAGES) and "._" not in other.__name__, module
