"""Every function of rawops.h, found from the header, meets NULL and each wrong kind of handle."""

import re
import tempfile
from pathlib import Path

import pytest
from tensorflow_models import SESSIONS

from rawops._binding.library import checked, ffi, lib, text

HEADER = (Path(__file__).parents[2] / "native/include/rawops.h").read_text()
CODE = re.sub(r"/\*.*?\*/|^#[^\n]*|^typedef[^;]*;", "", HEADER, flags=re.DOTALL | re.MULTILINE)
PARAMETERS = {
    name: re.findall(r"(\w+)(?:\)\(.*?\))?(?:,|$)", " ".join(parameters.split()))
    for name, parameters in re.findall(r"\b(ro_\w+)\(([^;]*)\);", CODE)
    if parameters != "void"
}
KINDS = re.findall(r"^typedef struct ro_(\w+) ", HEADER, re.MULTILINE)

# The pointers that the header lets be NULL, or hold NULL.
OPTIONAL = """
    ro_retain.handle ro_release.handle ro_error_set.message ro_set_interrupt_hook.hook
    ro_tensor_borrow.release ro_tensor_string.bytes ro_call_get_string.bytes ro_operate.y
    ro_variable_new.shared_name ro_graph_add.name ro_graph_add_if.name ro_graph_add_while.name
    ro_tensor_from_host.release ro_set_host_kernel.kernel
    ro_graph_add_case.name ro_function_new.name ro_function_add_parameter.name
    ro_function_new.outer ro_tape_new.graph ro_record_step.release ro_graph_gradients.prefix
    ro_graph_gradients.seeds ro_graph_gradients.indices
    ro_graph_import.prefix ro_graph_import.nodes
    ro_op_declare.inputs ro_op_declare.outputs ro_op_declare.attrs
    ro_tape_gradient.seeds ro_tape_gradient.indices
    ro_model_load.tags ro_model_open.tags ro_model_open.data ro_model_start.session
    ro_model_start.prefix ro_model_call.input_keys ro_model_call.output_keys
    ro_store_variable.initial ro_store_attach.takes_any_shape
    ro_plan_run_buffered.buffers ro_plan_run_buffered.values
"""

# The arrays that must be there, but may hold NULL.
OPTIONAL_ITEMS = ["ro_graph_import.replacements"]

# The `void *` parameters that take one of a few kinds of handle.
UNTYPED = {"where": ["context", "graph"], "replacements": ["tensor", "node"]}

MODEL = checked(lib.ro_model_load(bytes(SESSIONS), ffi.NULL))
STORE_FOLDER = tempfile.TemporaryDirectory()
STORE = checked(lib.ro_store_open(STORE_FOLDER.name.encode(), 0, 0))


def kind_of(c_type):
    """The kind of handle that a type is, or None."""
    match = re.fullmatch(r"(?:struct )?ro_(\w+) \*", c_type.cname)
    return match and match[1]


def message_in(tensor):
    tensor, length = checked(tensor), ffi.new("int64_t *")
    return ffi.unpack(lib.ro_tensor_string(tensor, 0, length), length[0])


