/* Telling what a file is, for one who gave it to the wrong reader. */
#ifndef RO_IO_FOREIGN_H
#define RO_IO_FOREIGN_H

#include "io/file.h"

typedef enum ro_file_kind {
    RO_CHECKPOINT_FILE,
    RO_GRAPH_FILE,
    RO_META_GRAPH_FILE,
    RO_SAVED_MODEL_FILE,
    RO_OTHER_FILE
} ro_file_kind;

/* Whether a file starts as safetensors do. */
bool ro_is_safetensors(const ro_source *file);

/* Replaces the recorded failure, if the file is of a known kind other than the expected one. */
void ro_explain_foreign(const ro_source *file, ro_file_kind expected);

#endif
