/* Reading one field of a message whose other fields do not concern us. */
#include "io/proto.h"

static ro_status open_message(const void *data, int64_t bytes, ro_message *message) {
    *message = (ro_message){.bytes = {data, bytes}};
    return bytes < 0 || (!data && bytes > 0) ? ro_invalid("data must hold `bytes` bytes") : RO_OK;
}

ro_status ro_message_get_int(const void *data, int64_t bytes, int32_t number, int64_t *value) {
    ro_message message;
    uint64_t found = 0;

    RO_TRY(value ? open_message(data, bytes, &message) : ro_invalid("value must not be NULL"));
    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == number)
            found = field.value;
    }
    RO_TRY(message.status);

    *value = (int64_t)found;
    return RO_OK;
}

ro_tensor *ro_message_get_bytes(const void *data, int64_t bytes, int32_t number, int32_t index) {
    ro_message message;
    if (open_message(data, bytes, &message))
        return NULL;

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == number && index-- == 0)
            return ro_tensor_from_string((const char *)field.body.bytes.data,
                                         field.body.bytes.size);
    }
    if (message.status == RO_OK)
        ro_error_format(RO_NOT_FOUND, "the message has too few fields of number %d", number);
    return NULL;
}
