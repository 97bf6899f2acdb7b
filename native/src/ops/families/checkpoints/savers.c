/* The ops with which a graph saves and restores itself. The older ones write V1 checkpoints. */
#include "core/memory.h"
#include "core/text.h"
#include "core/utf8.h"
#include "io/folder.h"
#include "io/merge.h"
#include "io/parts.h"
#include "ops/run.h"

enum { PATH, NAMES, SLICES };

/* ---- Arguments ------------------------------------------------------------------------------ */

static ro_status expect_size(const ro_run *run, int32_t index, int64_t size) {
    if (run->in[index]->size == size)
        return RO_OK;
    return ro_invalid("%s must have %" PRId64 " element%s, but its shape is %s",
                      ro_input_name(run, index), size, size == 1 ? "" : "s",
                      ro_shape_text(run->in[index]->shape));
}

/* An element of an input, as a path or a name. */
static ro_status get_text(const ro_run *run, int32_t index, int64_t element, const char **text) {
    ro_bytes bytes = ro_text_at(run->in[index], element);

    *text = (const char *)bytes.data;
    if (bytes.size == 0 || memchr(bytes.data, '\0', bytes.size))
        return ro_invalid("%s must not be empty or hold a NUL", ro_input_name(run, index));
    return RO_OK;
}

static ro_status get_path(const ro_run *run, int32_t index, const char **path) {
    RO_TRY(expect_size(run, index, 1));
    return get_text(run, index, 0, path);
}

/* A box of a tensor of the shape `whole`. */
typedef struct slice {
    ro_dims whole, shape;
    ro_box box;
} slice;

static bool take_count(ro_bytes *rest, int64_t *count) {
    const uint8_t *start = rest->data;

    for (*count = 0; rest->size > 0 && *rest->data >= '0' && *rest->data <= '9'; rest->size--) {
        if (*count >= INT64_MAX / 10)
            return false;
        *count = *count * 10 + (*rest->data++ - '0');
    }
    return rest->data > start;
}

static bool take_extent(ro_bytes *rest, int64_t *start, int64_t *length) {
    return ro_take_prefix(rest, "-") ||
           (take_count(rest, start) && ro_take_prefix(rest, ",") && take_count(rest, length));
}

/* "3 4 -:1,2" is all rows, and two columns from the second on, of a matrix of 3 by 4. */
static ro_status parse_slice(ro_bytes text, slice *parsed) {
    ro_bytes rest = text;
    int64_t dim;

    parsed->whole.rank = 0;
    for (ro_bytes next = rest; take_count(&next, &dim) && ro_take_prefix(&next, " "); rest = next)
        RO_TRY(ro_dims_push(&parsed->whole, dim));
    RO_TRY(ro_shape_check(ro_shape_of(&parsed->whole)));

    ro_box *box = &parsed->box;
    bool is_sound = true;
    ro_whole_box(box, parsed->whole.rank);
    for (int32_t axis = 0; is_sound && axis < box->rank; axis++)
        is_sound = (axis == 0 || ro_take_prefix(&rest, ":")) &&
                   take_extent(&rest, &box->start[axis], &box->length[axis]);

    if (is_sound && rest.size == 0 &&
        ro_measure_box(box, ro_shape_of(&parsed->whole), &parsed->shape) == RO_OK)
        return RO_OK;
    return ro_invalid("'%.*s' is not a shape and a slice inside it, such as '3 4 -:1,2'",
                      RO_BYTES_ARGS(text));
}

/* ---- Saving --------------------------------------------------------------------------------- */

/* A V1 checkpoint stores even a whole tensor as a part. A bundle does not. */
static ro_status place_item(ro_item *item, ro_bytes text, bool is_bundle, slice *room) {
    ro_shape shape = item->whole = item->value->shape;

    if (text.size > 0) {
        RO_TRY(parse_slice(text, room));
        item->whole = ro_shape_of(&room->whole);
        if (!ro_shape_equal(shape, ro_shape_of(&room->shape)))
            return ro_invalid("the slice '%.*s' does not have the shape %s of its value",
                              RO_BYTES_ARGS(text), ro_shape_text(shape));
    } else {
        ro_whole_box(&room->box, shape.rank);
    }

    item->box = is_bundle && ro_shape_equal(shape, item->whole) ? NULL : &room->box;
    return RO_OK;
}

