/* Reading one field of a message whose other fields do not concern us. */
#include "core/proto.h"

ro_status ro_message_get_int(const void *data, int64_t bytes, int32_t number, int64_t *value) {
    ro_message message;
    ro_field field;

    RO_TRY(value ? ro_message_from(data, bytes, &message) : ro_invalid("value must not be NULL"));
    RO_TRY(ro_last_field(message, number, &field));

    *value = (int64_t)field.value;
    return RO_OK;
}

ro_tensor *ro_message_get_bytes(const void *data, int64_t bytes, int32_t number, int32_t index) {
    ro_message message;
    if (ro_message_from(data, bytes, &message))
        return NULL;

    for (ro_field field; ro_next_field_of(&message, number, &field);) {
        if (index-- == 0)
            return ro_tensor_from_string((const char *)field.body.bytes.data,
                                         field.body.bytes.size);
    }
    if (message.status == RO_OK)
        ro_error_format(RO_NOT_FOUND, "the message has too few fields of number %d", number);
    return NULL;
}
