"""The functions behind `keras.ops`."""

from . import core, image, linalg, math, nn, numpy
from .core import *
