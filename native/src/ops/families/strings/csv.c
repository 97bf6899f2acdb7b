/* Reading CSV records into a tensor for each column. */
#include "core/memory.h"
#include "core/utf8.h"
#include "kernels/numerals.h"
#include "ops/texts.h"

static ro_status csv_rule(ro_run *run) {
    const ro_list *columns = ro_attr_named(run, "select_cols").list;
    ro_bytes delimiter = ro_attr_bytes(run, "field_delim");

    if (delimiter.size != 1)
        return ro_invalid("field_delim must be one byte, but it is '%.*s'",
                          RO_BYTES_ARGS(delimiter));
    if (columns->count > 0 && columns->count != run->num_outputs)
        return ro_invalid("select_cols names %d columns, but there are %d record_defaults",
                          columns->count, run->num_outputs);
    for (int32_t i = 0; i < columns->count; i++) {
        if (columns->items[i].i <= (i > 0 ? columns->items[i - 1].i : -1))
            return ro_invalid("select_cols must rise from 0 or more, but item %d is %" PRId64, i,
                              columns->items[i].i);
    }

    for (int32_t i = 0; i < run->num_outputs; i++) {
        RO_TRY(ro_expect_ranks(run, 1 + i, 0, 1));
        if (run->in[1 + i]->size > 1)
            return ro_invalid(
                "a field has one default or none, but record_defaults[%d] has %" PRId64, i,
                run->in[1 + i]->size);
        RO_TRY(ro_output(run, i, run->in[0]->shape));
    }
    return RO_OK;
}

typedef struct csv_reader {
    uint8_t delimiter;
    bool has_quotes;
    ro_bytes rest;
    bool has_field; /* Whether another field follows, which may be an empty one. */
    ro_writer field;
} csv_reader;

static bool is_line_end(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

/* What an editor leaves around a line is no part of it. */
static ro_status begin_record(csv_reader *csv, ro_bytes record) {
    RO_TRY(ro_take_byte_order_mark(&record, RO_INVALID_ARGUMENT));
    while (record.size > 0 && is_line_end(record.data[0]))
        record = (ro_bytes){record.data + 1, record.size - 1};
    while (record.size > 0 && is_line_end(record.data[record.size - 1]))
        record.size--;

    csv->rest = record;
    csv->has_field = record.size > 0;
    return RO_OK;
}

static ro_status take_quoted(csv_reader *csv) {
    for (;;) {
        const uint8_t *quote = memchr(csv->rest.data, '"', csv->rest.size);
        ro_bytes part;

        if (!quote || !ro_take(&csv->rest, quote + 1 - csv->rest.data, &part))
            return ro_invalid("a quoted field has no closing quote");

        bool is_doubled = ro_take_prefix(&csv->rest, "\"");
        ro_put(&csv->field, part.data, part.size - !is_doubled);
        if (is_doubled)
            continue;
        if (csv->rest.size > 0 && csv->rest.data[0] != csv->delimiter)
            return ro_invalid("a quote inside a quoted field must be doubled");
        return RO_OK;
    }
}

static ro_status take_bare(csv_reader *csv) {
    ro_bytes part = {csv->rest.data, 0};

    for (; part.size < csv->rest.size && part.data[part.size] != csv->delimiter; part.size++) {
        uint8_t byte = part.data[part.size];
        if (is_line_end(byte) || (byte == '"' && csv->has_quotes))
            return ro_invalid("a field that holds a %s must be quoted",
                              byte == '"' ? "quote" : "line end");
    }
    ro_take(&csv->rest, part.size, &part);
    ro_put_bytes(&csv->field, part);
    return RO_OK;
}

/* Gives the next field without its quotes. A NUL follows it. */
static ro_status take_field(csv_reader *csv, ro_bytes *field) {
    csv->field.size = 0;
    RO_TRY(csv->has_quotes && ro_take_prefix(&csv->rest, "\"") ? take_quoted(csv) : take_bare(csv));
    csv->has_field = ro_take(&csv->rest, 1, field);

    ro_put(&csv->field, "", 1);
    *field = (ro_bytes){csv->field.data, csv->field.size - 1};
    return csv->field.status;
}

static ro_status store_field(ro_run *run, int32_t output, int64_t record, ro_bytes field) {
    const ro_tensor *fallback = run->in[1 + output];
    ro_tensor *values = run->out[output];

    if (field.size > 0 && ro_bytes_compare(field, ro_attr_bytes(run, "na_value")) != 0)
        return (values->dtype == RO_STRING ? ro_set_text : ro_read_number)(values, record, field);
    if (fallback->size == 0)
        return ro_invalid("it is missing, and has no default");

    ro_copy_elements(values, record, fallback, 0, 1);
    return RO_OK;
}

static ro_status read_record(ro_run *run, csv_reader *csv, int64_t record) {
    const ro_list *selected = ro_attr_named(run, "select_cols").list;
    int64_t needed =
        selected->count ? selected->items[selected->count - 1].i : run->num_outputs - 1;
    int64_t column = 0;
    int32_t output = 0;

    RO_TRY(begin_record(csv, ro_text_at(run->in[0], record)));
    for (; csv->has_field && (selected->count == 0 || column <= needed); column++) {
        bool is_wanted = selected->count ? column == selected->items[output].i : column <= needed;
        ro_bytes field;

        if (take_field(csv, &field) || (is_wanted && store_field(run, output++, record, field)))
            return ro_error_prepend("field %" PRId64 ": ", column);
    }
    if (column - 1 != needed)
        return ro_invalid("it has %" PRId64 " fields that '%c' separates, but needs %" PRIu64,
                          column, csv->delimiter, (uint64_t)needed + 1);
    return RO_OK;
}

/* Shows the record, and points out what may well be its real delimiter. */
static ro_status blame_record(const ro_run *run, const csv_reader *csv, int64_t index) {
    ro_bytes record = ro_text_at(run->in[0], index);

    for (const char *other = ";\t,"; *other; other++) {
        if (*other != csv->delimiter && memchr(record.data, *other, record.size)) {
            ro_error_append("; if '%c' separates the fields, make it field_delim", *other);
            break;
        }
    }
    return ro_error_prepend("record %" PRId64 ", '%.*s': ", index, RO_BYTES_ARGS(record));
}

static ro_status decode_csv(ro_run *run) {
    csv_reader csv = {.delimiter = ro_attr_bytes(run, "field_delim").data[0],
                      .has_quotes = ro_attr_bool(run, "use_quote_delim")};
    ro_status status = RO_OK;

    for (int64_t i = 0; i < run->in[0]->size && status == RO_OK; i++) {
        if (read_record(run, &csv, i))
            status = blame_record(run, &csv, i);
    }
    ro_free(csv.field.data);
    return status;
}

const ro_op_spec ro_csv_ops[] = {
    {
        .name = "DecodeCSV",
        .summary = "Reads CSV records into a tensor for each column.",
        .inputs = "records: string; record_defaults: OUT_TYPE",
        .outputs = "output: OUT_TYPE",
        .attrs = "OUT_TYPE: list({float, double, int32, int64, string}) >= 1; "
                 "field_delim: string = ','; use_quote_delim: bool = true; na_value: string = ''; "
                 "select_cols: list(int) = []",
        .shape = csv_rule,
        .kernel = decode_csv,
    },
    {0},
};
