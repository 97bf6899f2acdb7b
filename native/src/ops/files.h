/* For the ops that read files. */
#ifndef RO_OPS_FILES_H
#define RO_OPS_FILES_H

#include "core/text.h"

/* Sets a new scalar string to all of the file that an element of a string tensor names. */
ro_status ro_read_file(ro_tensor *contents, ro_bytes name);

#endif