static ro_status write_items(const ro_run *run, ro_saving *saving, slice *slices) {
    int32_t first = run->num_inputs - saving->count;
    bool is_bundle = run->op->spec.variant == RO_TENSOR_BUNDLE, has_slices = first > SLICES;

    RO_TRY(expect_size(run, NAMES, saving->count));
    RO_TRY(has_slices ? expect_size(run, SLICES, saving->count) : RO_OK);

    for (int32_t i = 0; i < saving->count; i++) {
        ro_item *item = &saving->items[i];
        ro_bytes text = has_slices ? ro_text_at(run->in[SLICES], i) : ro_bytes_of("");

        RO_TRY(get_text(run, NAMES, i, &item->name));
        if (!ro_is_utf8(ro_bytes_of(item->name)))
            return ro_invalid("the name '%s' is not UTF-8", item->name);

        item->value = run->in[first + i];
        if (place_item(item, text, is_bundle, &slices[i]))
            return ro_error_prepend("'%s': ", item->name);
    }

    RO_TRY(ro_make_folders_for(saving->path));
    return is_bundle ? ro_bundle_save(saving) : ro_v1_save(saving);
}

static ro_status save(ro_run *run) {
    ro_saving saving = {
        .count = run->num_inputs - (run->op->num_inputs - 1), .syncs = true, .sums = true};
    RO_TRY(get_path(run, PATH, &saving.path));

    saving.items = ro_calloc(saving.count, sizeof(ro_item));
    slice *slices = saving.items ? ro_calloc(saving.count, sizeof(slice)) : NULL;
    ro_status status = slices ? write_items(run, &saving, slices) : ro_failure();

    ro_free(saving.items);
    ro_free(slices);
    return status ? ro_error_prepend("cannot save '%s': ", saving.path) : RO_OK;
}

static ro_status open_bundles(const ro_run *run, ro_checkpoint **bundles, int64_t *count) {
    for (int64_t i = 0; i < run->in[0]->size; i++) {
        const char *prefix;
        RO_TRY(get_text(run, 0, i, &prefix));

        if ((bundles[*count] = ro_checkpoint_open(prefix)))
            ++*count;
        else if (ro_error_code() != RO_NOT_FOUND)
            return ro_failure();
        else if (!ro_attr_bool(run, "allow_missing_files"))
            return ro_invalid("there is no checkpoint '%s' to merge", prefix);
    }
    return *count > 0 ? RO_OK : ro_invalid("none of the checkpoints to merge exists");
}

static ro_status merge(ro_run *run) {
    const char *prefix;
    int64_t count = 0;
    RO_TRY(get_path(run, 1, &prefix));

    ro_checkpoint **bundles = ro_calloc(run->in[0]->size, sizeof(ro_checkpoint *));
    ro_status status = bundles ? open_bundles(run, bundles, &count) : ro_failure();
    if (!status)
        status = ro_merge_bundles(bundles, count, prefix, ro_attr_bool(run, "delete_old_dirs"),
                                  run->threads);

    while (count > 0)
        ro_unref(bundles[--count]);
    ro_free(bundles);
    return status;
}

/* ---- Restoring ------------------------------------------------------------------------------ */

