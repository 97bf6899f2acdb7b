#include "ops/families/tables/vocabulary.h"

#include "core/utf8.h"
#include "kernels/numerals.h"

/* Takes what comes before a separator off the front, and the separator. False if there is none. */
static bool take_until(ro_bytes *rest, char separator, ro_bytes *taken) {
    const uint8_t *found = memchr(rest->data, separator, rest->size);

    ro_take(rest, found ? found - rest->data : rest->size, taken);
    return found && ro_take(rest, 1, &(ro_bytes){0});
}

static ro_bytes take_line(ro_bytes *rest, char line_end) {
    ro_bytes line;

    take_until(rest, line_end, &line);
    while (line.size > 0 && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

static ro_status find_column(ro_bytes line, int64_t column, char delimiter, ro_bytes *field) {
    *field = line;

    for (int64_t i = 0; i <= column; i++) {
        if (!take_until(&line, delimiter, field) && i < column)
            return ro_invalid("it needs %" PRId64 " columns, but it has %" PRId64, column + 1,
                              i + 1);
    }
    return RO_OK;
}

static ro_status set_field(ro_tensor *vector, int64_t row, ro_bytes field) {
    if (vector->dtype == RO_STRING)
        return ro_set_text(vector, row, field);

    ro_string *numeral = ro_string_new((const char *)field.data, field.size);
    ro_status status =
        numeral ? ro_read_number(vector, row, ro_string_bytes(numeral)) : ro_failure();
    ro_unref(numeral);
    return status;
}

static ro_status parse_line(ro_bytes line, int64_t row, const ro_vocabulary_format *format,
                            ro_tensor **vectors) {
    if (line.size == 0)
        return ro_invalid("it is empty");

    for (int32_t i = 0; i < 2; i++) {
        ro_bytes field;

        if (format->columns[i] == RO_LINE_NUMBER) {
            ((int64_t *)vectors[i]->data)[row] = row + format->offset;
        } else {
            RO_TRY(find_column(line, format->columns[i], format->delimiter, &field));
            RO_TRY(set_field(vectors[i], row, field));
        }
    }
    return RO_OK;
}

static ro_status check_format(const ro_vocabulary_format *format) {
    const uint32_t readable =
        1 << RO_STRING | 1 << RO_INT32 | 1 << RO_INT64 | 1 << RO_FLOAT32 | 1 << RO_FLOAT64;

    for (int32_t i = 0; i < 2; i++) {
        bool is_number = format->columns[i] == RO_LINE_NUMBER;

        if (!ro_dtype_in(format->dtypes[i], is_number ? 1 << RO_INT64 : readable))
            return ro_invalid("the table's %s are %s, which %s cannot give", i ? "values" : "keys",
                              ro_dtype_name(format->dtypes[i]),
                              is_number ? "line numbers, being int64," : "text");
    }
    return RO_OK;
}

/* Takes off what editors put around the lines: a byte-order mark, and blank lines at the end. */
static ro_status trim(ro_bytes *text) {
    static const char line_ends[] = {'\r', '\n'};

    RO_TRY(ro_take_byte_order_mark(text, RO_INVALID_ARGUMENT));
    while (text->size > 0 && memchr(line_ends, text->data[text->size - 1], sizeof line_ends))
        text->size--;
    return text->size > 0 ? RO_OK : ro_fail(RO_OUT_OF_RANGE, "it is empty");
}

ro_status ro_parse_vocabulary(ro_bytes text, const ro_vocabulary_format *format,
                              ro_tensor **vectors) {
    const char line_end = memchr(text.data, '\n', text.size) ? '\n' : '\r';
    int64_t count = 0;

    RO_TRY(check_format(format));
    RO_TRY(trim(&text));

    for (ro_bytes rest = text; rest.size > 0 && count != format->size; count++)
        take_line(&rest, line_end);
    if (count < format->size)
        return ro_invalid("vocab_size is %" PRId64 ", but it has %" PRId64 " lines", format->size,
                          count);

    for (int32_t i = 0; i < 2; i++) {
        if (!(vectors[i] = ro_tensor_alloc(format->dtypes[i], RO_VECTOR(count))))
            return ro_failure();
    }
    for (int64_t row = 0; row < count; row++) {
        if (parse_line(take_line(&text, line_end), row, format, vectors))
            return ro_error_prepend("line %" PRId64 ": ", row + 1);
    }
    return RO_OK;
}
