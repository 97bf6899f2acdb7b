"""What runs in a shard's actor. Ray gives it one call at a time, so each call is atomic.

Tensors travel as arrays of their bits, which Ray moves through shared memory.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import rawops
from rawops import Tensor, errors
from rawops._runtime import convert, dtypes, files
from rawops._runtime.tensors import Bits, bits_of, from_array, lent

from .._ops.tensors import IndexedSlices
from .._state.row_tables import substituted
from .._state.variable import Variable
from ._checkpoints import SENDERS, Manifest
from ._layout import TABLE, Layout, Part, received


class Shard:
    """Some rows of a table, and the same rows of its slots.

    Ray runs `__init__` again when it restarts an actor. So that makes no rows, and the shard
    refuses to answer until `initialize` or a restore has given it some.
    """

    def __init__(self, layout: Layout, number: int, label: str) -> None:
        self._layout, self._number, self._label = layout, number, label
        self._dims = layout.shard_dims(number)
        self._first_row = 0 if layout.key_dtype else layout.rows(number).start
        self._variables: dict[Part, Any] = {}
        self._staged: dict[str, dict[Part, Any]] = {}
        self._latest: dict[int, int] = {}  # The serial number of each sender's last update.

    def _variable(self, part: Part) -> Any:
        if not self._variables:
            raise errors.UnavailableError(
                f"{self._label} lost its rows when its actor restarted: restore the table"
            )
        if part not in self._variables:
            self._variables[part] = self._filled(part)
        return self._variables[part]

    def _filled(self, part: Part) -> Any:
        return Variable(rawops.fill(self._dims, convert(part.fill or 0, self._layout.dtype)))

    def _own(self, indices: Bits) -> Tensor:
        """The table's indices as this shard's."""
        given = received(indices)
        return given - self._first_row if self._first_row else given

    def initialize(self, make: Callable[[], Tensor]) -> None:
        """Make the first rows."""
        value = convert(make(), self._layout.dtype)
        if value.dtype is not self._layout.dtype or value.shape != self._dims:
            raise ValueError(
                f"the initializer must give {self._layout.dtype.name} of shape {self._dims} for "
                f"{self._label}, but it gave {value.dtype.name} of shape {value.shape}"
            )
        self._variables = {TABLE: Variable(value)}

    def read(self, part: Part) -> Bits:
        """All the rows."""
        return bits_of(self._variable(part).read_value())

    def gather(self, part: Part, indices: Bits) -> Bits:
        """Some rows."""
        return bits_of(self._variable(part).sparse_read(self._own(indices)))

    def gather_bytes(self, indices: bytes) -> bytes:
        """The same for the table itself, with no array to pickle."""
        return self.gather(TABLE, np.frombuffer(indices, np.uint64)).tobytes()

    # Updates.

    def once(self, sender: int, serial: int, method: str, *arguments: Any) -> int:
        """Do an update, unless it is one that Ray has sent again after losing the reply.

        It gives the number of rows that the update dropped, if it counts them.
        """
        if serial <= self._latest.get(sender, 0):
            return 0

        dropped = getattr(self, method)(*arguments)
        self._latest[sender] = serial
        return dropped or 0

    def assign(self, part: Part, value: Bits) -> None:
        """Replace all the rows."""
        self._variable(part).assign(from_array(value, self._layout.dtype))

    def scatter(self, part: Part, op_name: str, indices: Bits, values: Bits) -> None:
        """Update some rows."""
        inputs = [self._variable(part).handle, self._own(indices), lent(values, self._layout.dtype)]
        rawops.execute(op_name, inputs)

    def step(
        self, kind: type[Any], state: dict[str, Any], indices: Bits | None, values: Bits
    ) -> None:
        """Take the step of an optimizer of this class and state, where parts stand for tables."""
        optimizer = object.__new__(kind)
        vars(optimizer).update(
            substituted(state, lambda x: self._variable(x) if isinstance(x, Part) else x)
        )

        gradient: Any = from_array(values, self._layout.dtype)
        if indices is not None:
            gradient = IndexedSlices(gradient, self._own(indices), self._dims)
        optimizer._step(gradient, self._variable(TABLE), optimizer._learning_rate)

    # Checkpoints.

    def save(self, path: str) -> list[Part]:
        """Write the shard's file, and tell what it holds."""
        self._variable(TABLE)
        held = {part: v for part, v in self._variables.items() if hasattr(v, "handle")}
        tensors = {str(part): variable.handle for part, variable in held.items()}

        # A retry may arrive after a restore that already has its update.
        tensors[SENDERS] = convert(list(self._latest.items()), dtypes.int64)
        files.write(path, files.SAFETENSORS, tensors)
        return list(held)

    def stage(self, token: str, manifest: Manifest) -> None:
        """Read this shard's rows from a checkpoint, and keep them aside."""
        sources = list(manifest.files_with(self._layout.rows(self._number)))
        variables = self._read(manifest, sources)

        for reader, _ in sources:
            for sender, serial in reader.read(SENDERS).numpy().tolist():
                self._latest[sender] = max(serial, self._latest.get(sender, 0))
        self._staged[token] = variables

    def _read(
        self, manifest: Manifest, sources: list[tuple[files.Reader, range]]
    ) -> dict[Part, Any]:
        variables = {part: self._filled(part) for part in manifest.parts}
        for reader, stored in sources:
            for part, variable in variables.items():
                manifest.copy(reader, stored, part, variable, self._layout.rows(self._number))
        return variables

    def commit(self, token: str) -> None:
        """Put what was staged in place. That also ends any other restore that got no further."""
        if token not in self._staged:
            raise errors.UnavailableError(
                f"{self._label} was restarted or restored during this restore: restore it again"
            )
        self._variables = self._staged[token]
        self._staged.clear()

    def discard(self, token: str) -> None:
        """Forget what was staged."""
        self._staged.pop(token, None)
