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
#ifndef RO_IO_PROTO_H
#define RO_IO_PROTO_H

#include "io/bytes.h"

typedef enum ro_wire {
    RO_WIRE_VARINT = 0,
    RO_WIRE_FIXED64 = 1,
    RO_WIRE_BYTES = 2,
    RO_WIRE_FIXED32 = 5
} ro_wire;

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

/* False at the end, and for a message that is broken or nested too deep, which sets its status. */
bool ro_next_field(ro_message *message, ro_field *field);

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

/* What is written between these two is a nested message, or packed numbers. */
int32_t ro_begin_field(ro_writer *writer, int32_t number);
void ro_end_field(ro_writer *writer, int32_t begun);

#endif
