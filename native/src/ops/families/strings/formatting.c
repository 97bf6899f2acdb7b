/* Ops that write tensors as text, and print that. */
#include <stdio.h>

#include "core/memory.h"
#include "kernels/numerals.h"
#include "ops/gradient.h"
#include "ops/texts.h"
#include "state/context.h"

static uint64_t unsigned_at(const ro_tensor *tensor, int64_t index) {
    return tensor->dtype == RO_UINT64 ? ((const uint64_t *)tensor->data)[index]
                                      : (uint64_t)ro_int_at(tensor, index);
}

/* ---- Element by element --------------------------------------------------------------------- */

enum { MOST_WIDTH = 1 << 16 };

static ro_status as_string_rule(ro_run *run) {
    static const char fills[] = {' ', '+', '-', '0', '#'};
    ro_dtype dtype = run->in[0]->dtype;
    ro_bytes fill = ro_attr_bytes(run, "fill");
    int64_t precision = ro_attr_int(run, "precision");
    int32_t notations = ro_attr_bool(run, "scientific") + ro_attr_bool(run, "shortest");

    if (!ro_dtype_in(dtype, RO_FLOATS) && (notations > 0 || precision >= 0))
        return ro_invalid("precision, scientific and shortest are for floats, but input is %s",
                          ro_dtype_name(dtype));
    if (notations > 1)
        return ro_invalid("scientific and shortest cannot both be true");
    if (fill.size > 1 || (fill.size == 1 && !memchr(fills, fill.data[0], sizeof fills)))
        return ro_invalid("fill must be empty, ' ', '+', '-', '0' or '#', but it is '%.*s'",
                          RO_BYTES_ARGS(fill));
    if (ro_max(precision, ro_attr_int(run, "width")) > MOST_WIDTH)
        return ro_invalid("width and precision must be at most %d", MOST_WIDTH);
    return ro_same_shape_rule(run);
}

/* `user` is a format of printf that takes a width, a precision and the element. */
static ro_status put_as_string(const ro_run *run, const void *user, int64_t index,
                               ro_writer *text) {
    const ro_tensor *input = run->in[0];
    int width = (int)ro_max(ro_attr_int(run, "width"), 0);
    int precision = (int)ro_max(ro_attr_int(run, "precision"), -1);

    if (ro_dtype_in(input->dtype, RO_FLOATS)) {
        ro_put_format(text, user, width, precision,
                      ro_load_float(input->dtype, input->data, index));
    } else if (ro_dtype_in(input->dtype, RO_INTEGERS)) {
        ro_put_format(text, user, width, precision, unsigned_at(input, index));
    } else if (input->dtype == RO_BOOL) {
        ro_put_text(text, ro_int_at(input, index) ? "true" : "false");
    } else {
        ro_bytes string = ro_text_at(input, index);
        bool pads_right = *ro_attr_string(run, "fill") == '-';

        ro_put(text, string.data, pads_right ? string.size : 0);
        ro_put_format(text, "%*s", (int)ro_max(width - string.size, 0), "");
        ro_put(text, string.data, pads_right ? 0 : string.size);
    }
    return RO_OK;
}

static ro_status as_string(ro_run *run) {
    ro_dtype dtype = run->in[0]->dtype;
    const char *conversion = ro_dtype_in(dtype, RO_SIGNED)     ? PRId64
                             : ro_dtype_in(dtype, RO_UNSIGNED) ? PRIu64
                             : ro_attr_bool(run, "scientific") ? "e"
                             : ro_attr_bool(run, "shortest")   ? "g"
                                                               : "f";
    char format[16];

    snprintf(format, sizeof format, "%%%.1s*.*%s", ro_attr_string(run, "fill"), conversion);
    return ro_write_texts(run, put_as_string, format);
}

/* ---- Summaries of whole tensors ------------------------------------------------------------- */

static void put_quoted(ro_writer *text, ro_bytes string) {
    static const char escaped[] = "\n\r\t\"'\\", letters[] = "nrt\"'\\";

    ro_put_text(text, "\"");
    for (const uint8_t *byte = string.data; byte < string.data + string.size; byte++) {
        const char *found = *byte ? strchr(escaped, *byte) : NULL;

        if (found)
            ro_put_format(text, "\\%c", letters[found - escaped]);
        else if (*byte < ' ' || *byte == 0x7f)
            ro_put_format(text, "\\%03o", *byte);
        else
            ro_put(text, byte, 1);
    }
    ro_put_text(text, "\"");
}

