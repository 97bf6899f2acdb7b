#include "core/proto.h"

enum { WIRE_BITS = 3, MOST_VARINT_BYTES = 10 };

static int32_t fixed_size(ro_wire wire) {
    return wire == RO_WIRE_FIXED32 ? 4 : 8;
}

static bool take_number(ro_bytes *rest, ro_wire wire, uint64_t *value) {
    if (wire == RO_WIRE_VARINT)
        return ro_take_varint(rest, value);
    return (wire == RO_WIRE_FIXED32 || wire == RO_WIRE_FIXED64) &&
           ro_take_fixed(rest, fixed_size(wire), value);
}

static bool broken(ro_message *message) {
    message->status = ro_corrupt("a protocol buffer is cut short or corrupt");
    return false;
}

ro_status ro_message_from(const void *data, int64_t bytes, ro_message *message) {
    if (bytes < 0 || bytes > INT32_MAX || (!data && bytes > 0))
        return ro_invalid("a protocol buffer needs data, and a size from 0 to 2 GB");

    *message = (ro_message){.bytes = {data ? data : "", bytes}};
    return RO_OK;
}

bool ro_next_field(ro_message *message, ro_field *field) {
    ro_bytes *rest = &message->bytes;
    uint64_t tag, size;

    if (message->status || rest->size == 0)
        return false;
    if (message->depth > RO_MAX_NESTING) {
        message->status = ro_invalid("messages are nested more than %d deep", RO_MAX_NESTING);
        return false;
    }
    if (!ro_take_varint(rest, &tag) || tag >> WIRE_BITS == 0 || tag > UINT32_MAX)
        return broken(message);

    *field = (ro_field){
        .number = (int32_t)(tag >> WIRE_BITS),
        .wire = (ro_wire)(tag & ((1 << WIRE_BITS) - 1)),
        .body = {.bytes = {rest->data, 0}, .depth = message->depth + 1},
    };
    if (field->wire != RO_WIRE_BYTES)
        return take_number(rest, field->wire, &field->value) || broken(message);
    return (ro_take_varint(rest, &size) && ro_take(rest, size, &field->body.bytes)) ||
           broken(message);
}

bool ro_next_field_of(ro_message *message, int32_t number, ro_field *field) {
    while (ro_next_field(message, field)) {
        if (field->number == number)
            return true;
    }
    return false;
}

ro_status ro_last_field(ro_message message, int32_t number, ro_field *field) {
    *field = (ro_field){.body.bytes = ro_bytes_of("")};

    for (ro_field found; ro_next_field_of(&message, number, &found);)
        *field = found;
    return message.status;
}

bool ro_next_entry(ro_message *message, int32_t number, ro_field *key, ro_field *value) {
    ro_field entry;

    return ro_next_field_of(message, number, &entry) &&
           (message->status = ro_last_field(entry.body, RO_MAP_KEY, key)) == RO_OK &&
           (message->status = ro_last_field(entry.body, RO_MAP_VALUE, value)) == RO_OK;
}

bool ro_next_number(ro_message *message, ro_field *field, ro_wire wire, uint64_t *value) {
    if (field->wire == wire) {
        *value = field->value;
        field->wire = RO_WIRE_BYTES; /* What is left is an empty pack. */
        return true;
    }
    if (field->body.bytes.size == 0)
        return false;
    return take_number(&field->body.bytes, wire, value) || broken(message);
}

static void put_tag(ro_writer *writer, int32_t number, ro_wire wire) {
    ro_put_varint(writer, (uint64_t)number << WIRE_BITS | wire);
}

void ro_put_number_field(ro_writer *writer, int32_t number, ro_wire wire, uint64_t value) {
    put_tag(writer, number, wire);
    if (wire == RO_WIRE_VARINT)
        ro_put_varint(writer, value);
    else
        ro_put_fixed(writer, fixed_size(wire), value);
}

void ro_put_bytes_field(ro_writer *writer, int32_t number, ro_bytes bytes) {
    put_tag(writer, number, RO_WIRE_BYTES);
    ro_put_varint(writer, bytes.size);
    ro_put(writer, bytes.data, bytes.size);
}

int32_t ro_begin_field(ro_writer *writer, int32_t number) {
    put_tag(writer, number, RO_WIRE_BYTES);
    return writer->size;
}

/* The length is known only now. It goes on at the end, and then moves in front of the body. */
void ro_end_field(ro_writer *writer, int32_t begun) {
    int32_t end = writer->size;
    ro_put_varint(writer, end - begun);
    if (writer->status)
        return;

    uint8_t length[MOST_VARINT_BYTES];
    int32_t length_bytes = writer->size - end;
    memcpy(length, writer->data + end, length_bytes);
    memmove(writer->data + begun + length_bytes, writer->data + begun, end - begun);
    memcpy(writer->data + begun, length, length_bytes);
}
