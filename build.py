"""Writes the C source of the cffi extension. Its declarations come from the public header.

CMake runs `python build.py OUTPUT.c`. To build a wheel, run `pip wheel .`.
"""

import re
import sys
from pathlib import Path

HEADER = Path(__file__).parent / "native" / "include" / "rawops.h"

# The Python functions that the library calls back.
CALLBACKS = """
extern "Python" int32_t poll_signals(void);
extern "Python" void release_rule(void *);
extern "Python" ro_status apply_rule(void *, const ro_call *, ro_context *, ro_graph *,
    ro_tensor *const *, int32_t, ro_tensor *const *, ro_tensor *const *, int32_t, ro_tensor **);
"""

# These keep the GIL: letting go of it would cost more than they do, unless they free something
# large, and beside a busy thread far more. The library holds no lock while it calls back.
QUICK = "release|tensor_(?:form|dtype|rank|dims|size|data|from_int|from_float)"


def trimmed(source: str) -> str:
    """cffi's code, with less around each call: no function reports through errno."""
    errno = r"^ +_cffi_(?:restore|save)_errno\(\);\n"
    quick_call = rf" *Py_BEGIN_ALLOW_THREADS\n(.*\bro_(?:{QUICK})\(.*\n) *Py_END_ALLOW_THREADS\n"

    source = re.sub(errno, "", source, flags=re.MULTILINE)
    source, count = re.subn(quick_call, r"\1", source)
    if count == 0:
        print(
            "warning: this cffi writes its calls another way, so they are slower", file=sys.stderr
        )
    return source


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
    builder.cdef(declarations() + CALLBACKS)
    builder.set_source("rawops._native", '#include "rawops.h"')
    builder.emit_c_code(sys.argv[1])

    written = Path(sys.argv[1])
    written.write_text(trimmed(written.read_text()))


if __name__ == "__main__":
    main()
