"""TensorFlow 1's `initializers` namespace."""

import highlevel as _highlevel

from . import _initializers, _variables

zeros = _initializers.Zeros
ones = _initializers.Ones
constant = _initializers.Constant
random_uniform = _initializers.RandomUniform
random_normal = _initializers.RandomNormal
truncated_normal = _initializers.TruncatedNormal
glorot_uniform = _initializers.GlorotUniform
glorot_normal = _initializers.GlorotNormal
variance_scaling = _initializers.VarianceScaling
orthogonal = _initializers.Orthogonal

variables = _highlevel.variables_initializer
global_variables = _highlevel.global_variables_initializer
local_variables = _variables.local_variables_initializer
