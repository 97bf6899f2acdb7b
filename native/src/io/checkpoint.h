/* What the checkpoint formats share: a list of named records, and the files that hold them. */
#ifndef RO_IO_CHECKPOINT_H
#define RO_IO_CHECKPOINT_H

#include "core/table.h"
#include "core/tensor.h"
#include "io/file.h"

/* A stored tensor. Its record, dimensions and name are one block. */
typedef struct ro_record {
    ro_bytes name;  /* Followed by a NUL. */
    int32_t index;  /* Its place in the listing, or -1 for a part of a partitioned tensor. */
    ro_dtype dtype; /* RO_NO_DTYPE for one that cannot be read. */
    char dtype_name[24];
    ro_shape shape;

    int32_t shard;
    int64_t offset, size;
    bool has_crc;
    uint32_t crc;
    ro_bytes partitioned; /* The bundle's entry, if that lists parts instead of a place. */
} ro_record;

struct ro_checkpoint {
    ro_object object;
    int32_t format;
    char *path;

    ro_table by_name; /* It owns the records. */
    ro_record **listing;
    int32_t count, capacity;

    ro_source *shards;
    int32_t num_shards;
    uint8_t *index; /* The bytes of a bundle's index. */
};

/* Adds a record with a checked, known shape. Only a listed one can be found by the user. */
ro_status ro_add_record(ro_checkpoint *checkpoint, ro_bytes name, ro_shape shape, bool is_listed,
                        ro_record **record);

/* Fails unless a record of a plain dtype has the size that its shape calls for. */
ro_status ro_check_record_size(const ro_record *record);

/* Reads a record that is in one piece and has a plain dtype. */
ro_status ro_read_record(const ro_checkpoint *checkpoint, const ro_record *record, void *data,
                         int32_t threads);

ro_status ro_check_crc(const ro_record *record, uint32_t crc);

/* Replaces the recorded failure, if the file is of a kind that people mistake for a checkpoint. */
void ro_explain_foreign(const ro_source *file);

/*
 * A checkpoint over untrusted bytes in memory, which it borrows: a safetensors file, or else a
 * bundle's index. For a bundle, `data` stands for every data file.
 */
ro_checkpoint *ro_checkpoint_parse(int32_t format, ro_bytes file, ro_bytes data);

/* ---- What each format provides -------------------------------------------------------------- */

typedef struct ro_item {
    const char *name;
    ro_tensor *value;
    int64_t offset, size; /* The format fills in these and the checksum. */
    uint32_t crc;
} ro_item;

/* A save whose names are distinct and whose values are snapshots. */
typedef struct ro_saving {
    const char *path;
    ro_item *items;
    int32_t count;
    bool syncs, sums;
} ro_saving;

ro_status ro_safetensors_save(const ro_saving *saving);

/* Lists the records of the file that is the checkpoint's one shard. */
ro_status ro_safetensors_parse(ro_checkpoint *checkpoint);

ro_status ro_bundle_save(const ro_saving *saving);

/* Lists the records of an index, and makes room for its shards. */
ro_status ro_bundle_parse(ro_checkpoint *checkpoint, const ro_source *index);

/* Opens the data files beside the checkpoint's path, or else takes `data` for each of them. */
ro_status ro_bundle_open_shards(ro_checkpoint *checkpoint, const ro_bytes *data);

/* Reads a record that is partitioned or holds strings. */
ro_status ro_bundle_read(const ro_checkpoint *checkpoint, const ro_record *record, int32_t threads,
                         ro_tensor **tensor);

#endif
