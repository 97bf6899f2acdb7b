/* LevelDB's table format, uncompressed: the sorted keys and values in a bundle's index. */
#ifndef RO_IO_SORTED_TABLE_H
#define RO_IO_SORTED_TABLE_H

#include "core/bytes.h"

/* `value` is part of the file. `key` lasts only for the call. */
typedef ro_status ro_visit_fn(void *user, ro_bytes key, ro_bytes value);

/* Checks the file, and visits its keys in rising order. */
ro_status ro_sorted_table_visit(ro_bytes file, ro_visit_fn *visit, void *user);

/* A zeroed builder is empty. */
typedef struct ro_table_builder {
    ro_writer file, restarts, index, index_restarts;
    int32_t block_start;
} ro_table_builder;

/* Keys come in rising order, and the last one says so. */
void ro_sorted_table_add(ro_table_builder *builder, ro_bytes key, ro_bytes value, bool is_last);

/* Frees the builder, and gives the file. */
ro_writer ro_sorted_table_finish(ro_table_builder *builder);

#endif
