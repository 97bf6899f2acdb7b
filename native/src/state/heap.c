/* The storage whose values are ordinary tensors, and whose undo records are a list. */
#include <string.h>

#include "core/memory.h"
#include "kernels/arithmetic.h"
#include "state/private.h"

/* The depth of a record that was given up, and is yet to be undone. */
enum { GIVEN_UP = INT32_MAX };

/* What keeping a part costs beside its elements. A value this small is kept whole. */
enum { RECORD_BYTES = 1024 };

/* A log of spans has room for about as much again as has been kept, up to this. */
enum { LOG_BYTES = 256 << 10 };

struct ro_undo {
    ro_undo *older;
    int32_t depth;
    ro_tensor *elements; /* The whole value, which may be NULL, or the elements of the part. */
    bool is_whole;

    ro_part part;
    int64_t logged; /* If it is for spans: how much of `elements` is a log of them. */
    int64_t cost;   /* In bytes, with the older parts back to a whole value. */
};

void ro_undo_free(ro_undo *list) {
    while (list) {
        ro_undo *record = list;
        list = record->older;
        ro_unref(record->elements);
        ro_free(record);
    }
}

static void push(ro_undo **list, ro_undo *record) {
    record->older = *list;
    *list = record;
}

static ro_undo *pop(ro_undo **list) {
    ro_undo *record = *list;
    *list = record->older;
    return record;
}

/* Once a depth has kept the whole value, its later changes need no record. */
static bool is_covered(const ro_undo *newest, int32_t depth) {
    return depth == 0 || (newest && newest->depth == depth && newest->is_whole);
}

/* ---- Parts ---------------------------------------------------------------------------------- */

static int64_t part_size(const ro_part *part) {
    int64_t size;

    if (part->span)
        return part->span->is_unused ? 0 : part->span->count;
    if (part->region)
        return ro_shape_size(ro_shape_of(&part->region->shape));
    return __builtin_mul_overflow(part->picks.count, part->width, &size) ? INT64_MAX : size;
}

static ro_undo *record_region(const ro_tensor *value, const ro_region *region, int32_t threads) {
    ro_undo *record = ro_calloc(1, sizeof *record + sizeof *region);
    if (record) {
        record->part.region = memcpy(record + 1, region, sizeof *region);
        record->elements = ro_region_read(region, value, threads);
    }
    return record;
}

static ro_undo *record_rows(const ro_tensor *value, const ro_part *part, int32_t threads) {
    const ro_picks *picks = &part->picks;
    size_t bytes = picks->count * (picks->wide ? sizeof(int64_t) : sizeof(int32_t));
    ro_undo *record = ro_calloc(1, sizeof *record + bytes);
    if (!record)
        return NULL;

    record->part.width = part->width;
    record->part.picks =
        (ro_picks){picks->count, memcpy(record + 1, picks->rows, bytes), .wide = picks->wide};
    record->elements = ro_tensor_alloc(value->dtype, RO_VECTOR(part_size(part)));
    if (record->elements) {
        int64_t row_bytes = part->width * ro_sizeof(value->dtype);
        ro_gather_rows(record->elements, value->data,
                       (ro_gather_layout){1, 1, value->size / part->width, row_bytes}, picks,
                       threads);
    }
    return record;
}

/* Spans come by the thousand, so they share records. An entry is the bytes, and then the span. */
static bool log_span(ro_undo *record, const ro_tensor *value, const ro_byte_span *span) {
    char *entry = (char *)record->elements->data + record->logged;
    int64_t bytes = span->count + (int64_t)sizeof *span;
    if (bytes > record->elements->size - record->logged)
        return false;

    memcpy(entry, (char *)value->data + span->first, span->count);
    memcpy(entry + span->count, span, sizeof *span);
    record->logged += bytes;
    return true;
}

static ro_undo *record_span(const ro_tensor *value, const ro_byte_span *span, int64_t room) {
    ro_undo *record = ro_calloc(1, sizeof *record);

    if (record && (record->elements = ro_tensor_alloc(RO_UINT8, RO_VECTOR(room))))
        log_span(record, value, span);
    return record;
}

static void put_spans_back(const ro_undo *record, ro_tensor *value) {
    const char *log = record->elements->data;

    for (int64_t end = record->logged; end > 0;) {
        ro_byte_span span;

        memcpy(&span, log + end - sizeof span, sizeof span);
        end -= span.count + (int64_t)sizeof span;
        memcpy((char *)value->data + span.first, log + end, span.count);
    }
}

static void put_back(const ro_undo *record, ro_tensor *value) {
    const ro_part *part = &record->part;
    ro_loop *assign;

    if (record->logged > 0) {
        put_spans_back(record, value);
        return;
    }

    ro_update_loop(RO_UPDATE_ASSIGN, record->elements, &assign);
    if (part->region)
        ro_region_update(part->region, value->data, assign, record->elements, 1);
    else
        ro_scatter_rows(value->data, part->width, &part->picks, RO_UPDATE_ASSIGN, assign,
                        record->elements, 1);
}

/* ---- Changing ------------------------------------------------------------------------------- */

