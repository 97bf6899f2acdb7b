"""The workloads, a module for each part of the table."""

from . import eager, files, graphs, training

ROWS = [*eager.ROWS, *graphs.ROWS, *training.ROWS, *files.ROWS]
