/* Ops that join, cut, measure and hash strings. */
#include "kernels/fingerprint.h"
#include "kernels/letters.h"
#include "ops/gradient.h"
#include "ops/texts.h"

/* ---- Joining -------------------------------------------------------------------------------- */

static ro_status join_rule(ro_run *run) {
    ro_dims dims = {0};
    bool may_grow = false;

    for (int32_t i = 0; i < run->num_inputs; i++) {
        ro_shape shape = run->in[i]->shape;

        may_grow |= shape.rank == RO_UNKNOWN;
        if (shape.rank > 0 && dims.rank == 0)
            ro_dims_set(&dims, shape);
        else if (shape.rank > 0 && !ro_dims_merge(&dims, shape))
            return ro_invalid("inputs must be scalars or have the shape %s, but inputs[%d] has %s",
                              ro_shape_text(ro_shape_of(&dims)), i, ro_shape_text(shape));
    }
    return ro_output(run, 0, may_grow && dims.rank == 0 ? RO_ANY_SHAPE : ro_shape_of(&dims));
}

static ro_status put_joined(const ro_run *run, const void *separator, int64_t index,
                            ro_writer *text) {
    for (int32_t i = 0; i < run->num_inputs; i++) {
        ro_put_bytes(text, ro_string_bytes(i > 0 ? separator : NULL));
        ro_put_bytes(text, ro_text_at(run->in[i], run->in[i]->shape.rank == 0 ? 0 : index));
    }
    return RO_OK;
}

static ro_status join(ro_run *run) {
    return ro_write_texts(run, put_joined, ro_attr_named(run, "separator").string);
}

/* The axes to join along, and the others. In each list, the first varies fastest. */
typedef struct reduction {
    ro_dims joined, kept;
    int64_t strides[RO_MAX_RANK];
} reduction;

/* `joined.rank` is RO_UNKNOWN unless all is known. */
static ro_status find_axes(const ro_run *run, reduction *axes, ro_dims *shape) {
    ro_shape input = run->in[0]->shape;
    bool keep_dims = ro_attr_bool(run, "keep_dims"), is_joined[RO_MAX_RANK] = {0};

    RO_TRY(ro_expect_ranks(run, 1, 0, 1));
    if (input.rank == RO_UNKNOWN || !ro_static_ints(run->in[1], &axes->joined)) {
        RO_TRY(ro_input_ints(run, 1, &axes->joined));
        return ro_dims_unknown(shape, keep_dims ? input.rank : RO_UNKNOWN);
    }

    for (int32_t i = 0; i < axes->joined.rank; i++) {
        int32_t axis;

        if (ro_axis("reduction_indices", axes->joined.dims[i], input.rank, &axis))
            return ro_fail(RO_OUT_OF_RANGE, "a shape of %s has no axis %" PRId64,
                           ro_shape_text(input), axes->joined.dims[i]);
        if (is_joined[axis])
            return ro_invalid("reduction_indices names axis %d twice", axis);
        is_joined[axis] = true;
        axes->joined.dims[i] = axis;
    }

    shape->rank = axes->kept.rank = 0;
    for (int32_t axis = 0, back = input.rank - 1; back >= 0; axis++, back--) {
        if (!is_joined[axis] || keep_dims)
            shape->dims[shape->rank++] = is_joined[axis] ? 1 : input.dims[axis];
        if (!is_joined[back])
            axes->kept.dims[axes->kept.rank++] = back;
    }
    return RO_OK;
}

static ro_status reduce_join_rule(ro_run *run) {
    reduction axes;
    ro_dims shape;

    RO_TRY(find_axes(run, &axes, &shape));
    return ro_output(run, 0, ro_shape_of(&shape));
}

/* Where the element of this number lies, counting along some of the axes. */
static int64_t offset_of(int64_t number, const ro_dims *axes, ro_shape shape,
                         const int64_t *strides) {
    int64_t offset = 0;

    for (const int64_t *axis = axes->dims; axis < axes->dims + axes->rank; axis++) {
        offset += number % shape.dims[*axis] * strides[*axis];
        number /= shape.dims[*axis];
    }
    return offset;
}

