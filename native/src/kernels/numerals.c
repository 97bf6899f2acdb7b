#include "kernels/numerals.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "kernels/letters.h"
#include "os/process.h"

static bool read_float(ro_tensor *tensor, int64_t index, ro_bytes text) {
    char *end;

    if (tensor->dtype == RO_FLOAT32)
        ((float *)tensor->data)[index] = strtof((const char *)text.data, &end);
    else
        ((double *)tensor->data)[index] = strtod((const char *)text.data, &end);
    return text.size > 0 && end == (const char *)text.data + text.size;
}

static bool read_integer(ro_tensor *tensor, int64_t index, ro_bytes text) {
    bool is_signed = ro_dtype_in(tensor->dtype, RO_SIGNED);
    bool is_negative = is_signed && ro_take_prefix(&text, "-");
    int64_t size = ro_sizeof(tensor->dtype);
    uint64_t value = 0, most = (UINT64_MAX >> (64 - 8 * size + is_signed)) + is_negative;

    if (!is_negative)
        ro_take_prefix(&text, "+");
    for (int64_t i = 0; i < text.size; i++) {
        uint64_t digit = (uint64_t)text.data[i] - '0';
        if (digit > 9 || value > (most - digit) / 10)
            return false;
        value = 10 * value + digit;
    }

    value = is_negative ? -value : value;
    memcpy((char *)tensor->data + index * size, &value, size);
    return text.size > 0;
}

static ro_status no_locale(void) {
    return ro_fail(RO_RESOURCE_EXHAUSTED, "out of memory");
}

ro_status ro_read_number(ro_tensor *tensor, int64_t index, ro_bytes text) {
    bool is_read;

    if (ro_dtype_in(tensor->dtype, RO_INTEGERS)) {
        is_read = read_integer(tensor, index, ro_stripped(text));
    } else {
        void *locale = ro_use_plain_locale();
        if (!locale)
            return no_locale();

        is_read = read_float(tensor, index, ro_stripped(text));
        ro_restore_locale(locale);
    }
    if (!is_read)
        return ro_invalid("'%.*s' is not a number of type %s", RO_BYTES_ARGS(text),
                          ro_dtype_name(tensor->dtype));
    return RO_OK;
}

/* The text goes straight into the writer's spare room, at the second try if that was too small. */
void ro_put_format(ro_writer *writer, const char *format, ...) {
    void *locale = writer->status ? NULL : ro_use_plain_locale();
    if (!locale) {
        writer->status = writer->status ? writer->status : no_locale();
        return;
    }

    for (int64_t size = 0; writer->status == RO_OK;) {
        if ((writer->status =
                 ro_reserve(&writer->data, &writer->capacity, writer->size + size + 1, 1)))
            break;

        int32_t room = writer->capacity - writer->size;
        va_list arguments;
        va_start(arguments, format);
        size = vsnprintf((char *)writer->data + writer->size, room, format, arguments);
        va_end(arguments);

        if (size < 0) {
            writer->status = no_locale();
        } else if (size < room) {
            writer->size += (int32_t)size;
            break;
        }
    }
    ro_restore_locale(locale);
}