class Arguments:
    """A handle of each kind, and good arguments for any function."""

    def __init__(self, name, folder):
        self.name = name
        self.functions = []
        self.path = bytes(folder / "saved")
        context, graph = checked(lib.ro_context_new()), checked(lib.ro_graph_new())
        call = checked(lib.ro_call_new(b"Neg"))
        self.value = checked(lib.ro_tensor_from_data(lib.RO_FLOAT32, [1], 1, bytes(4), 4))
        self.buffer = checked(lib.ro_tensor_new(lib.RO_FLOAT32, [1], 1))
        self.variable = checked(lib.ro_variable_new(context, lib.RO_FLOAT32, ffi.NULL))
        assert lib.ro_variable_assign(context, self.variable, self.value, 0) == 0
        assert lib.ro_save(context, self.path, 256, [ffi.new("char[]", b"x")], [self.value], 1) == 0

        node = lib.ro_graph_add(graph, call, b"x", [self.value], 1)
        self.edge = lib.ro_node_output(node, 0)
        session = checked(lib.ro_session_new(graph))
        profile = checked(lib.ro_profile_begin())
        lib.ro_profile_end(profile)
        transaction = checked(lib.ro_transaction_begin([self.variable], 1, 0, 0))
        lib.ro_transaction_abort(transaction)
        message = message_in(lib.ro_graph_export(graph))
        self.handles = {
            "call": call,
            "checkpoint": checked(lib.ro_checkpoint_open(self.path)),
            "context": context,
            "graph": graph,
            "graph_def": checked(lib.ro_graph_def_parse(message, len(message))),
            "model": MODEL,
            "model_draft": checked(lib.ro_model_draft_new(bytes(folder))),
            "node": node,
            "op": lib.ro_call_op(call),
            "plan": checked(
                lib.ro_session_plan(session, [self.edge], 1, [self.edge], 1, [node], 1)
            ),
            "profile": profile,
            "session": session,
            "store": STORE,
            "tape": checked(lib.ro_tape_new(ffi.NULL)),
            "tensor": self.value,
            "transaction": transaction,
        }
        self.types = dict(zip(PARAMETERS[name], ffi.typeof(getattr(lib, name)).args, strict=True))
        self.text = ffi.new("char[]", b"x")

    def handle(self, parameter, kind):
        if kind == "tensor" and parameter in ("handle", "variables"):
            return self.variable
        if parameter == "buffers":
            return self.buffer
        in_graph = re.search(
            "graph_grad|session|inline|_node$|_index|consumer|static|refine|set_el", self.name
        )
        if kind == "tensor" and in_graph and parameter != "values":
            return self.edge
        if kind == "graph" and parameter != "graph":
            return self.function(parameter)
        return self.handles[kind]

    def function(self, role):
        function = checked(lib.ro_function_new(self.handles["graph"], b"f", 0))
        if role in ("condition", "body"):
            lib.ro_function_add_parameter(function, b"x", lib.RO_FLOAT32, [1], 1)
        if self.name.startswith("ro_graph_add"):
            result = checked(lib.ro_tensor_from_int(lib.RO_BOOL, 0))
            lib.ro_function_set_results(
                function, [result if role == "condition" else self.value], 1
            )
        if self.name == "ro_call_set_function" or role == "functions":
            lib.ro_function_finish(function)
        self.functions.append(function)  # An array of pointers would not keep it alive.
        return function

    def good(self, parameter):
        c_type = self.types[parameter]
        if kind_of(c_type):
            return self.handle(parameter, kind_of(c_type))
        if c_type.kind == "primitive":
            is_zero = re.search("index|item|part|row|format|parameter|^id", parameter)
            return 4 if parameter == "bytes" else 0 if is_zero else 1
        if c_type.kind == "function":
            return ffi.callback(c_type, lambda *_: None if c_type.result.kind == "void" else 0)
        if c_type.cname == "char *":
            return {"path": self.path, "op_name": b"Neg", "attr": b"T", "signature": b"step"}.get(
                parameter, b"x"
            )
        if c_type.cname == "char * *":
            return [self.text]
        if kind_of(c_type.item):
            handle = self.handle(parameter, kind_of(c_type.item))
            return ffi.new(f"{c_type.item.cname}[2]", [handle])  # A feed's buffer, and no fetch's.
        if parameter == "replacements":
            return [self.edge]
        if parameter == "where":
            return self.handles["context"]
        return ffi.cast(c_type, self.room)

    def bad(self, parameter):
        """Each bad value, and a word that its error must have."""
        c_type = self.types[parameter]
        is_optional = f"{self.name}.{parameter}" in OPTIONAL.split() or parameter in (
            "user",
            "signature",
        )
        if c_type.kind == "primitive":
            return
        if not is_optional:
            yield ffi.NULL, ""

        is_array = c_type.kind == "pointer" and self.takes_array(parameter)
        if is_array and not is_optional and f"{self.name}.{parameter}" not in OPTIONAL_ITEMS:
            yield [ffi.NULL], "NULL" if kind_of(c_type.item) else ""

        item = c_type.item if is_array else c_type
        right = UNTYPED.get(parameter, [kind_of(item)])
        for kind, handle in self.handles.items():
            if right != [None] and kind not in right:
                wrong = ffi.cast(item, handle)
                yield [wrong] if is_array else wrong, kind

    def takes_array(self, parameter):
        declaration = re.search(rf"\b{self.name}\([^;]*", CODE)[0]
        return bool(re.search(rf"\*const \*{parameter}\b", declaration))

    def refuses(self, parameter, value, word):
        self.room = ffi.new("int64_t[]", [1] * 64)
        values = [value if other == parameter else self.good(other) for other in self.types]

        lib.ro_error_set(lib.RO_OK, ffi.NULL)
        result = getattr(lib, self.name)(*values)
        failures = (ffi.NULL, lib.ro_error_code(), -1, lib.RO_NO_DTYPE, -(2**63))
        if re.search(rf"ro_status {self.name}\(", CODE):
            failures = (lib.ro_error_code(),)

        message = text(lib.ro_error_message()).lower()
        is_explained = word.replace("_", "").lower() in message.replace(" ", "")
        return (
            lib.ro_error_code() in (lib.RO_INVALID_ARGUMENT, lib.RO_NOT_FOUND)
            and result in failures
            and is_explained
        )


def test_the_header_is_read_whole(tmp_path):
    functions = {name for name in dir(lib) if name.startswith("ro_")}
    assert set(PARAMETERS) == {name for name in functions if ffi.typeof(getattr(lib, name)).args}
    assert sorted(Arguments("ro_retain", tmp_path).handles) == sorted(KINDS)


@pytest.mark.parametrize("name", PARAMETERS)
def test_null_and_wrong_handles_are_refused(name, tmp_path):
    arguments = Arguments(name, tmp_path)
    missed = [
        f"{parameter} = {word or 'NULL'}: {text(lib.ro_error_message())}"
        for parameter in PARAMETERS[name]
        for value, word in arguments.bad(parameter)
        if not arguments.refuses(parameter, value, word)
    ]
    assert not missed, "\n".join(missed)
