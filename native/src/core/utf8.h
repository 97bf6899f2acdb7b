/* UTF-8, with no surrogates and no character in more bytes than it needs. */
#ifndef RO_CORE_UTF8_H
#define RO_CORE_UTF8_H

#include "core/bytes.h"

enum { RO_NO_CHARACTER = -1, RO_MOST_CHARACTER_BYTES = 4 };

/* Any other byte starts a character. */
static inline bool ro_is_trail_byte(uint8_t byte) {
    return (byte & 0xc0) == 0x80;
}

/* Takes a character off text that is not empty, or else one byte, and gives RO_NO_CHARACTER. */
int32_t ro_take_character(ro_bytes *rest);

/* Writes the bytes of a code up to 0x10ffff, and gives how many. */
int32_t ro_encode_character(uint8_t *bytes, int32_t code);

bool ro_is_utf8(ro_bytes text);

/* Takes off the byte-order mark that a file may start with. That of UTF-16 fails with `code`. */
ro_status ro_take_byte_order_mark(ro_bytes *text, ro_status code);

#endif
