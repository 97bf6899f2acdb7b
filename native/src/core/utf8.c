#include "core/utf8.h"

/* The least character that takes 1, 2, 3 or 4 bytes, and the first that is none. */
static const int32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000, 0x110000};

static bool is_surrogate(int32_t code) {
    return code >= 0xd800 && code < 0xe000;
}

int32_t ro_take_character(ro_bytes *rest) {
    uint8_t lead = rest->data[0];
    int32_t size = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4, taken = 1;
    int32_t code = size == 1 ? lead : lead & 0xff >> size;

    while (taken < ro_min(size, rest->size) && ro_is_trail_byte(rest->data[taken]))
        code = code << 6 | (rest->data[taken++] & 0x3f);

    bool is_sound = taken == size && code >= least_of_size[size] &&
                    code < least_of_size[size + 1] && !is_surrogate(code);
    ro_take(rest, is_sound ? size : 1, &(ro_bytes){0});
    return is_sound ? code : RO_NO_CHARACTER;
}

int32_t ro_encode_character(uint8_t *bytes, int32_t code) {
    int32_t size = 1;

    while (code >= least_of_size[size + 1])
        size++;
    for (int32_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (uint8_t)(size == 1 ? code : 0xff00 >> size | code);
    return size;
}

bool ro_is_utf8(ro_bytes text) {
    while (text.size > 0) {
        if (ro_take_character(&text) == RO_NO_CHARACTER)
            return false;
    }
    return true;
}

ro_status ro_take_byte_order_mark(ro_bytes *text, ro_status code) {
    if (ro_take_prefix(text, "\xff\xfe") || ro_take_prefix(text, "\xfe\xff"))
        return ro_fail(code, "it starts like UTF-16 or UTF-32: save the file as UTF-8");

    ro_take_prefix(text, "\xef\xbb\xbf");
    return RO_OK;
}
