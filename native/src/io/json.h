/*
 * As much JSON as a safetensors header needs. A reader stops at its first failure, so check
 * `status` once. It unescapes strings where they lie, and so changes the text.
 */
#ifndef RO_IO_JSON_H
#define RO_IO_JSON_H

#include "core/bytes.h"

/* Start with `{.rest = text}`, for text that may be written. */
typedef struct ro_json {
    ro_bytes rest;
    ro_status status;
} ro_json;

/* Whether the next token is `token`. If so, it is consumed. */
bool ro_json_accept(ro_json *json, const char *token);

/* These open an object or an array when `index` is 0, and give false at its end. */
bool ro_json_next_member(ro_json *json, int64_t index, ro_bytes *key);
bool ro_json_next_item(ro_json *json, int64_t index);

ro_bytes ro_json_string(ro_json *json);

/* A whole number from 0 to INT64_MAX. */
int64_t ro_json_count(ro_json *json);

/* Passes over any value. */
void ro_json_skip(ro_json *json);

/* Fails if anything but white space is left, and gives the status. */
ro_status ro_json_end(ro_json *json);

/* Writes a string that is `prefix` and then `text`. */
void ro_put_json_string(ro_writer *writer, const char *prefix, const char *text);
void ro_put_json_counts(ro_writer *writer, const int64_t *counts, int32_t length);

#endif
