"""The workloads, a module for each part of the table."""

from . import (
    convolutions,
    datasets,
    eager,
    files,
    from_c,
    graphs,
    keyed,
    layers,
    linalg,
    loops,
    models,
    programs,
    serving,
    stores,
    threads,
    training,
)

ROWS = [
    *eager.ROWS,
    *keyed.ROWS,
    *graphs.ROWS,
    *loops.ROWS,
    *training.ROWS,
    *convolutions.ROWS,
    *layers.ROWS,
    *linalg.ROWS,
    *from_c.ROWS,
    *threads.ROWS,
    *stores.ROWS,
    *files.ROWS,
    *datasets.ROWS,
    *models.ROWS,
    *serving.ROWS,
    *programs.ROWS,
]
