"""The loop of a recurrent layer, and quicker forms of it for LSTM and GRU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from keras.src import tree

import highlevel as hl
from highlevel import Tensor

from .control_flow import scan
from .tensors import convert_to_tensor, shape

_Function = Callable[..., Any]


def _swapped(x: Tensor) -> Tensor:
    """Time first where the batch was first, and the reverse."""
    return hl.transpose(x, [1, 0, *range(2, len(x.shape))])


def _by_time(x: Any, time_major: bool, go_backwards: bool) -> Tensor:
    x = convert_to_tensor(x) if time_major else _swapped(convert_to_tensor(x))
    return hl.reverse(x, [0]) if go_backwards else x


def _masked(mask: Tensor, new: Any, old: Any) -> Any:
    """`new` for the samples that have this step, and `old` for the others."""

    def pick(new: Tensor, old: Tensor) -> Tensor:
        spread = (..., *[None] * (len(new.shape) - len(mask.shape)))
        return hl.where(mask[spread], new, old)

    return tree.pack_sequence_as(new, list(map(pick, tree.flatten(new), tree.flatten(old))))


def _zeros_like(structure: Any) -> Any:
    return tree.map_structure(hl.zeros_like, structure)


def rnn(
    step_function: _Function,
    inputs: Any,
    initial_states: Any,
    go_backwards: bool = False,
    mask: Any = None,
    constants: Sequence[Any] | None = None,
    unroll: bool = False,
    input_length: Any = None,
    time_major: bool = False,
    zero_output_for_mask: bool = False,
    return_all_outputs: bool = True,
) -> tuple[Any, Any, Any]:
    """Run a cell over time, and give the last output, the outputs and the last states.

    A masked step keeps the states, and repeats the output before it or else gives zeros.
    `input_length` only repeats what the shape of `inputs` says.
    """
    inputs = tree.map_structure(lambda x: _by_time(x, time_major, go_backwards), inputs)
    if unroll and not tree.flatten(inputs)[0].shape[0]:
        raise ValueError("Unrolling requires a fixed number of timesteps.")

    def cell(x: Any, states: Any) -> tuple[Any, Any]:
        output, new = step_function(x, (*states, *(constants or ())))
        return output, tree.pack_sequence_as(states, tree.flatten(new))

    def plain_step(states: Any, x: Any) -> tuple[Any, Any]:
        return cell(x, states)[::-1]

    def masked_step(carry: Any, row: Any) -> tuple[Any, Any]:
        (states, before), (x, is_there) = carry, row
        output, new = cell(x, states)
        output = _masked(is_there, output, _zeros_like(output) if before is None else before)
        return (_masked(is_there, new, states), None if before is None else output), output

    if mask is None:
        states, outputs = scan(plain_step, initial_states, inputs, unroll=unroll)
    else:
        mask = _by_time(convert_to_tensor(mask, "bool"), time_major, go_backwards)
        first = tree.map_structure(lambda x: x[0], inputs)
        before = None if zero_output_for_mask else _zeros_like(cell(first, initial_states)[0])
        start = initial_states, before
        (states, _), outputs = scan(masked_step, start, (inputs, mask), unroll=unroll)

    last = tree.map_structure(lambda x: x[-1], outputs)
    if not return_all_outputs:
        outputs = tree.map_structure(lambda x: x[None], last)
    return last, outputs if time_major else tree.map_structure(_swapped, outputs), states


def _gated(
    cell: _Function,
    inputs: Any,
    states: list[Any],
    mask: Any,
    kernel: Any,
    bias: Any,
    return_sequences: bool,
    go_backwards: bool,
    unroll: bool,
) -> tuple[Any, Any, Any]:
    """Run a cell whose first state is its output. One product serves the inputs of all steps."""
    if mask is not None:
        raise NotImplementedError  # Keras does not say what a masked step gives, so it uses `rnn`.

    inputs = _by_time(convert_to_tensor(inputs, states[0].dtype), False, go_backwards)
    kernel = convert_to_tensor(kernel, inputs.dtype)
    steps, batch, width = shape(inputs)

    gates = hl.matmul(hl.reshape(inputs, [-1, width]), kernel)
    if bias is not None:
        gates = hl.nn.bias_add(gates, convert_to_tensor(bias, inputs.dtype))
    gates = hl.reshape(gates, [steps, batch, kernel.shape[1]])

    def step(states: list[Tensor], x: Tensor) -> tuple[Any, Any]:
        states = cell(x, *states)
        return states, states[0] if return_sequences else None

    states, outputs = scan(step, states, gates, unroll=unroll)
    return states[0], _swapped(outputs) if return_sequences else states[0][:, None], states


def lstm(
    inputs: Any,
    initial_state_h: Any,
    initial_state_c: Any,
    mask: Any,
    kernel: Any,
    recurrent_kernel: Any,
    bias: Any,
    activation: _Function,
    recurrent_activation: _Function,
    return_sequences: bool = False,
    go_backwards: bool = False,
    unroll: bool = False,
) -> tuple[Any, Any, Any]:
    """What `rnn` gives for an `LSTMCell`."""
    recurrent_kernel = convert_to_tensor(recurrent_kernel, initial_state_h.dtype)

    def cell(x: Tensor, h: Tensor, c: Tensor) -> list[Tensor]:
        enter, keep, candidate, leave = hl.split(x + hl.matmul(h, recurrent_kernel), 4, axis=1)
        c = recurrent_activation(keep) * c + recurrent_activation(enter) * activation(candidate)
        return [recurrent_activation(leave) * activation(c), c]

    states = [initial_state_h, initial_state_c]
    return _gated(cell, inputs, states, mask, kernel, bias, return_sequences, go_backwards, unroll)


def gru(
    inputs: Any,
    initial_state: Any,
    mask: Any,
    kernel: Any,
    recurrent_kernel: Any,
    bias: Any,
    activation: _Function,
    recurrent_activation: _Function,
    return_sequences: bool = False,
    go_backwards: bool = False,
    unroll: bool = False,
    reset_after: bool = True,
) -> tuple[Any, Any, Any]:
    """What `rnn` gives for a `GRUCell`."""
    if not reset_after:
        raise NotImplementedError

    dtype = initial_state.dtype
    recurrent_kernel = convert_to_tensor(recurrent_kernel, dtype)
    biases = (None, None) if bias is None else hl.unstack(convert_to_tensor(bias, dtype))

    def cell(x: Tensor, h: Tensor) -> list[Tensor]:
        inner = hl.matmul(h, recurrent_kernel)
        inner = inner if bias is None else hl.nn.bias_add(inner, biases[1])
        (x_keep, x_reset, x_new), (keep, reset, new) = hl.split(x, 3, 1), hl.split(inner, 3, 1)

        keep, reset = recurrent_activation(x_keep + keep), recurrent_activation(x_reset + reset)
        return [keep * h + (1 - keep) * activation(x_new + reset * new)]

    options = return_sequences, go_backwards, unroll
    return _gated(cell, inputs, [initial_state], mask, kernel, biases[0], *options)


def bidirectional_lstm(*args: Any, **kwargs: Any) -> NoReturn:
    """Have Keras run one direction after the other."""
    raise NotImplementedError


bidirectional_gru = bidirectional_lstm


def cudnn_ok(*_args: Any, **_kwargs: Any) -> bool:
    """There is no GPU."""
    return False
