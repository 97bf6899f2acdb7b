"""Finding checkpoints in a folder, and its `checkpoint` file."""

from .._files.paths import STATE_FILE, CheckpointState, is_bundle, read_state, state_text