static ro_status put_reduced(const ro_run *run, const void *user, int64_t index, ro_writer *text) {
    const reduction *axes = user;
    const ro_tensor *input = run->in[0];
    ro_bytes separator = ro_attr_bytes(run, "separator");
    int64_t first = offset_of(index, &axes->kept, input->shape, axes->strides);

    for (int64_t i = 0; i < input->size / run->out[0]->size; i++) {
        int64_t offset = offset_of(i, &axes->joined, input->shape, axes->strides);

        ro_put(text, separator.data, i > 0 ? separator.size : 0);
        ro_put_bytes(text, ro_text_at(input, first + offset));
    }
    return RO_OK;
}

static ro_status reduce_join(ro_run *run) {
    reduction axes;
    ro_dims shape;

    RO_TRY(find_axes(run, &axes, &shape));
    ro_shape_strides(run->in[0]->shape, axes.strides);
    return ro_write_texts(run, put_reduced, &axes);
}

/* ---- Lengths and parts ---------------------------------------------------------------------- */

static bool counts_characters(const ro_run *run) {
    return !ro_bytes_equal(ro_attr_bytes(run, "unit"), "BYTE");
}

static int64_t length_of(ro_bytes text, bool in_characters) {
    int64_t length = text.size;

    for (int64_t i = 0; in_characters && i < text.size; i++)
        length -= ro_is_trail_byte(text.data[i]);
    return length;
}

static ro_status lengths(ro_run *run) {
    bool in_characters = counts_characters(run);

    for (int64_t i = 0; i < run->in[0]->size; i++)
        RO_TRY(ro_store_int(RO_INT32, run->out[0]->data, i,
                            length_of(ro_text_at(run->in[0], i), in_characters)));
    return RO_OK;
}

/* Takes up to `count` units off the front of `rest`. */
static ro_bytes take_units(ro_bytes *rest, int64_t count, bool in_characters) {
    int64_t size = in_characters ? 0 : ro_min(count, rest->size);
    ro_bytes taken = {0};

    for (; in_characters && count > 0 && size < rest->size; count--) {
        do
            size++;
        while (size < rest->size && ro_is_trail_byte(rest->data[size]));
    }
    ro_take(rest, size, &taken);
    return taken;
}

static ro_status substr_rule(ro_run *run) {
    RO_TRY(ro_expect_shape(run, 2, run->in[1]->shape));
    return ro_broadcast_rule(run);
}

/* The element of an input that broadcasting takes to this place in the output. */
static int64_t source_of(int64_t index, ro_shape input, ro_shape output) {
    int64_t source = 0, stride = 1;

    for (int32_t back = 1; back <= input.rank; back++) {
        source += index % input.dims[input.rank - back] * stride;
        stride *= input.dims[input.rank - back];
        index /= output.dims[output.rank - back];
    }
    return source;
}

static ro_status put_substr(const ro_run *run, const void *user, int64_t index, ro_writer *text) {
    bool in_characters = *(const bool *)user;
    ro_shape shape = run->out[0]->shape;
    ro_bytes rest = ro_text_at(run->in[0], source_of(index, run->in[0]->shape, shape));
    int64_t bounds = source_of(index, run->in[1]->shape, shape);
    int64_t pos = ro_int_at(run->in[1], bounds), len = ro_int_at(run->in[2], bounds);
    int64_t length = length_of(rest, in_characters);

    if (pos < -length || pos > length)
        return ro_invalid("pos %" PRId64 " is outside '%.*s', whose length is %" PRId64, pos,
                          RO_BYTES_ARGS(rest), length);

    take_units(&rest, pos < 0 ? pos + length : pos, in_characters);
    if (len >= 0 || in_characters)
        rest = take_units(&rest, len, in_characters);
    ro_put_bytes(text, rest);
    return RO_OK;
}

static ro_status substr(ro_run *run) {
    return ro_write_texts(run, put_substr, &(bool){counts_characters(run)});
}

static ro_status strip(ro_run *run) {
    for (int64_t i = 0; i < run->in[0]->size; i++)
        RO_TRY(ro_set_text(run->out[0], i, ro_stripped(ro_text_at(run->in[0], i))));
    return RO_OK;
}

/* ---- Case ----------------------------------------------------------------------------------- */

