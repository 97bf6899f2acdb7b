/* Buffers, which carry serialized messages. rawops.h encodes those; here they are only framed. */
#include "base.h"

static void free_data(void *data, size_t length) {
    (void)length;
    tf_free(data);
}

TF_Buffer *TF_NewBuffer(void) {
    return tf_alloc(1, sizeof(TF_Buffer));
}

TF_Buffer *TF_NewBufferFromString(const void *data, size_t length) {
    char *copy = tf_copy_text(data, length);
    TF_Buffer *buffer = copy ? TF_NewBuffer() : NULL;

    if (buffer)
        *buffer = (TF_Buffer){copy, length, free_data};
    else
        tf_free(copy);
    return buffer;
}

void tf_empty_buffer(TF_Buffer *buffer) {
    if (buffer->data_deallocator)
        buffer->data_deallocator((void *)buffer->data, buffer->length);
    *buffer = (TF_Buffer){0};
}

void TF_DeleteBuffer(TF_Buffer *buffer) {
    if (buffer)
        tf_empty_buffer(buffer);
    tf_free(buffer);
}

TF_Buffer TF_GetBuffer(TF_Buffer *buffer) {
    return buffer ? *buffer : (TF_Buffer){0};
}

size_t tf_write_varint(uint8_t *destination, uint64_t value) {
    size_t length = 0;

    for (; value >= 0x80; value >>= 7)
        destination[length++] = (uint8_t)(value | 0x80);
    destination[length] = (uint8_t)value;
    return length + 1;
}

size_t tf_read_varint(const uint8_t *source, size_t available, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < available && i < TF_MOST_VARINT_BYTES; i++) {
        *value |= (uint64_t)(source[i] & 0x7f) << (7 * i);
        if (source[i] < 0x80)
            return i + 1;
    }
    return 0;
}

ro_status tf_append(TF_Buffer *buffer, const void *data, size_t bytes) {
    TF_TRY(tf_need_array(data, (int64_t)bytes, "a message"));

    char *grown = tf_realloc((void *)buffer->data, buffer->length + bytes + 1);
    if (!grown)
        return tf_fail(RO_RESOURCE_EXHAUSTED, "out of memory");

    if (bytes > 0)
        memcpy(grown + buffer->length, data, bytes);
    *buffer = (TF_Buffer){grown, buffer->length + bytes, free_data};
    return RO_OK;
}

ro_status tf_append_field(TF_Buffer *buffer, int32_t number, const void *data, size_t bytes) {
    enum { DELIMITED = 2 };
    uint8_t head[2 * TF_MOST_VARINT_BYTES];

    size_t length = tf_write_varint(head, (uint64_t)number << 3 | DELIMITED);
    length += tf_write_varint(head + length, bytes);
    TF_TRY(tf_append(buffer, head, length));
    return tf_append(buffer, data, bytes);
}

ro_status tf_append_message(TF_Buffer *buffer, int32_t number, ro_tensor *message) {
    int64_t bytes = 0;
    TF_TRY(tf_made(message));

    const char *data = ro_tensor_string(message, 0, &bytes);
    ro_status code = tf_append_field(buffer, number, data, bytes);
    ro_release(message);
    return code;
}

ro_status tf_fill_buffer(TF_Buffer *buffer, ro_tensor *message) {
    int64_t bytes = 0;
    TF_TRY(tf_made(message));

    const char *data = ro_tensor_string(message, 0, &bytes);
    ro_status code = tf_need_empty(buffer) ? RO_INVALID_ARGUMENT : tf_append(buffer, data, bytes);
    ro_release(message);
    return code;
}

ro_tensor *tf_cut_field(ro_tensor *message, int32_t number, int32_t index) {
    int64_t bytes = 0;
    if (!message)
        return NULL;

    const char *data = ro_tensor_string(message, 0, &bytes);
    ro_tensor *field = ro_message_get_bytes(data, bytes, number, index);
    ro_release(message);
    return field;
}

ro_status tf_read_field(const void *proto, size_t bytes, int32_t number, int64_t *value) {
    if (ro_message_get_int(proto, (int64_t)bytes, number, value))
        return tf_invalid("the %zu bytes are not a serialized message", bytes);
    return RO_OK;
}
