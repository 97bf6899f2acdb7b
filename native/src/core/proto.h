/*
 * The wire format of protocol buffers. To read a message:
 *
 *     for (ro_field field; ro_next_field(&message, &field);) {
 *         if (field.number == NAME)
 *             name = field.body.bytes;
 *     }
 *     return message.status;
 *
 * A field of an unexpected wire type is harmless: it reads as 0, or as empty.
 */
#ifndef RO_CORE_PROTO_H
#define RO_CORE_PROTO_H

#include "core/bytes.h"

typedef enum ro_wire {
    RO_WIRE_VARINT = 0,
    RO_WIRE_FIXED64 = 1,
    RO_WIRE_BYTES = 2,
    RO_WIRE_FIXED32 = 5
} ro_wire;

/* The fields of an entry of a map. */
enum { RO_MAP_KEY = 1, RO_MAP_VALUE = 2 };

/* What is left to read of a message. Start with `{.bytes = bytes}`. */
typedef struct ro_message {
    ro_bytes bytes;
    int32_t depth;
    ro_status status;
} ro_message;

typedef struct ro_field {
    int32_t number;
    ro_wire wire;
    uint64_t value;  /* An integer, or the bits of a float. */
    ro_message body; /* A string, a nested message or packed numbers. */
} ro_field;

/* Checks a message that came through the public API. */
ro_status ro_message_from(const void *data, int64_t bytes, ro_message *message);

/* False at the end, and for a message that is broken or nested too deep, which sets its status. */
bool ro_next_field(ro_message *message, ro_field *field);

/* The same, but it skips the fields of other numbers. */
bool ro_next_field_of(ro_message *message, int32_t number, ro_field *field);

/* The last field of a number. One that is absent has the number 0, and is 0 and empty. */
ro_status ro_last_field(ro_message message, int32_t number, ro_field *field);

/* The next entry of the map that has this number. */
bool ro_next_entry(ro_message *message, int32_t number, ro_field *key, ro_field *value);

/*
 * The next number in a repeated field of `message`, packed or not. `wire` is that of one number.
 * False at the end, and for a broken field, which sets the message's status.
 */
bool ro_next_number(ro_message *message, ro_field *field, ro_wire wire, uint64_t *value);

void ro_put_number_field(ro_writer *writer, int32_t number, ro_wire wire, uint64_t value);
void ro_put_bytes_field(ro_writer *writer, int32_t number, ro_bytes bytes);

static inline void ro_put_int_field(ro_writer *writer, int32_t number, int64_t value) {
    ro_put_number_field(writer, number, RO_WIRE_VARINT, (uint64_t)value);
}

static inline void ro_put_text_field(ro_writer *writer, int32_t number, const char *text) {
    ro_put_bytes_field(writer, number, ro_bytes_of(text));
}

/* What is written between these two is a nested message, or packed numbers. */
int32_t ro_begin_field(ro_writer *writer, int32_t number);
void ro_end_field(ro_writer *writer, int32_t begun);

#endif
