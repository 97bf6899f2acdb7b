/*
 * TensorFlow's tensor bundle. PREFIX.index is a sorted table from names to entries, with a header
 * under the empty name. An entry says where in which data file, or shard, a tensor lies.
 */
#ifndef RO_IO_BUNDLE_H
#define RO_IO_BUNDLE_H

#include "io/parts.h"
#include "io/tensor_proto.h"

/* The fields of BundleHeaderProto, VersionDef and BundleEntryProto. */
enum { RO_HEADER_SHARDS = 1, RO_HEADER_ENDIANNESS = 2, RO_HEADER_VERSION = 3 };
enum { RO_VERSION_PRODUCER = 1, RO_VERSION_MIN_CONSUMER = 2 };
enum {
    RO_ENTRY_DTYPE = 1,
    RO_ENTRY_SHAPE = 2,
    RO_ENTRY_SHARD = 3,
    RO_ENTRY_OFFSET = 4,
    RO_ENTRY_SIZE = 5,
    RO_ENTRY_CRC = 6,
    RO_ENTRY_SLICES = RO_BOXES_FIELD
};

enum { RO_BUNDLE_VERSION = 1, RO_MOST_SHARDS = 99999 };

static inline ro_status ro_shard_path(char *path, const char *prefix, int32_t shard,
                                      int32_t num_shards) {
    return ro_path(path, "%s.data-%05d-of-%05d", prefix, shard, num_shards);
}

/* The number of shards that the index at `path` names, or 0 if there is no sound index. */
ro_status ro_bundle_count_shards(const char *path, int32_t *num_shards);

#endif
