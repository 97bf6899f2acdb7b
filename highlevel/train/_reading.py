"""Looking into checkpoints of either format."""

from __future__ import annotations

from typing import Any, NamedTuple

from rawops import DType, as_dtype
from rawops._runtime import PathLike, files
from rawops._runtime.paths import CheckpointState, read_state


class _LackedDType(NamedTuple):
    name: str


def _dtype(name: str) -> DType | _LackedDType:
    try:
        dtype = as_dtype(name)
    except TypeError:
        return _LackedDType(name)
    return dtype if dtype.name == name else _LackedDType(name)  # To NumPy, "f4" is float32.


class CheckpointReader:
    """The tensors of a checkpoint, by name."""

    def __init__(self, filepattern: PathLike) -> None:
        self._reader = files.Reader(filepattern)

    def has_tensor(self, tensor_str: str) -> bool:
        """Whether there is a tensor of this name."""
        return tensor_str in self._reader

    def get_tensor(self, tensor_str: str) -> Any:
        """A tensor as a NumPy array or scalar. Strings come as bytes."""
        return self._reader.read(tensor_str).numpy()

    def get_variable_to_shape_map(self) -> dict[str, list[Any]]:
        """The shape of each tensor."""
        return {name: self._reader.shape(name).as_list() for name in self._reader.names()}

    def get_variable_to_dtype_map(self) -> dict[str, DType | _LackedDType]:
        """The dtype of each tensor. One that rawops lacks has only its `name`."""
        return {name: _dtype(self._reader.dtype_name(name)) for name in self._reader.names()}


def load_checkpoint(ckpt_dir_or_file: PathLike) -> CheckpointReader:
    """Open a checkpoint, or the latest one in a folder."""
    return CheckpointReader(ckpt_dir_or_file)


def list_variables(ckpt_dir_or_file: PathLike) -> list[tuple[str, list[Any]]]:
    """The name and the shape of each tensor in a checkpoint, sorted by name."""
    return sorted(CheckpointReader(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: PathLike, name: str) -> Any:
    """One tensor of a checkpoint, as a NumPy array or scalar."""
    reader = CheckpointReader(ckpt_dir_or_file)
    return reader.get_tensor(name if reader.has_tensor(name) else name.removesuffix(":0"))


def get_checkpoint_state(
    checkpoint_dir: PathLike, latest_filename: str | None = None
) -> CheckpointState | None:
    """What the folder's `checkpoint` file lists, or None if there is no such file."""
    return read_state(checkpoint_dir, latest_filename)


def latest_checkpoint(checkpoint_dir: PathLike, latest_filename: str | None = None) -> str | None:
    """The prefix of the checkpoint that was last saved in a folder, or None."""
    state = read_state(checkpoint_dir, latest_filename)
    return (
        state.model_checkpoint_path
        if state and files.is_checkpoint(state.model_checkpoint_path)
        else None
    )
