"""The workloads, a module for each part of the table."""

from . import eager, graphs

ROWS = [*eager.ROWS, *graphs.ROWS]
