#include "ops/scanner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/process.h"

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

char ro_scan_peek(ro_scanner *scanner) {
    scanner->at += strspn(scanner->at, " \t\r\n");
    return *scanner->at;
}

bool ro_scan_accept(ro_scanner *scanner, const char *token) {
    size_t length = strlen(token);

    if (ro_scan_peek(scanner) != *token || strncmp(scanner->at, token, length) != 0 ||
        (is_word_character(*token) && is_word_character(scanner->at[length])))
        return false;

    scanner->at += length;
    return true;
}

ro_status ro_scan_expect(ro_scanner *scanner, const char *token) {
    char quoted[32];

    if (ro_scan_accept(scanner, token))
        return RO_OK;

    snprintf(quoted, sizeof quoted, "'%s'", token);
    return ro_scan_fail(scanner, quoted);
}

ro_word ro_scan_word(ro_scanner *scanner) {
    ro_scan_peek(scanner);

    const char *start = scanner->at;
    while (is_word_character(*scanner->at))
        scanner->at++;
    return (ro_word){start, scanner->at - start};
}

bool ro_word_is(ro_word word, const char *text) {
    return strlen(text) == word.length && memcmp(word.text, text, word.length) == 0;
}

/* The closing quote of the string that starts at `start`, or the end of the text. */
static const char *string_end(const char *start) {
    const char *at = start + 1;

    while (*at && *at != *start)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at;
}

size_t ro_scan_entry_length(const ro_scanner *scanner) {
    const char *at = scanner->entry;

    while (*at && *at != ';') {
        if (is_quote(*at))
            at = string_end(at);
        at += *at != '\0';
    }
    return at - scanner->entry;
}

void ro_scan_report(ro_scanner *scanner, const char *expected) {
    ro_scan_peek(scanner);
    ro_error_format(RO_INVALID_ARGUMENT, "in \"%.*s\" at column %td: expected %s",
                    (int)ro_min((int64_t)ro_scan_entry_length(scanner), 500), scanner->entry,
                    scanner->at - scanner->entry + 1, expected);
}

/* ---- Values --------------------------------------------------------------------------------- */

static ro_status scan_int(ro_scanner *scanner, int64_t *value) {
    char *end;

    errno = 0;
    *value = strtoll(scanner->at, &end, 10);
    if (end == scanner->at || errno != 0 || *end == '.' || is_word_character(*end))
        return ro_scan_fail(scanner, "an integer of 64 bits");

    scanner->at = end;
    return RO_OK;
}

static ro_status scan_float(ro_scanner *scanner, double *value) {
    void *locale = ro_use_plain_locale();
    char *end;

    if (!locale)
        return ro_fail(RO_RESOURCE_EXHAUSTED, "out of memory");

    *value = strtod(scanner->at, &end);
    ro_restore_locale(locale);
    if (end == scanner->at)
        return ro_scan_fail(scanner, "a number");
    scanner->at = end + (*end == 'f');
    return RO_OK;
}

static ro_status scan_bool(ro_scanner *scanner, int64_t *value) {
    *value = ro_scan_accept(scanner, "true") || ro_scan_accept(scanner, "True");
    if (*value || ro_scan_accept(scanner, "false") || ro_scan_accept(scanner, "False"))
        return RO_OK;
    return ro_scan_fail(scanner, "true or false");
}

static ro_status scan_type(ro_scanner *scanner, int64_t *value) {
    ro_word word = ro_scan_word(scanner);

    *value = ro_dtype_find(word.text, word.length);
    if (*value != RO_NO_DTYPE)
        return RO_OK;

    scanner->at = word.text;
    return ro_scan_fail(scanner, "a supported dtype, such as DT_FLOAT");
}

