/* Making one tensor bundle of several. */
#ifndef RO_IO_MERGE_H
#define RO_IO_MERGE_H

#include "io/checkpoint.h"

/* Saves the bundles' tensors under `prefix`, as safely as any save, and removes the bundles. */
ro_status ro_merge_bundles(ro_checkpoint *const *bundles, int64_t count, const char *prefix,
                           bool removes_folders, int32_t threads);

#endif
