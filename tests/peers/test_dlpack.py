"""Data crosses to and from PyTorch by copy, in every dtype."""

import pytest
import torch
from tensors.test_conversion import DTYPES

import highlevel as hl


@pytest.mark.parametrize("name", DTYPES.split())
@pytest.mark.parametrize("value", [1, [], [[0, 1, 1], [1, 0, 0]]], ids=repr)
def test_both_directions(name, value):
    theirs = torch.tensor(value, dtype=getattr(torch, name)).t()

    for ours in (hl.from_dlpack(theirs), hl.constant(theirs), hl.Variable(theirs)):
        assert ours.dtype.name == name
        assert hl.cast(ours, hl.int32).numpy().tolist() == theirs.tolist()

        for back in (torch.from_dlpack(ours), torch.from_dlpack(ours.__dlpack__())):
            assert (back.dtype, back.shape) == (theirs.dtype, theirs.shape)
            assert back.tolist() == theirs.tolist()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_pytorch_cannot_change_a_variable(dtype):
    source = torch.ones(3, dtype=dtype)
    variable = hl.Variable(hl.from_dlpack(source)).assign_add(source)
    source.zero_()
    torch.from_dlpack(variable).zero_()
    assert torch.from_dlpack(variable).tolist() == [2, 2, 2]
