/* Numbers as text, always with a decimal point, whatever the host's locale is. */
#ifndef RO_KERNELS_NUMERALS_H
#define RO_KERNELS_NUMERALS_H

#include "core/text.h"

/*
 * Sets an element of a tensor of 32-bit or 64-bit numbers. Spaces may surround the number, and a
 * NUL must follow the text.
 */
ro_status ro_read_number(ro_tensor *tensor, int64_t index, ro_bytes text);

/* printf for a writer. */
void ro_put_format(ro_writer *writer, const char *format, ...) RO_PRINTF(2);

#endif