static ro_status case_rule(ro_run *run) {
    ro_bytes encoding = ro_attr_bytes(run, "encoding");

    if (encoding.size > 0 && !ro_bytes_equal(encoding, "utf-8"))
        return ro_invalid("encoding must be 'utf-8', or '' for ASCII, but it is '%.*s'",
                          RO_BYTES_ARGS(encoding));
    return ro_same_shape_rule(run);
}

static ro_status put_in_case(const ro_run *run, const void *user, int64_t index, ro_writer *text) {
    bool upper = run->op->spec.variant;

    if (ro_string_bytes(user).size > 0) {
        ro_put_in_case(text, ro_text_at(run->in[0], index), upper);
        return RO_OK;
    }

    ro_put_bytes(text, ro_text_at(run->in[0], index));
    for (int32_t i = 0, first = upper ? 'a' : 'A'; i < text->size; i++) {
        if (text->data[i] >= first && text->data[i] <= first + ('z' - 'a'))
            text->data[i] ^= 'a' ^ 'A';
    }
    return RO_OK;
}

static ro_status change_case(ro_run *run) {
    return ro_write_texts(run, put_in_case, ro_attr_named(run, "encoding").string);
}

/* ---- Hashing -------------------------------------------------------------------------------- */

enum { FARM, MURMUR };

static ro_status hash(ro_run *run) {
    uint64_t num_buckets = ro_attr_int(run, "num_buckets"), *buckets = run->out[0]->data;
    uint64_t (*function)(ro_bytes) =
        run->op->spec.variant == FARM ? ro_fingerprint : ro_murmur_hash;

    for (int64_t i = 0; i < run->in[0]->size; i++)
        buckets[i] = function(ro_text_at(run->in[0], i)) % num_buckets;
    return RO_OK;
}

#define UNIT "unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE'"

#define CASE_OP(upper)                                                                             \
    .inputs = "input: string", .outputs = "output: string", .attrs = "encoding: string = ''",      \
    .shape = case_rule, .kernel = change_case, .variant = (upper)

#define HASH_OP(function)                                                                          \
    .outputs = "output: int64", .attrs = "num_buckets: int >= 1", .shape = ro_same_shape_rule,     \
    .kernel = hash, .variant = (function)

const ro_op_spec ro_string_ops[] = {
    {
        .name = "StringJoin",
        .summary = "Joins tensors of strings element by element. Scalars go with every element.",
        .inputs = "inputs: N * string",
        .outputs = "output: string",
        .attrs = "N: int >= 0; separator: string = ''",
        .shape = join_rule,
        .kernel = join,
    },
    {
        .name = "ReduceJoin",
        .summary = "Joins the strings along axes, of which the first varies fastest.",
        .inputs = "inputs: string; reduction_indices: int32",
        .outputs = "output: string",
        .attrs = "keep_dims: bool = false; separator: string = ''",
        .shape = reduce_join_rule,
        .kernel = reduce_join,
    },
    {
        .name = "StringLength",
        .summary = "Counts the bytes or the characters of each string.",
        .inputs = "input: string",
        .outputs = "output: int32",
        .attrs = UNIT,
        .shape = ro_same_shape_rule,
        .kernel = lengths,
    },
    {
        .name = "Substr",
        .summary = "Takes up to len units from pos, which may count from the end.",
        .inputs = "input: string; pos: T; len: T",
        .outputs = "output: string",
        .attrs = "T: {int32, int64}; " UNIT,
        .shape = substr_rule,
        .kernel = substr,
    },
    {
        .name = "StringStrip",
        .summary = "Drops ASCII white space from both ends of each string.",
        .inputs = "input: string",
        .outputs = "output: string",
        .shape = ro_same_shape_rule,
        .kernel = strip,
    },
    {.name = "StringLower", .summary = "Turns capitals into small letters.", CASE_OP(false)},
    {.name = "StringUpper", .summary = "Turns small letters into capitals.", CASE_OP(true)},
    {
        .name = "StringToHashBucketFast",
        .summary = "Gives each string's FarmHash fingerprint, modulo num_buckets.",
        .inputs = "input: string",
        HASH_OP(FARM),
    },
    {
        .name = "StringToHashBucket",
        .summary = "Gives each string's MurmurHash, modulo num_buckets.",
        .inputs = "string_tensor: string",
        HASH_OP(MURMUR),
    },
    {0},
};
