/* What the checkpoint formats share: a list of named records, and the files that hold them. */
#ifndef RO_IO_CHECKPOINT_H
#define RO_IO_CHECKPOINT_H

#include "core/table.h"
#include "core/tensor.h"
#include "io/foreign.h"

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
    ro_bytes elements; /* In a V1 checkpoint, a TensorProto in memory stands for that place. */
    ro_tensor *value;  /* In a store, a snapshot does. */

    bool is_partitioned; /* Then it has no place of its own, but parts, each with a record. */
    ro_writer boxes;     /* A message that lists them. See parts.h. */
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
    int64_t stored_bytes;
    ro_arena *memory; /* What the records' `elements` lie in. */
};

/* An empty checkpoint, for a format to fill. */
ro_checkpoint *ro_checkpoint_new(int32_t format, const char *path);

ro_status ro_find_record(const ro_checkpoint *checkpoint, const char *name,
                         const ro_record **record);

/* Gives a record one of TensorFlow's DataType numbers. */
void ro_set_data_type(ro_record *record, uint64_t data_type);

/* Adds a record with a checked, known shape. Only a listed one can be found by the user. */
ro_status ro_add_record(ro_checkpoint *checkpoint, ro_bytes name, ro_shape shape, bool is_listed,
                        ro_record **record);

/* Fails unless a record of a plain dtype has the size that its shape calls for. */
ro_status ro_check_record_size(const ro_record *record);

/* Reads a record that is in one piece. After a failure the caller still owns any `tensor`. */
ro_status ro_read_record(const ro_checkpoint *checkpoint, const ro_record *record, int32_t threads,
                         ro_tensor **tensor);

/* A part of a tensor. A length of RO_WHOLE_AXIS stands for the dimension, whatever that is. */
typedef struct ro_box {
    int32_t rank;
    int64_t start[RO_MAX_RANK], length[RO_MAX_RANK];
} ro_box;

enum { RO_WHOLE_AXIS = -1 };

/* Reads a box that lies inside a listed record, or with NULL all of it. */
ro_tensor *ro_read_box(const ro_checkpoint *checkpoint, const ro_record *record, const ro_box *box,
                       int32_t threads);

ro_status ro_check_crc(const ro_record *record, uint32_t crc);

/*
 * A checkpoint over untrusted bytes in memory, which it borrows: a file, or a bundle's index. For a
 * bundle, `data` stands for every data file.
 */
ro_checkpoint *ro_checkpoint_parse(int32_t format, ro_bytes file, ro_bytes data);

/* A name with a suffix, for ro_free. */
char *ro_suffixed(const char *name, const char *suffix);

/* ---- What each format provides -------------------------------------------------------------- */

typedef struct ro_item {
    const char *name;
    ro_tensor *value;
    const ro_box *box; /* If not NULL, the value is this part of a tensor of the shape `whole`. */
    ro_shape whole;
    int64_t offset, size; /* The format fills in these and the checksum. */
    uint32_t crc;
} ro_item;

/* A save whose values are snapshots. Only TensorFlow's formats take boxes, or check the names. */
typedef struct ro_saving {
    const char *path;
    ro_item *items;
    int32_t count;
    bool syncs, sums;
} ro_saving;

/* Makes the items of tensors and resources, as of one moment. Drop them even after a failure. */
ro_status ro_take_items(ro_saving *saving, const char *const *names, ro_tensor *const *values,
                        int32_t count);
void ro_drop_items(ro_saving *saving);

/* Verifies the store in a folder, and lists what a save of it would hold. */
ro_checkpoint *ro_store_as_checkpoint(const char *folder);

ro_status ro_safetensors_save(const ro_saving *saving);

/* Lists the records of the file that is the checkpoint's one shard. */
ro_status ro_safetensors_parse(ro_checkpoint *checkpoint);

/* Opens a file as safetensors, whatever its name. */
ro_checkpoint *ro_safetensors_open(const char *path);

/* Lists the records of the files that a JSON index names. `data` may stand for each of them. */
ro_status ro_safetensors_parse_index(ro_checkpoint *checkpoint, const ro_source *index,
                                     const ro_bytes *data);

ro_status ro_bundle_save(const ro_saving *saving);

/* Lists the records of an index, and makes room for its shards. */
ro_status ro_bundle_parse(ro_checkpoint *checkpoint, const ro_source *index);

/* Opens those of the data files that exist, or else takes `data` for each of them. */
ro_status ro_bundle_open_shards(ro_checkpoint *checkpoint, const ro_bytes *data);

/* Fails unless a record's data file is there, and long enough. */
ro_status ro_bundle_check_place(const ro_checkpoint *checkpoint, const ro_record *record);

ro_status ro_bundle_read_strings(const ro_checkpoint *checkpoint, const ro_record *record,
                                 ro_tensor **tensor);

/* Removes a bundle's index, and then its data files. */
void ro_bundle_remove(const ro_checkpoint *checkpoint);

/* What stands for the numbers of a V1 checkpoint's files, in a pattern for all of them. */
#define RO_ANY_SHARD "?????"

/* Every item needs a box. */
ro_status ro_v1_save(const ro_saving *saving);

/* Adds the records of one of the checkpoint's files. */
ro_status ro_v1_parse(ro_checkpoint *checkpoint, const ro_source *file);

ro_status ro_v1_read(const ro_record *record, ro_tensor **tensor);

#endif
