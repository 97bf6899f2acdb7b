/* A serialized Example, from which any features are asked in any form. */
#include "core/proto.h"
#include "draw.h"
#include "mutate.h"

enum { FEATURES = 1, BYTES_LIST = 1, FLOAT_LIST = 2, VALUE = 1, KINDS = 3 };

/* A key mostly holds the kind of list that has its place here. */
static const char keys[KINDS + 1] = "bfi";
static const ro_dtype dtypes[KINDS] = {RO_STRING, RO_FLOAT32, RO_INT64};

static int32_t draw_kind(int32_t key) {
    return one_in(16) ? draw(KINDS) : key;
}

static void put_list(ro_writer *sample, int32_t number) {
    int32_t list = ro_begin_field(sample, number);
    ro_wire wire = number == FLOAT_LIST ? RO_WIRE_FIXED32 : RO_WIRE_VARINT;

    for (int32_t count = draw(4); count > 0; count--) {
        if (number != BYTES_LIST && one_in(2)) {
            ro_put_number_field(sample, VALUE, wire, draw_int());
            continue;
        }

        /* Four small bytes are a string, a packed float, or packed integers. */
        ro_put_bytes_field(sample, VALUE, (ro_bytes){(const uint8_t *)"text", 4 * !one_in(4)});
    }
    ro_end_field(sample, list);
}

void write_sample(ro_writer *sample) {
    int32_t features = ro_begin_field(sample, FEATURES);

    for (int32_t count = draw(6); count > 0; count--) {
        int32_t key = draw(KINDS), entry = ro_begin_field(sample, FEATURES);

        ro_put_bytes_field(sample, RO_MAP_KEY, (ro_bytes){(const uint8_t *)keys + key, 1});
        int32_t value = ro_begin_field(sample, RO_MAP_VALUE);
        put_list(sample, BYTES_LIST + draw_kind(key));
        ro_end_field(sample, value);
        ro_end_field(sample, entry);
    }
    ro_end_field(sample, features);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    if (one_in(4))
        mutate_bytes(mutant, input);
    else
        mutate_message(mutant, input, "b|f|i|\x80|\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01");
}

static ro_tensor *key_tensor(int32_t key) {
    return keep(ro_tensor_from_string(keys + key, 1));
}

void fuzz_one(ro_bytes input) {
    seed_choices(input.size);
    draw_theme();

    int32_t key = draw(KINDS), dense_key = one_in(2) ? key : draw(KINDS);
    ro_dtype dtype = dtypes[draw_kind(key)];
    shape dims = {draw(3), {one_in(2) ? RO_UNKNOWN : 1 + draw(2), 1 + draw(2)}};
    bool is_sequence = dims.rank > 0 && dims.dims[0] == RO_UNKNOWN;

    /* The input is a batch beside an empty example. */
    ro_tensor *batch = keep(ro_tensor_from_strings((int64_t[]){2}, 1, (int64_t[]){0, input.size},
                                                   (const char *)input.data, input.size));
    ro_tensor *fallback = draw_elements(dtypes[dense_key], is_sequence ? (shape){0} : dims);
    step parse = {keep(ro_call_new("ParseExampleV2")),
                  {batch, draw_elements(RO_STRING, (shape){1, {2LL * draw(2)}}), key_tensor(key),
                   key_tensor(dense_key), key_tensor(key), fallback},
                  .num_inputs = 6};

    ro_call_set_int(parse.call, "num_sparse", 1);
    ro_call_set_int(parse.call, "sparse_types", dtype);
    ro_call_set_int(parse.call, "ragged_value_types", dtype);
    ro_call_set_int(parse.call, "ragged_split_types", RO_INT64);
    ro_call_set_shape(parse.call, "dense_shapes", dims.dims, dims.rank);
    if (one_in(16))
        fail_allocation(1 + draw(20));

    enum { INDICES, VALUES, SHAPE, DENSE, RAGGED_VALUES };
    ro_tensor *outputs[MOST_OUTPUTS];
    if (execute(&parse, outputs) < 0) {
        EXPECT(ro_error_code() == RO_INVALID_ARGUMENT || ro_error_code() == RO_RESOURCE_EXHAUSTED);
        return;
    }

    int64_t count = ro_tensor_size(outputs[VALUES]);
    EXPECT(count <= input.size && ((const int64_t *)ro_tensor_data(outputs[SHAPE]))[1] == count);
    EXPECT(is_same(outputs[VALUES], outputs[RAGGED_VALUES]));
}