static ro_status restore_one(ro_run *run, const ro_checkpoint *checkpoint, int32_t index) {
    ro_bytes text = run->num_inputs > SLICES ? ro_text_at(run->in[SLICES], index) : ro_bytes_of("");
    ro_dtype dtype = ro_output_dtype(run, index);
    const ro_record *record;
    const char *name;
    slice wanted;

    RO_TRY(get_text(run, NAMES, index, &name));
    RO_TRY(ro_find_record(checkpoint, name, &record));
    RO_TRY(text.size > 0 ? parse_slice(text, &wanted) : RO_OK);

    if (record->dtype != dtype)
        return ro_invalid("'%s' in '%s' holds %s, but %s was asked for", name, checkpoint->path,
                          record->dtype_name, ro_dtype_name(dtype));
    if (text.size > 0 && !ro_shape_equal(record->shape, ro_shape_of(&wanted.whole)))
        return ro_invalid("'%s' in '%s' has the shape %s, but the slice is '%.*s'", name,
                          checkpoint->path, ro_shape_text(record->shape), RO_BYTES_ARGS(text));

    const ro_box *box = text.size > 0 ? &wanted.box : NULL;
    return ro_output_take(run, index, ro_read_box(checkpoint, record, box, run->threads));
}

static ro_status restore(ro_run *run) {
    const char *path;

    RO_TRY(get_path(run, PATH, &path));
    for (int32_t input = NAMES; input < run->num_inputs; input++)
        RO_TRY(expect_size(run, input, run->num_outputs));

    ro_checkpoint *checkpoint = ro_checkpoint_open(path);
    ro_status status = checkpoint ? RO_OK : ro_failure();
    for (int32_t i = 0; !status && i < run->num_outputs; i++)
        status = restore_one(run, checkpoint, i);

    ro_unref(checkpoint);
    return status;
}

enum {
    SAVES = RO_OP_WRITES_FILES | RO_OP_STRINGS | RO_OP_KERNEL_SHAPES,
    RESTORES = RO_OP_READS_FILES | RO_OP_STRINGS | RO_OP_KERNEL_SHAPES
};

const ro_op_spec ro_saver_ops[] = {
    {
        .name = "SaveV2",
        .summary = "Writes tensors, or parts of larger ones, to a tensor bundle.",
        .inputs = "prefix: string; tensor_names: string; shape_and_slices: string; tensors: dtypes",
        .attrs = "dtypes: list(type) >= 1",
        .flags = SAVES,
        .kernel = save,
        .variant = RO_TENSOR_BUNDLE,
    },
    {
        .name = "Save",
        .summary = "Writes tensors to a V1 checkpoint.",
        .inputs = "filename: string; tensor_names: string; data: T",
        .attrs = "T: list(type) >= 1",
        .flags = SAVES,
        .kernel = save,
        .variant = RO_V1_CHECKPOINT,
    },
    {
        .name = "SaveSlices",
        .summary = "Writes tensors, or parts of larger ones, to a V1 checkpoint.",
        .inputs = "filename: string; tensor_names: string; shapes_and_slices: string; data: T",
        .attrs = "T: list(type) >= 1",
        .flags = SAVES,
        .kernel = save,
        .variant = RO_V1_CHECKPOINT,
    },
    {
        .name = "MergeV2Checkpoints",
        .summary = "Makes one tensor bundle of several, and removes those.",
        .inputs = "checkpoint_prefixes: string; destination_prefix: string",
        .attrs = "delete_old_dirs: bool = true; allow_missing_files: bool = false",
        .flags = SAVES | RO_OP_READS_FILES,
        .kernel = merge,
    },
    {
        .name = "RestoreV2",
        .summary = "Reads tensors, or parts of them, from a checkpoint.",
        .inputs = "prefix: string; tensor_names: string; shape_and_slices: string",
        .outputs = "tensors: dtypes",
        .attrs = "dtypes: list(type) >= 1",
        .flags = RESTORES,
        .kernel = restore,
    },
    {
        .name = "Restore",
        .summary = "Reads a tensor from a checkpoint.",
        .inputs = "file_pattern: string; tensor_name: string",
        .outputs = "tensor: dt",
        .attrs = "dt: type; preferred_shard: int = -1",
        .flags = RESTORES,
        .kernel = restore,
    },
    {
        .name = "RestoreSlice",
        .summary = "Reads a part of a tensor from a checkpoint.",
        .inputs = "file_pattern: string; tensor_name: string; shape_and_slice: string",
        .outputs = "tensor: dt",
        .attrs = "dt: type; preferred_shard: int = -1",
        .flags = RESTORES,
        .kernel = restore,
    },
    {0},
};
