/* Snappy's raw format, in which TensorFlow once compressed the blocks of a checkpoint's index. */
#ifndef RO_IO_SNAPPY_H
#define RO_IO_SNAPPY_H

#include "core/bytes.h"

/* The result is at most 22 times as long as `packed`, and its memory joins the arena. */
ro_status ro_snappy_expand(ro_bytes packed, ro_arena **arena, ro_bytes *expanded);

#endif
