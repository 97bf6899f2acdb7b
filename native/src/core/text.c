#include "core/text.h"

char *ro_make_text(ro_tensor *tensor, int64_t index, int64_t bytes) {
    ro_string **element = (ro_string **)tensor->data + index, *string = ro_string_alloc(bytes);
    if (!string)
        return NULL;

    ro_unref(*element);
    *element = string;
    return string->text;
}

ro_status ro_set_text(ro_tensor *tensor, int64_t index, ro_bytes text) {
    if (text.size == 0) {
        ro_replace_object((ro_string **)tensor->data + index, NULL);
        return RO_OK;
    }

    char *room = ro_make_text(tensor, index, text.size);
    if (!room)
        return ro_failure();

    memcpy(room, text.data, text.size);
    return RO_OK;
}

/* ---- The public API ------------------------------------------------------------------------- */

static ro_status unpack(ro_tensor *tensor, const int64_t *lengths, ro_bytes rest) {
    if (rest.size < 0 || (!rest.data && rest.size > 0) || (!lengths && tensor->size > 0))
        return ro_invalid("strings need their lengths, their text, and a size of 0 or more");

    for (int64_t i = 0; i < tensor->size; i++) {
        ro_bytes text;

        if (lengths[i] != 0 && !ro_take(&rest, (uint64_t)lengths[i], &text))
            return ro_invalid("lengths[%" PRId64 "] is %" PRId64 ", but %" PRId64 " bytes are left",
                              i, lengths[i], rest.size);
        RO_TRY(lengths[i] != 0 ? ro_set_text(tensor, i, text) : RO_OK);
    }
    if (rest.size > 0)
        return ro_invalid("the text has %" PRId64 " bytes more than the lengths", rest.size);
    return RO_OK;
}

ro_tensor *ro_tensor_from_strings(const int64_t *dims, int32_t rank, const int64_t *lengths,
                                  const char *text, int64_t bytes) {
    ro_tensor *tensor = ro_tensor_alloc(RO_STRING, (ro_shape){rank, dims});
    ro_bytes packed = {(const uint8_t *)text, bytes};

    return tensor ? ro_unless_failed(tensor, unpack(tensor, lengths, packed)) : NULL;
}

static ro_status expect_strings(const ro_tensor *tensor) {
    RO_TRY(ro_expect_tensor(tensor, "tensor"));
    if (tensor->dtype != RO_STRING)
        return ro_invalid("expected strings, but got %s", ro_dtype_name(tensor->dtype));
    return RO_OK;
}

int64_t ro_tensor_string_lengths(const ro_tensor *tensor, int64_t *lengths) {
    int64_t total = 0;

    if (expect_strings(tensor))
        return -1;

    for (int64_t i = 0; i < tensor->size; i++) {
        total += ro_text_at(tensor, i).size;
        if (lengths)
            lengths[i] = ro_text_at(tensor, i).size;
    }
    return total;
}

ro_status ro_tensor_copy_strings(const ro_tensor *tensor, char *destination, int64_t bytes) {
    RO_TRY(expect_strings(tensor));

    int64_t total = ro_tensor_string_lengths(tensor, NULL);
    if (bytes != total || (!destination && total > 0))
        return ro_invalid("the strings take %" PRId64 " bytes, but the buffer has %" PRId64, total,
                          destination ? bytes : 0);

    for (int64_t i = 0; i < tensor->size && total > 0; i++) {
        ro_bytes text = ro_text_at(tensor, i);

        memcpy(destination, text.data, text.size);
        destination += text.size;
    }
    return RO_OK;
}
