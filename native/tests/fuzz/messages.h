/* Graphs on their way out as TensorFlow's protocol buffers, and in again. */
#ifndef RO_FUZZ_MESSAGES_H
#define RO_FUZZ_MESSAGES_H

#include "draw.h"

/* The bytes of an exported message, which it takes over. They are empty for NULL. */
ro_bytes bytes_of(ro_tensor *message);

/* Imports a GraphDef, runs and differentiates the result, and exports that again. */
void import_and_run(ro_bytes graph_def);

#endif
