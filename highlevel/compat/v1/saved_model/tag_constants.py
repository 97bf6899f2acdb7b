"""The usual tags of a SavedModel's graphs."""

from highlevel._models.constants import GPU, SERVING, TPU, TRAINING
