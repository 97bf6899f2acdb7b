/* The elements of string tensors. Callers have inline code for these too, on malloc and free. */
#include "base.h"

enum { SMALL, LARGE, RELATIVE, VIEW, FORM_BITS = 2 };

static int form_of(const TF_TString *string) {
    return string->small.size & ((1 << FORM_BITS) - 1);
}

void TF_StringInit(TF_TString *string) {
    if (string)
        memset(string, 0, sizeof *string);
}

void TF_StringDealloc(TF_TString *string) {
    if (string && form_of(string) == LARGE) {
        tf_free(string->large.text);
        TF_StringInit(string);
    }
}

void TF_StringCopy(TF_TString *string, const char *text, size_t bytes) {
    TF_TString copy = {0};

    if (!string || (!text && bytes > 0))
        return;

    if (bytes >= sizeof copy.small.text) {
        copy.large.text = tf_copy_text(text, bytes);
        copy.large.size = copy.large.text ? bytes << FORM_BITS | LARGE : 0;
        copy.large.capacity = bytes;
    } else if (bytes > 0) {
        copy.small.size = (uint8_t)(bytes << FORM_BITS | SMALL);
        memcpy(copy.small.text, text, bytes);
    }
    TF_StringDealloc(string);
    *string = copy;
}

void tf_string_view(TF_TString *string, const char *text, size_t bytes) {
    *string = (TF_TString){.view = {bytes << FORM_BITS | VIEW, text, NULL}};
}

size_t TF_StringGetSize(const TF_TString *string) {
    if (!string)
        return 0;

    switch (form_of(string)) {
    case SMALL: return string->small.size >> FORM_BITS;
    case RELATIVE: return string->relative.size >> FORM_BITS;
    default: return string->view.size >> FORM_BITS;
    }
}

const char *TF_StringGetDataPointer(const TF_TString *string) {
    if (!string)
        return NULL;

    switch (form_of(string)) {
    case SMALL: return string->small.text;
    case LARGE: return string->large.text;
    case RELATIVE: return (const char *)string + string->relative.offset;
    default: return string->view.text;
    }
}

/* ---- The encoding of older releases: a varint length, and then the text ---------------------- */

size_t TF_StringEncodedSize(size_t bytes) {
    uint8_t head[TF_MOST_VARINT_BYTES];
    return tf_write_varint(head, bytes) + bytes;
}

size_t TF_StringEncode(const char *text, size_t bytes, char *encoded, size_t room,
                       TF_Status *status) {
    size_t needed = TF_StringEncodedSize(bytes);

    if (!text || !encoded || needed < bytes || needed > room) {
        tf_report(status, tf_invalid("%zu bytes of text do not fit in %zu", bytes, room));
        return 0;
    }

    memcpy(encoded + tf_write_varint((uint8_t *)encoded, bytes), text, bytes);
    tf_report(status, RO_OK);
    return needed;
}

size_t TF_StringDecode(const char *encoded, size_t available, const char **text, size_t *bytes,
                       TF_Status *status) {
    uint64_t length = 0;
    size_t head = encoded ? tf_read_varint((const uint8_t *)encoded, available, &length) : 0;

    if (head == 0 || length > available - head || !text || !bytes) {
        tf_report(status, tf_invalid("the %zu bytes do not hold an encoded string", available));
        return 0;
    }

    *text = encoded + head;
    *bytes = length;
    tf_report(status, RO_OK);
    return head + length;
}
