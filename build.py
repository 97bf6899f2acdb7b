"""Writes the C source of the cffi extension. Its declarations come from the public header.

CMake runs `python build.py OUTPUT.c`. To build a wheel, run `pip wheel .`.
"""

import re
import sys
from pathlib import Path

HEADER = Path(__file__).parent / "native" / "include" / "rawops.h"

FUNCTION = r"^(?!typedef)(\w[\w ]* \*?)(ro_\w+)\("  # Its result's type and its name.

# Our own C, which goes before cffi's.
SOURCE = """
#include "rawops.h"
#include "handles.c"
#include "scopes.c"

static PyObject *started(PyObject *module) {
    if (module && !(start_handles(module) && start_scopes(module)))
        Py_CLEAR(module);
    return module;
}
"""

# What Python calls of it through cffi, and the Python functions that the library calls back.
DECLARATIONS = """
int32_t poll_signals(void);
void hand_over(ro_tensor **, ro_tensor *const *, int32_t);
ro_status assign_again(ro_context *, const ro_tensor *, ro_tensor *);
extern "Python" ro_status run_kernel(ro_context *, const ro_call *, ro_tensor *const *, int32_t,
    ro_tensor **, int32_t);
extern "Python" void release_object(void *);
extern "Python" void release_rule(void *);
extern "Python" ro_status apply_rule(void *, const ro_call *, ro_context *, ro_graph *,
    ro_tensor *const *, int32_t, ro_tensor *const *, ro_tensor *const *, int32_t, ro_tensor **);
"""

# Python gets a handle together with its owner, which releases it. As the header says, the
# exceptions are ops, nodes, and what these functions give.
BORROWED = """
    ro_function_add_parameter ro_function_captured ro_function_parameter ro_function_result
    ro_graph_capture ro_node_graph ro_node_input ro_node_output ro_session_context
    ro_session_graph ro_model_session
"""

# These keep the GIL: letting go of it would cost more than they do, unless they free something
# large, and beside a busy thread far more. The library holds no lock while it calls back.
QUICK = """
    ro_checksum ro_tensor_host ro_call_get_string ro_call_op
    ro_release ro_tensor_data ro_tensor_dims ro_tensor_dtype ro_tensor_form ro_tensor_from_float
    ro_tensor_from_int ro_tensor_rank ro_tensor_size
"""


def replaced(source: str, pattern: str, replacement: str) -> str:
    """cffi's code with one edit, which has to find its place."""
    result, count = re.subn(pattern, replacement, source, flags=re.MULTILINE | re.DOTALL)
    if count == 0:
        sys.exit(f"This cffi writes its code another way: {pattern!r} is not in\n{source[:2000]}")
    return result


def edited(source: str, header: str) -> str:
    """cffi's code, with less around each call, and with the calls of handles.c."""
    results = {name: result for result, name in re.findall(FUNCTION, header, re.MULTILINE)}
    if unknown := {*BORROWED.split(), *QUICK.split()} - set(results):
        sys.exit(f"rawops.h has no {sorted(unknown)}")

    for name in [*results, "assign_again"]:
        found = re.search(rf"^_cffi_f_{name}\(.*?^}}", source, re.MULTILINE | re.DOTALL)
        if found is None:
            sys.exit(f"This cffi writes its code another way: it has no _cffi_f_{name}")

        code = replaced(found[0], r"^ +_cffi_(?:restore|save)_errno\(\);\n", "")  # We use no errno.
        is_handle = re.fullmatch(r"ro_(?!node )\w+ \*", results.get(name, ""))
        if is_handle and name not in BORROWED.split():
            code = replaced(code, r"pyresult = (.*?);", r"pyresult = own(\1, result);")
        if name in QUICK.split():
            code = replaced(code, r"^ +Py_(?:BEGIN|END)_ALLOW_THREADS\n", "")
        else:
            code = replaced(code, r"return (pyresult|Py_None);", r"return unless_raised(\1);")
        source = source.replace(found[0], code)

    return replaced(source, r"return (_cffi_init\(.*?\));", r"return started(\1);")


def declarations() -> str:
    """The header without what cffi cannot parse: directives, and the blocks they guard."""
    text = re.sub(r"^#ifdef .*?^#endif", "", HEADER.read_text(), flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"^#.*", "", text, flags=re.MULTILINE)


def main() -> None:
    """Write the extension's source to the file named on the command line."""
    if __spec__ is not None or len(sys.argv) != 2 or not sys.argv[1].endswith(".c"):
        sys.exit(
            "This is rawops' own build.py, which hides the `build` package in this folder.\n"
            "To build a wheel, run `pip wheel .`; for an sdist, run `make dist`."
        )

    import cffi

    builder = cffi.FFI()
    builder.cdef(declarations() + DECLARATIONS)
    builder.set_source("rawops._native", SOURCE)
    builder.emit_c_code(sys.argv[1])

    written = Path(sys.argv[1])
    written.write_text(edited(written.read_text(), declarations()))


if __name__ == "__main__":
    main()