/* With the digits that every value of the dtype keeps, or with all if those would change it. */
static void put_float(ro_writer *text, double value, bool is_double) {
    int32_t start = text->size;
    double wide = 0;
    float narrow = 0;
    ro_tensor read;

    ro_stack_view(&read, is_double ? RO_FLOAT64 : RO_FLOAT32, RO_SCALAR, 1,
                  is_double ? (void *)&wide : &narrow);
    ro_put_format(text, "%.*g", is_double ? 15 : 6, value);
    if (text->status == RO_OK)
        text->status = ro_read_number(&read, 0, (ro_bytes){text->data + start, text->size - start});

    if ((is_double ? wide : narrow) != value) {
        text->size = start;
        ro_put_format(text, "%.*g", is_double ? 17 : 9, value);
    }
}

static void put_element(ro_writer *text, const ro_tensor *tensor, int64_t index, bool quotes) {
    ro_dtype dtype = tensor->dtype;

    if (dtype == RO_STRING)
        (quotes ? put_quoted : ro_put_bytes)(text, ro_text_at(tensor, index));
    else if (ro_dtype_in(dtype, RO_OBJECTS))
        ro_put_format(text, "<%s>", ro_dtype_name(dtype));
    else if (ro_dtype_in(dtype, RO_FLOATS))
        put_float(text, ro_load_float(dtype, tensor->data, index), dtype == RO_FLOAT64);
    else if (ro_dtype_in(dtype, RO_SIGNED))
        ro_put_format(text, "%" PRId64, ro_int_at(tensor, index));
    else
        ro_put_format(text, "%" PRIu64, unsigned_at(tensor, index));
}

/* Between the parts along an axis: a line for each axis within it, and an indent to match. */
static void put_gap(ro_writer *text, int32_t axis, int32_t rank) {
    for (int32_t inner = axis + 1; inner < rank; inner++)
        ro_put_text(text, "\n");
    ro_put_format(text, "%*s", axis + 1 < rank ? axis + 1 : 1, "");
}

/* Part `index` of those that have the axes from `axis` on. It shows `edge` items at each end. */
static void put_part(ro_writer *text, const ro_tensor *tensor, int32_t axis, int64_t index,
                     int64_t edge) {
    if (axis == tensor->shape.rank) {
        put_element(text, tensor, index, true);
        return;
    }

    int64_t length = tensor->shape.dims[axis];
    ro_put_text(text, "[");
    for (int64_t i = 0; i < length && text->status == RO_OK; i++) {
        bool is_cut = i == edge && length - edge > edge;

        if (i > 0 || is_cut)
            put_gap(text, axis, tensor->shape.rank);
        if (is_cut) {
            ro_put_text(text, "...");
            i = length - edge - 1;
        } else {
            put_part(text, tensor, axis + 1, index * length + i, edge);
        }
    }
    ro_put_text(text, "]");
}

/* Takes the text before the next placeholder, and that. False if there is none. */
static bool take_literal(ro_bytes *rest, ro_bytes placeholder, ro_bytes *literal) {
    for (int64_t size = 0; size + placeholder.size <= rest->size; size++) {
        if (memcmp(rest->data + size, placeholder.data, placeholder.size) == 0)
            return ro_take(rest, size, literal) && ro_take(rest, placeholder.size, &placeholder);
    }
    return false;
}

static ro_status format_rule(ro_run *run) {
    enum { MOST_PLACEHOLDER = 1024 }; /* Looking for one costs its length at each byte. */
    ro_bytes rest = ro_attr_bytes(run, "template"), placeholder = ro_attr_bytes(run, "placeholder");
    int64_t count = 0;

    if (placeholder.size < 1 || placeholder.size > MOST_PLACEHOLDER)
        return ro_invalid("placeholder must have 1 to %d bytes", MOST_PLACEHOLDER);
    for (ro_bytes literal; take_literal(&rest, placeholder, &literal);)
        count++;

    if (count != run->num_inputs)
        return ro_invalid("the template has %" PRId64 " placeholders, but there are %d inputs",
                          count, run->num_inputs);
    return ro_scalar_rule(run);
}

static ro_status put_template(const ro_run *run, const void *user, int64_t index, ro_writer *text) {
    ro_bytes rest = ro_string_bytes(user), literal;
    int64_t edge = ro_attr_int(run, "summarize");

    for (; take_literal(&rest, ro_attr_bytes(run, "placeholder"), &literal); index++) {
        ro_put_bytes(text, literal);
        put_part(text, run->in[index], 0, 0, run->in[index]->size > 0 ? edge : 0);
    }
    ro_put_bytes(text, rest);
    return RO_OK;
}

