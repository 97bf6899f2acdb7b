"""The workloads, a module for each part of the table."""

from . import convolutions, eager, files, from_c, graphs, programs, threads, training

ROWS = [
    *eager.ROWS,
    *graphs.ROWS,
    *training.ROWS,
    *convolutions.ROWS,
    *from_c.ROWS,
    *threads.ROWS,
    *files.ROWS,
    *programs.ROWS,
]