static ro_status scan_string(ro_scanner *scanner, ro_string **value) {
    static const char escapes[] = "n\nt\tr\r\\\\''\"\"";

    if (!is_quote(ro_scan_peek(scanner)) || !*string_end(scanner->at))
        return ro_scan_fail(scanner, "a string between quotes");

    const char *end = string_end(scanner->at++);
    ro_string *string = *value = ro_string_new(scanner->at, end - scanner->at);
    if (!string)
        return ro_failure();

    for (string->bytes = 0; scanner->at < end; scanner->at++) {
        const char *character = scanner->at;
        if (*character == '\\') {
            character = strchr(escapes, *++scanner->at);
            if (!character++)
                return ro_scan_fail(scanner, "n, t, r, a quote or a backslash after a backslash");
        }
        string->text[string->bytes++] = *character;
    }
    string->text[string->bytes] = '\0';
    scanner->at++;
    return RO_OK;
}

/* The colon after the name of a field is optional if the field holds a message. */
static bool accept_message_field(ro_scanner *scanner, const char *name) {
    if (!ro_scan_accept(scanner, name))
        return false;

    ro_scan_accept(scanner, ":");
    return true;
}

/* "{ dim { size: 2 } dim { size: -1 } }", or "{ unknown_rank: true }". */
static ro_status scan_dims(ro_scanner *scanner, ro_dims *dims) {
    dims->rank = 0;
    RO_TRY(ro_scan_expect(scanner, "{"));

    for (; !ro_scan_accept(scanner, "}"); ro_scan_accept(scanner, ",")) {
        int64_t value;

        if (accept_message_field(scanner, "dim")) {
            RO_TRY(ro_scan_expect(scanner, "{"));
            RO_TRY(ro_scan_expect(scanner, "size"));
            RO_TRY(ro_scan_expect(scanner, ":"));
            RO_TRY(scan_int(scanner, &value));
            RO_TRY(ro_scan_expect(scanner, "}"));
            if (ro_dims_push(dims, value) || ro_shape_check(ro_shape_of(dims)))
                return ro_scan_fail(scanner, "a shape within the limits of rank and size");
        } else if (ro_scan_accept(scanner, "unknown_rank")) {
            RO_TRY(ro_scan_expect(scanner, ":"));
            RO_TRY(scan_bool(scanner, &value));
            dims->rank = value ? RO_UNKNOWN : dims->rank;
        } else {
            return ro_scan_fail(scanner, "dim, unknown_rank or '}'");
        }
    }
    return RO_OK;
}

/* The field of a TensorProto that holds the elements of a dtype. */
static const char *values_field(ro_dtype dtype) {
    switch (dtype) {
    case RO_FLOAT32: return "float_val";
    case RO_FLOAT64: return "double_val";
    case RO_FLOAT16:
    case RO_BFLOAT16: return "half_val";
    case RO_INT64: return "int64_val";
    case RO_UINT32: return "uint32_val";
    case RO_UINT64: return "uint64_val";
    case RO_BOOL: return "bool_val";
    default: return "int_val";
    }
}

static int32_t values_kind(ro_dtype dtype) {
    if (dtype == RO_FLOAT32 || dtype == RO_FLOAT64)
        return RO_ATTR_FLOAT;
    return dtype == RO_BOOL ? RO_ATTR_BOOL : RO_ATTR_INT;
}

static ro_status scan_item(ro_scanner *scanner, int32_t kind, ro_list **list) {
    ro_attr item = {0};
    ro_status status = ro_scan_value(scanner, kind, &item);

    if (status == RO_OK)
        status = ro_list_append(list, item);
    if (ro_kind_is_object(kind))
        ro_unref(item.object);
    return status;
}

static ro_status scan_tensor_fields(ro_scanner *scanner, int64_t *dtype, ro_dims *dims,
                                    ro_list **values) {
    RO_TRY(ro_scan_expect(scanner, "{"));

    for (; !ro_scan_accept(scanner, "}"); ro_scan_accept(scanner, ",")) {
        if (*dtype == RO_NO_DTYPE && ro_scan_accept(scanner, "dtype")) {
            RO_TRY(ro_scan_expect(scanner, ":"));
            RO_TRY(scan_type(scanner, dtype));
        } else if (accept_message_field(scanner, "tensor_shape")) {
            RO_TRY(scan_dims(scanner, dims));
        } else if (*dtype == RO_NO_DTYPE) {
            return ro_scan_fail(scanner, "dtype");
        } else {
            int32_t kind = values_kind((ro_dtype)*dtype);
            RO_TRY(ro_scan_expect(scanner, values_field((ro_dtype)*dtype)));
            RO_TRY(ro_scan_expect(scanner, ":"));
            RO_TRY(ro_scan_accept(scanner, "[") ? ro_scan_list(scanner, kind, "]", values)
                                                : scan_item(scanner, kind, values));
        }
    }
    return RO_OK;
}

