"""The workloads, a module for each part of the table."""

from . import eager, files, graphs, programs, threads, training

ROWS = [*eager.ROWS, *graphs.ROWS, *training.ROWS, *threads.ROWS, *files.ROWS, *programs.ROWS]
