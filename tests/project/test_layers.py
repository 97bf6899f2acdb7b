"""Each layer uses only those below it, as docs/internals/architecture.md lays them out."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "native" / "src"

# ---- C ------------------------------------------------------------------------------------------

FOLDERS = [
    "os",
    "core",
    "kernels",
    "state",
    "io",
    "ops",
    "graph",
    "run",
    "plugins",
    "autodiff",
    "graphdef",
]
PLAIN_C = {
    *("assert", "complex", "ctype", "errno", "float", "inttypes", "limits", "math", "stdalign"),
    *("stdarg", "stdatomic", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "tgmath"),
}
FOR_KERNELS = {"cblas", "immintrin", "arm_neon"}


def may_include(folder, line):
    """Whether a file in a folder of `native/src` may have an #include line."""
    bracket, header = re.search(r'([<"])(.*)[>"]', line).groups()
    if bracket == "<":
        allowed = PLAIN_C | FOR_KERNELS if folder == "kernels" else PLAIN_C
        return folder == "os" or header.removesuffix(".h") in allowed

    used, slash, _ = header.partition("/")
    return not slash or used in FOLDERS[: FOLDERS.index(folder) + 1]


def includes(folder):
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".c", ".h", ".inc"):
            for line in re.findall(r'^\s*#\s*include\s*[<"].*', path.read_text(), re.MULTILINE):
                yield str(path.relative_to(ROOT)), line


def test_every_folder_of_c_has_its_place():
    assert sorted(path.name for path in SOURCES.iterdir() if path.is_dir()) == sorted(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_c_includes_nothing_from_above_and_only_os_knows_the_system(folder):
    found = includes(SOURCES / folder)
    assert [(path, line) for path, line in found if not may_include(folder, line)] == []


def test_tensorflows_abi_includes_only_the_public_header():
    folder = ROOT / "native" / "tf_abi"
    own = {path.name for path in folder.iterdir()} | {"rawops.h"}
    quoted = [(path, line.split('"')[1]) for path, line in includes(folder) if '"' in line]
    assert [(path, header) for path, header in quoted if header not in own] == []


# ---- Python -------------------------------------------------------------------------------------

# For each of these modules, with what is inside it: who alone may import it.
IMPORTERS = {
    "cffi": ["rawops._binding"],
    "rawops._native": ["rawops._binding"],
    "rawops._commands": ["rawops._commands", "rawops.__main__"],
    "rawops._runtime": ["rawops._runtime", "highlevel"],
    "highlevel": ["highlevel", "keras_rawops"],
    "highlevel.compat": ["highlevel.compat"],
    "highlevel.distribute": ["highlevel.distribute", "highlevel.__init__"],
    "keras": ["keras_rawops"],
    "keras_rawops": ["keras_rawops"],
    "ray": ["highlevel.distribute"],
    "tensorflow": [],
}


def is_in(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def may_import(user, module):
    is_private = module.startswith("rawops._") and not module.startswith("rawops.__")
    if is_private and not is_in(module, "rawops._runtime") and not is_in(user, "rawops"):
        return False
    if re.match(r"highlevel.*\._(?!for_keras)", module) and not is_in(user, "highlevel"):
        return False
    return all(is_in(user, *users) for name, users in IMPORTERS.items() if is_in(module, name))


def imports(text, package):
    """The full name of all that a module of a package imports, wherever it does so."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))


@pytest.mark.parametrize("package", ["rawops", "highlevel", "bindings/keras/keras_rawops"])
def test_python_imports_nothing_from_above_and_nothing_private_from_below(package):
    against = []
    for path in sorted((ROOT / package).rglob("*.py")):
        parts = path.relative_to((ROOT / package).parent).with_suffix("").parts
        user = ".".join(parts)
        used = imports(path.read_text(), parts[:-1])
        against += [(user, module) for module in used if not may_import(user, module)]
    assert against == []


# ---- The checks themselves ----------------------------------------------------------------------


@pytest.mark.parametrize(
    ("folder", "header"),
    [
        ("graph", '"run/program.h"'),
        ("os", '"core/status.h"'),
        ("core", '"../ops/op.h"'),
        ("io", "<unistd.h>"),
        ("run", "<immintrin.h>"),
    ],
)
def test_a_wrong_include_is_found(folder, header):
    assert not may_include(folder, f"#include {header}")


@pytest.mark.parametrize(
    ("user", "line"),
    [
        ("rawops._tensors.tensor", "def f():\n    import highlevel"),
        ("rawops._graphs.graph", "from .._native import lib"),
        ("highlevel.nn", "from rawops import _binding"),
        ("highlevel._ops.making", "from ..compat import v1"),
        ("keras_rawops.src.layer", "from highlevel._state import variable"),
        ("highlevel.train._saver", "import ray.data"),
    ],
)
def test_a_wrong_import_is_found(user, line):
    (module,) = imports(line, user.split(".")[:-1])
    assert not may_import(user, module)
