/* LevelDB's table format: the sorted keys and values in a bundle's index or a V1 checkpoint. */
#ifndef RO_IO_SORTED_TABLE_H
#define RO_IO_SORTED_TABLE_H

#include "io/file.h"

/* Whether a file ends as a table does. */
bool ro_is_sorted_table(const ro_source *file);

/* `value` is part of the file or of an expanded block. `key` lasts only for the call. */
typedef ro_status ro_visit_fn(void *user, ro_bytes key, ro_bytes value);

/* Checks the file, and visits its keys in rising order. Expanded blocks join the arena. */
ro_status ro_sorted_table_visit(ro_bytes file, ro_arena **arena, ro_visit_fn *visit, void *user);

/* The same for a source, whose bytes join the arena too. */
ro_status ro_sorted_table_read(const ro_source *file, ro_arena **arena, ro_visit_fn *visit,
                               void *user);

/* A zeroed builder is empty. */
typedef struct ro_table_builder {
    ro_writer key, value; /* Of the next entry, for ro_sorted_table_push. */
    ro_writer file, restarts, index, index_restarts;
    int32_t block_start;
} ro_table_builder;

/* Keys come in rising order, and the last one says so. */
void ro_sorted_table_add(ro_table_builder *builder, ro_bytes key, ro_bytes value, bool is_last);

/* Adds what was written to the builder's own key and value, and empties those. */
void ro_sorted_table_push(ro_table_builder *builder, bool is_last);

/* These free the builder, and give the file or put it in place. */
ro_writer ro_sorted_table_finish(ro_table_builder *builder);
ro_status ro_sorted_table_save(ro_table_builder *builder, const char *path, bool syncs);

#endif
