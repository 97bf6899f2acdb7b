/* What the targets for the two checkpoint formats do with an input. Checksums are always 0. */
#ifndef RO_FUZZ_CHECKPOINTS_H
#define RO_FUZZ_CHECKPOINTS_H

#include "harness.h"

/* Opens a checkpoint as ro_checkpoint_parse does, and reads and restores all that it has. */
void read_checkpoint(int32_t format, ro_bytes file, ro_bytes data);

void read_object_graph(const ro_tensor *graph);

/* The same for one that is open, or NULL. */
void read_entries(ro_checkpoint *checkpoint);

/* For a target that runs no op, and keeps to a folder of its own. */
extern bool may_write_files;

#endif
