"""The workloads, a module for each part of the table."""

from . import eager

ROWS = [*eager.ROWS]