static ro_status format(ro_run *run) {
    return ro_write_texts(run, put_template, ro_attr_named(run, "template").string);
}

/* ---- Printing ------------------------------------------------------------------------------- */

/* In one write, so that the lines of threads do not mix. A closed stream is no failure. */
static ro_status send(ro_writer *text, FILE *stream) {
    if (text->status == RO_OK && text->size > 0 && fwrite(text->data, text->size, 1, stream) == 1)
        (void)fflush(stream);

    ro_free(text->data);
    return text->status;
}

static ro_status print_rule(ro_run *run) {
    ro_bytes name = ro_attr_bytes(run, "output_stream");
    static const char *const streams[] = {"stdout", "stderr", "log(info)", "log(warning)",
                                          "log(error)"};

    for (int32_t i = 0; i < RO_COUNT(streams); i++) {
        if (ro_bytes_equal(name, streams[i]))
            return ro_expect_rank(run, 0, 0);
    }
    return ro_invalid("output_stream must be stdout, stderr or a level of the log, since a graph "
                      "may not print to a file, but it is '%.*s'",
                      RO_BYTES_ARGS(name));
}

static ro_status print(ro_run *run) {
    ro_writer text = {0};

    ro_put_bytes(&text, ro_text_at(run->in[0], 0));
    ro_put_bytes(&text, ro_attr_bytes(run, "end"));
    return send(&text, strcmp(ro_attr_string(run, "output_stream"), "stdout") ? stderr : stdout);
}

static ro_status print_in_passing(ro_run *run) {
    int64_t first_n = ro_attr_int(run, "first_n"), limit = ro_attr_int(run, "summarize");
    ro_writer text = {0};

    /* A stream of the context counts the runs of the node, as it would count its draws. */
    if (first_n >= 0) {
        const char *reader = run->node ? run->node : ro_attr_string(run, "message");
        ro_draw draw;

        RO_TRY(ro_context_draw(run->context, INT64_MIN, first_n, reader, &draw));
        if (draw.number >= (uint64_t)first_n)
            return RO_OK;
    }

    ro_put_bytes(&text, ro_attr_bytes(run, "message"));
    for (int32_t input = 1; input < run->num_inputs; input++) {
        const ro_tensor *data = run->in[input];
        int64_t shown = limit < 0 ? data->size : ro_min(data->size, limit);

        ro_put_text(&text, "[");
        for (int64_t i = 0; i < shown; i++) {
            ro_put_text(&text, i > 0 ? " " : "");
            put_element(&text, data, i, false);
        }
        ro_put_text(&text, shown < data->size ? "...]" : "]");
    }
    ro_put_text(&text, "\n");
    return send(&text, stderr);
}

const ro_op_spec ro_formatting_ops[] = {
    {
        .name = "AsString",
        .summary = "Writes each element as text, as printf would with fill for its flag.",
        .inputs = "input: T",
        .outputs = "output: string",
        .attrs =
            "T: {realnumbertype, bool, string}; precision: int = -1; scientific: bool = false; "
            "shortest: bool = false; width: int = -1; fill: string = ''",
        .shape = as_string_rule,
        .kernel = as_string,
        .gradient = ro_no_gradient,
    },
    {
        .name = "StringFormat",
        .summary = "Replaces each placeholder in a template with a summary of a tensor.",
        .inputs = "inputs: T",
        .outputs = "output: string",
        .attrs = "T: list(type) >= 0; template: string = '%s'; placeholder: string = '%s'; "
                 "summarize: int = 3",
        .flags = RO_OP_OBJECTS,
        .shape = format_rule,
        .kernel = format,
        .gradient = ro_no_gradient,
    },
    {
        .name = "PrintV2",
        .summary = "Prints a string to the standard output or the standard error stream.",
        .inputs = "input: string",
        .attrs = "output_stream: string = 'stderr'; end: string = '\\n'",
        .flags = RO_OP_STATEFUL,
        .shape = print_rule,
        .kernel = print,
    },
    {
        .name = "Print",
        .summary = "Gives its input, and prints the first elements of the data.",
        .inputs = "input: T; data: U",
        .outputs = "output: T",
        .attrs = "T: type; U: list(type) >= 0; message: string = ''; first_n: int = -1; "
                 "summarize: int = 3",
        .flags = RO_OP_STATEFUL | RO_OP_OBJECTS,
        .shape = ro_identity_rule,
        .kernel = print_in_passing,
        .gradient = ro_identity_gradient,
    },
    {0},
};
