/* Text files with a key and a value on each line. */
#ifndef RO_OPS_FAMILIES_TABLES_VOCABULARY_H
#define RO_OPS_FAMILIES_TABLES_VOCABULARY_H

#include "core/text.h"

/* Beside the numbers of columns, from 0. */
enum { RO_WHOLE_LINE = -2, RO_LINE_NUMBER = -1 };

/* Each pair is for the keys and the values. */
typedef struct ro_vocabulary_format {
    ro_dtype dtypes[2];
    int64_t columns[2];
    int64_t size;   /* How many lines to read, or -1 for all. */
    int64_t offset; /* The number of the first line. */
    char delimiter;
} ro_vocabulary_format;

/* Gives two vectors, which the caller drops even after a failure. */
ro_status ro_parse_vocabulary(ro_bytes text, const ro_vocabulary_format *format,
                              ro_tensor **keys_and_values);

#endif