static ro_status replace(ro_resource *resource, ro_tensor **value, int32_t depth, int32_t threads) {
    if (*value && ro_tensor_is_lent(*value)) {
        ro_tensor *own = ro_tensor_clone(*value, threads);
        if (!own)
            return ro_failure();

        ro_unref(*value); /* Whoever lent it to the op still holds it. */
        *value = own;
    }

    ro_tensor *old = resource->value;
    if (!is_covered(resource->undo, depth)) {
        ro_undo *record = ro_alloc(sizeof *record);
        if (!record)
            return ro_failure();

        *record = (ro_undo){.depth = depth, .elements = old, .is_whole = true};
        push(&resource->undo, record);
        old = NULL;
    }

    resource->value = *value;
    *value = old;
    return RO_OK;
}

static ro_status replace_by_copy(ro_resource *resource, int32_t depth, int32_t threads) {
    ro_tensor *copy = ro_kind_of(resource)->copy(resource->value, threads);
    ro_status status = copy ? replace(resource, &copy, depth, threads) : ro_failure();

    ro_unref(copy);
    return status;
}

/* Parts are kept until they would cost more than the whole. The value stays where it is. */
static ro_status keep_old(ro_resource *resource, const ro_part *part, int32_t depth,
                          int32_t threads) {
    const ro_tensor *value = resource->value;
    const int64_t kept = resource->undo ? resource->undo->cost : 0;
    int64_t cost = INT64_MAX;

    if (part && ro_dtype_in(value->dtype, RO_PLAIN) && part_size(part) < value->size)
        cost = kept + RECORD_BYTES + part_size(part) * ro_sizeof(value->dtype) +
               (part->span ? ro_min(kept, LOG_BYTES) : 0);

    bool is_whole = !part || cost > ro_tensor_bytes(value);
    ro_undo *record = is_whole       ? ro_calloc(1, sizeof *record)
                      : part->span   ? record_span(value, part->span, cost - kept)
                      : part->region ? record_region(value, part->region, threads)
                                     : record_rows(value, part, threads);
    if (record && is_whole)
        record->elements = ro_kind_of(resource)->copy(value, threads);
    if (!record || !record->elements) {
        ro_free(record);
        return ro_failure();
    }

    record->depth = depth;
    record->is_whole = is_whole;
    record->cost = is_whole ? 0 : cost;
    push(&resource->undo, record);
    return RO_OK;
}

static ro_status edit(ro_resource *resource, const ro_part *part, int32_t depth, int32_t threads) {
    if (!ro_tensor_is_writable(resource->value))
        return replace_by_copy(resource, depth, threads);
    if (is_covered(resource->undo, depth) || (part && part_size(part) == 0))
        return RO_OK;

    ro_undo *newest = resource->undo;
    if (part && part->span && newest && newest->depth == depth && newest->logged > 0 &&
        log_span(newest, resource->value, part->span))
        return RO_OK;
    return keep_old(resource, part, depth, threads);
}

static ro_status extend(ro_resource *resource, int64_t bytes, int32_t depth) {
    (void)depth;
    return ro_tensor_extend(&resource->value, bytes);
}

/* ---- Ending --------------------------------------------------------------------------------- */

/* A part goes back in place, so this needs memory only if a reader holds the changed value. */
static ro_status recover(ro_resource *resource, ro_undo **spent) {
    while (resource->undo && resource->undo->depth == GIVEN_UP) {
        ro_undo *record = resource->undo;

        if (record->is_whole) {
            ro_tensor *changed = resource->value;
            resource->value = record->elements;
            record->elements = changed;
        } else {
            RO_TRY(edit(resource, NULL, 0, 1));
            put_back(record, resource->value);
        }
        push(spent, pop(&resource->undo));
    }
    return RO_OK;
}

static void hand_outwards(ro_undo **records, int32_t depth, ro_undo **spent) {
    const ro_undo *outer = *records;
    while (outer && outer->depth == depth)
        outer = outer->older;

    while (*records != outer) {
        if (is_covered(outer, depth - 1)) {
            push(spent, pop(records));
        } else {
            (*records)->depth--;
            records = &(*records)->older;
        }
    }
}

static void end(ro_resource *resource, int32_t depth, bool commits, ro_undo **spent) {
    ro_undo **records = &resource->undo;

    for (; *records && (*records)->depth >= (commits ? GIVEN_UP : depth);
         records = &(*records)->older)
        (*records)->depth = GIVEN_UP;
    if (commits)
        hand_outwards(records, depth, spent);

    if (depth == 1) {
        ro_unref(resource->before);
        resource->before = NULL;
    }
}

/* ---- What other threads read ---------------------------------------------------------------- */

/* Gives the oldest whole value, and the records of the parts that were changed before that. */
static const ro_undo *oldest_whole(const ro_resource *resource, const ro_tensor **value) {
    const ro_undo *parts = resource->undo;

    *value = resource->value;
    for (const ro_undo *record = parts; record; record = record->older) {
        if (record->is_whole) {
            *value = record->elements;
            parts = record->older;
        }
    }
    return parts;
}

static bool committed(const ro_resource *resource, const ro_tensor **value) {
    *value = resource->before;
    return *value || !oldest_whole(resource, value);
}

static ro_status copy_committed(ro_resource *resource) {
    const ro_tensor *value;
    const ro_undo *parts = oldest_whole(resource, &value);

    if (!(resource->before = ro_tensor_clone(value, 1)))
        return ro_failure();
    for (; parts; parts = parts->older)
        put_back(parts, resource->before);
    return RO_OK;
}

const ro_storage ro_heap_storage = {
    .edit = edit,
    .extend = extend,
    .replace = replace,
    .end = end,
    .recover = recover,
    .committed = committed,
    .copy_committed = copy_committed,
};