/* As in a TensorProto, the last value repeats, and a 16-bit float is given by its bits. */
static ro_status fill_tensor(ro_tensor *tensor, const ro_list *values) {
    ro_dtype dtype = tensor->dtype;

    if (values->count > tensor->size)
        return RO_INVALID_ARGUMENT;

    for (int64_t i = 0; values->count > 0 && i < tensor->size; i++) {
        ro_attr value = values->items[ro_min(i, values->count - 1)];
        if (values_kind(dtype) == RO_ATTR_FLOAT)
            RO_TRY(ro_store_float(dtype, tensor->data, i, value.f));
        else
            RO_TRY(ro_store_int(ro_dtype_in(dtype, RO_FLOATS) ? RO_UINT16 : dtype, tensor->data, i,
                                value.i));
    }
    return RO_OK;
}

/* "{ dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [1, 2] }". */
static ro_status scan_tensor(ro_scanner *scanner, ro_tensor **tensor) {
    enum { MAX_ELEMENTS = 1 << 20 };
    int64_t dtype = RO_NO_DTYPE;
    ro_dims dims = {0};
    ro_list *values = ro_list_new(RO_ATTR_INT);

    ro_status status = values ? scan_tensor_fields(scanner, &dtype, &dims, &values) : ro_failure();
    if (status == RO_OK) {
        int64_t size = ro_shape_size(ro_shape_of(&dims));

        if (!ro_dtype_in(dtype, RO_PLAIN) || size == RO_UNKNOWN || size > MAX_ELEMENTS)
            status = ro_scan_fail(scanner, "a numeric or bool tensor of at most 2^20 elements");
        else if (!(*tensor = ro_tensor_new((ro_dtype)dtype, dims.dims, dims.rank)))
            status = ro_failure();
        else if (fill_tensor(*tensor, values))
            status = ro_scan_fail(scanner, "values that fit the tensor's dtype and shape");
    }
    ro_unref(values);
    return status;
}

static ro_status scan_value(ro_scanner *scanner, int32_t kind, ro_attr *value) {
    ro_dims dims;

    switch (kind) {
    case RO_ATTR_INT: return scan_int(scanner, &value->i);
    case RO_ATTR_FLOAT: return scan_float(scanner, &value->f);
    case RO_ATTR_BOOL: return scan_bool(scanner, &value->i);
    case RO_ATTR_TYPE: return scan_type(scanner, &value->i);
    case RO_ATTR_STRING: return scan_string(scanner, &value->string);
    case RO_ATTR_TENSOR: return scan_tensor(scanner, &value->tensor);
    case RO_ATTR_SHAPE:
        RO_TRY(scan_dims(scanner, &dims));
        return ro_attr_from_shape(ro_shape_of(&dims), value);
    default: return ro_scan_fail(scanner, "no default, because a function cannot be written out");
    }
}

ro_status ro_scan_value(ro_scanner *scanner, int32_t kind, ro_attr *value) {
    *value = (ro_attr){0};

    ro_status status = scan_value(scanner, kind, value);
    if (status != RO_OK && ro_kind_is_object(kind)) {
        ro_unref(value->object);
        value->object = NULL;
    }
    return status;
}

ro_status ro_scan_list(ro_scanner *scanner, int32_t kind, const char *closer, ro_list **list) {
    if (!*list && !(*list = ro_list_new(kind)))
        return ro_failure();
    if (ro_scan_accept(scanner, closer))
        return RO_OK;

    do {
        RO_TRY(scan_item(scanner, kind, list));
    } while (ro_scan_accept(scanner, ","));
    return ro_scan_expect(scanner, closer);
}
