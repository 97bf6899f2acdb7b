/* Ops that read tensors out of files, raw bytes and numerals. */
#include "kernels/numerals.h"
#include "ops/files.h"
#include "ops/texts.h"

/* ---- Files ---------------------------------------------------------------------------------- */

static ro_status file_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 0));
    return ro_scalar_rule(run);
}

static ro_status read_file(ro_run *run) {
    return ro_read_file(run->out[0], ro_text_at(run->in[0], 0));
}

/* ---- Raw bytes ------------------------------------------------------------------------------ */

/* How many bytes each string gives, or RO_UNKNOWN_INT. */
static ro_status record_bytes(const ro_run *run, int64_t *bytes) {
    const ro_tensor *input = run->in[0];

    if (run->num_inputs > 1) {
        RO_TRY(ro_input_int(run, 1, bytes));
        if (*bytes != RO_UNKNOWN_INT && *bytes < 1)
            return ro_invalid("fixed_length must be positive, but it is %" PRId64, *bytes);
        return RO_OK;
    }

    *bytes = ro_is_building(run) ? RO_UNKNOWN_INT : input->size ? ro_text_at(input, 0).size : 0;
    for (int64_t i = 1; !ro_is_building(run) && i < input->size; i++) {
        if (ro_text_at(input, i).size != *bytes)
            return ro_invalid("the strings must have one length, but string 0 has %" PRId64
                              " bytes and string %" PRId64 " has %" PRId64,
                              *bytes, i, ro_text_at(input, i).size);
    }
    return RO_OK;
}

static ro_status raw_rule(ro_run *run) {
    ro_dtype dtype = ro_attr_dtype(run, "out_type");
    int64_t bytes;
    ro_dims dims;

    RO_TRY(record_bytes(run, &bytes));
    if (bytes != RO_UNKNOWN_INT && bytes % ro_sizeof(dtype) != 0)
        return ro_invalid("%" PRId64 " bytes are not a whole number of %s elements", bytes,
                          ro_dtype_name(dtype));

    ro_dims_set(&dims, run->in[0]->shape);
    RO_TRY(ro_dims_push(&dims, bytes == RO_UNKNOWN_INT ? RO_UNKNOWN : bytes / ro_sizeof(dtype)));
    return ro_output(run, 0, ro_shape_of(&dims));
}

static ro_status decode_raw(ro_run *run) {
    ro_tensor *output = run->out[0];
    int64_t bytes = ro_tensor_bytes(output) / run->in[0]->size;
    int64_t flip = ro_attr_bool(run, "little_endian") ? 0 : ro_sizeof(output->dtype) - 1;
    uint8_t *row = output->data;

    for (int64_t i = 0; i < run->in[0]->size; i++, row += bytes) {
        ro_bytes text = ro_text_at(run->in[0], i);

        if (flip == 0 && text.size >= bytes && output->dtype != RO_BOOL) {
            memcpy(row, text.data, bytes);
            continue;
        }
        for (int64_t place = 0; place < bytes; place++) {
            uint8_t byte = place < text.size ? text.data[place] : 0;
            row[place ^ flip] = output->dtype == RO_BOOL ? byte != 0 : byte;
        }
    }
    return RO_OK;
}

/* ---- Numerals ------------------------------------------------------------------------------- */

static ro_status to_number(ro_run *run) {
    for (int64_t i = 0; i < run->in[0]->size; i++)
        RO_TRY(ro_read_number(run->out[0], i, ro_text_at(run->in[0], i)));
    return RO_OK;
}

#define RAW_OP(more_dtypes)                                                                        \
    .outputs = "output: out_type",                                                                 \
    .attrs = "out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, "          \
             "bfloat16" more_dtypes "}; little_endian: bool = true",                               \
    .shape = raw_rule, .kernel = decode_raw

const ro_op_spec ro_decoding_ops[] = {
    {
        .name = "ReadFile",
        .summary = "Gives the bytes of a file.",
        .inputs = "filename: string",
        .outputs = "contents: string",
        .flags = RO_OP_READS_FILES,
        .shape = file_rule,
        .kernel = read_file,
    },
    {
        .name = "DecodeRaw",
        .summary = "Reads the bytes of strings of one length as numbers, along a new last axis.",
        .inputs = "bytes: string",
        RAW_OP(", bool"),
    },
    {
        .name = "DecodePaddedRaw",
        .summary = "Is DecodeRaw for strings that are cut, or padded with zeros, to a length.",
        .inputs = "input_bytes: string; fixed_length: int32",
        RAW_OP(""),
    },
    {
        .name = "StringToNumber",
        .summary = "Reads each string as a number.",
        .inputs = "string_tensor: string",
        .outputs = "output: out_type",
        .attrs = "out_type: {float, double, int32, int64, uint32, uint64} = DT_FLOAT",
        .shape = ro_same_shape_rule,
        .kernel = to_number,
    },
    {0},
};
