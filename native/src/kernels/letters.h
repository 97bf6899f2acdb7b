/* What the bytes of a string mean: spaces, and the case of letters. No locale has a say. */
#ifndef RO_KERNELS_LETTERS_H
#define RO_KERNELS_LETTERS_H

#include "core/utf8.h"

static inline bool ro_is_space(uint8_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline ro_bytes ro_stripped(ro_bytes text) {
    while (text.size > 0 && ro_is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size > 0 && ro_is_space(text.data[0]))
        text = (ro_bytes){text.data + 1, text.size - 1};
    return text;
}

/* Writes UTF-8 text in lower or upper case. Bytes that are not UTF-8 stay as they are. */
void ro_put_in_case(ro_writer *writer, ro_bytes text, bool upper);

#endif
