"""The table of TensorFlow's names is true of TensorFlow, and of us."""

import functools

import highlevel.compat.v2 as tf
from tools import tensorflow_names


def test_the_list_is_what_tensorflow_has():
    listed, found = tensorflow_names.LIST.read_text(), tensorflow_names.list_of_tensorflow()
    assert listed.splitlines() == found.splitlines(), "run tools/tensorflow_names.py"


def test_a_name_can_be_used_just_if_the_table_says_so():
    wrong = []
    for path, names in tensorflow_names.answers().items():
        owner = functools.reduce(getattr, path.split(".")[1:], tf)
        ours = [
            name for name in names if not f"{path}.{name}".endswith(tensorflow_names.NOT_ENTERED)
        ]
        wrong += [(path, name) for name in ours if hasattr(owner, name) != names[name]]
    assert wrong == []
