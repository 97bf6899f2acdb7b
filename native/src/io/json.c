#include "io/json.h"

#include <stdio.h>

#include "core/utf8.h"

/* ---- Reading -------------------------------------------------------------------------------- */

static bool expected(ro_json *json, const char *what) {
    if (json->status == RO_OK)
        json->status =
            ro_corrupt("the header is corrupt: expected %s, %" PRId64 " bytes before its end", what,
                       json->rest.size);
    return false;
}

/* Consumes the next character if it is in `set`, and gives its place there, or else -1. */
static int32_t take_one_of(ro_json *json, const char *set) {
    const char *found = json->rest.size && *json->rest.data ? strchr(set, *json->rest.data) : NULL;
    if (!found)
        return -1;

    json->rest = (ro_bytes){json->rest.data + 1, json->rest.size - 1};
    return (int32_t)(found - set);
}

/* The next character that is not white space, or 0 at the end or after a failure. */
static int peek(ro_json *json) {
    while (take_one_of(json, " \t\r\n") >= 0) {
    }
    return json->status == RO_OK && json->rest.size ? *json->rest.data : 0;
}

bool ro_json_accept(ro_json *json, const char *token) {
    return peek(json) && ro_take_prefix(&json->rest, token);
}

static bool require(ro_json *json, const char *token) {
    return ro_json_accept(json, token) || expected(json, token);
}

static bool next_in(ro_json *json, int64_t index, const char *open, const char *close) {
    if (index == 0 && !require(json, open))
        return false;
    return !ro_json_accept(json, close) && (index == 0 || require(json, ","));
}

bool ro_json_next_member(ro_json *json, int64_t index, ro_bytes *key) {
    if (!next_in(json, index, "{", "}"))
        return false;

    *key = ro_json_string(json);
    return require(json, ":");
}

bool ro_json_next_item(ro_json *json, int64_t index) {
    return next_in(json, index, "[", "]");
}

static uint32_t take_code_unit(ro_json *json) {
    uint32_t unit = 0;

    for (int32_t i = 0; i < 4; i++) {
        int32_t place = take_one_of(json, "0123456789abcdefABCDEF");
        if (place < 0)
            return expected(json, "a hexadecimal digit");
        unit = unit << 4 | (place < 16 ? place : place - 6);
    }
    return unit;
}

/* Writes what follows a backslash as UTF-8, which is always shorter, and gives its end. */
static uint8_t *unescape(ro_json *json, uint8_t *out) {
    int32_t place = take_one_of(json, "\"\\/bfnrt");
    if (place >= 0) {
        *out = "\"\\/\b\f\n\r\t"[place];
        return out + 1;
    }

    uint32_t code =
        ro_take_prefix(&json->rest, "u") ? take_code_unit(json) : expected(json, "an escape");
    if (code >> 10 == 0xd800 >> 10 && ro_take_prefix(&json->rest, "\\u")) {
        uint32_t low = take_code_unit(json);
        if (low >> 10 == 0xdc00 >> 10) /* Otherwise the result is refused as bad UTF-8. */
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }

    return out + ro_encode_character(out, (int32_t)code);
}

ro_bytes ro_json_string(ro_json *json) {
    require(json, "\"");

    uint8_t *start = (uint8_t *)json->rest.data, *out = start;
    while (json->status == RO_OK) {
        uint64_t character;
        if (!ro_take_fixed(&json->rest, 1, &character) || character < ' ')
            expected(json, "the end of a string");
        else if (character == '"')
            break;
        else if (character == '\\')
            out = unescape(json, out);
        else
            *out++ = (uint8_t)character;
    }

    ro_bytes text = {start, out - start};
    if (!ro_is_utf8(text))
        expected(json, "UTF-8");
    return text;
}

int64_t ro_json_count(ro_json *json) {
    int first = peek(json);
    if (first < '0' || first > '9')
        return expected(json, "a whole number");

    int64_t count = 0;
    for (int32_t digit; (digit = take_one_of(json, "0123456789")) >= 0;) {
        if (count > (INT64_MAX - digit) / 10)
            return expected(json, "a number that fits in 63 bits");
        count = count * 10 + digit;
    }
    return count;
}

static void skip(ro_json *json, int32_t depth) {
    int first = peek(json);
    ro_bytes key;

    if (depth > RO_MAX_NESTING) {
        expected(json, "values nested at most 100 deep");
    } else if (first == '{') {
        for (int64_t i = 0; ro_json_next_member(json, i, &key); i++)
            skip(json, depth + 1);
    } else if (first == '[') {
        for (int64_t i = 0; ro_json_next_item(json, i); i++)
            skip(json, depth + 1);
    } else if (first == '"') {
        ro_json_string(json);
    } else if (first == '-' || (first >= '0' && first <= '9')) {
        while (take_one_of(json, "0123456789+-.eE") >= 0) {
        }
    } else if (!ro_json_accept(json, "true") && !ro_json_accept(json, "false") &&
               !ro_json_accept(json, "null")) {
        expected(json, "a value");
    }
}

void ro_json_skip(ro_json *json) {
    skip(json, 1);
}

ro_status ro_json_end(ro_json *json) {
    if (peek(json) || json->rest.size)
        expected(json, "nothing more");
    return json->status;
}

/* ---- Writing -------------------------------------------------------------------------------- */

void ro_put_json_string(ro_writer *writer, const char *prefix, const char *text) {
    char escape[8];

    ro_put_text(writer, "\"");
    ro_put_text(writer, prefix);
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || *text == '"' || *text == '\\')
            ro_put(writer, escape, snprintf(escape, sizeof escape, "\\u%04x", (uint8_t)*text));
        else
            ro_put(writer, text, 1);
    }
    ro_put_text(writer, "\"");
}

void ro_put_json_counts(ro_writer *writer, const int64_t *counts, int32_t length) {
    char text[24];

    ro_put_text(writer, "[");
    for (int32_t i = 0; i < length; i++)
        ro_put(writer, text, snprintf(text, sizeof text, "%s%" PRId64, i ? "," : "", counts[i]));
    ro_put_text(writer, "]");
}
