"""Updates from a C program. TensorFlow's column is `TFE_Execute`, its only eager way in."""

from functools import partial

from ..c_programs import LIBRARIES, folder_of, update_seconds
from ..row import Row

ROWS = [
    Row(
        "From C: scalar assign-add through rawops.h",
        goals=(100, None),
        code={library: partial(update_seconds, library) for library in LIBRARIES},
    ),
    Row(
        "From C: the same through TFE_Execute",
        goals=(10, None),
        code={
            "rawops": lambda: update_seconds(
                "tensorflow", [folder_of("rawops") / "librawops_tf.so.0"]
            ),
            "tensorflow": partial(update_seconds, "tensorflow"),
        },
    ),
]
