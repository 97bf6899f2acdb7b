/* The loops that move and compare strings. They take the place of the loops on bits. */
#ifndef RO_KERNELS_TEXT_H
#define RO_KERNELS_TEXT_H

#include "core/text.h"
#include "kernels/loop.h"

/* For ro_copy_loop, for an update that assigns, and for ro_select_loop. */
ro_loop ro_copy_strings, ro_replace_strings, ro_select_strings;

ro_loop ro_equal_strings, ro_unequal_strings;

/* Joins x and y, which broadcast to the shape of `joined`. That may be one of them. */
ro_status ro_add_strings(ro_tensor *joined, const ro_tensor *x, const ro_tensor *y);

/* ro_number_distinct for strings. */
ro_status ro_number_distinct_strings(ro_tensor *numbers, const ro_tensor *input, int64_t *count);

#endif
