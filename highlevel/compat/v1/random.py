"""TensorFlow 1's `random` namespace."""

from highlevel.random import *
from highlevel.random import set_seed

set_random_seed = set_seed
