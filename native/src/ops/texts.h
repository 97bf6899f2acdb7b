/* What the ops that make strings share. */
#ifndef RO_OPS_TEXTS_H
#define RO_OPS_TEXTS_H

#include "core/text.h"
#include "ops/run.h"

RO_INLINE ro_bytes ro_attr_bytes(const ro_run *run, const char *name) {
    return ro_string_bytes(ro_attr_named(run, name).string);
}

static inline void ro_put_bytes(ro_writer *writer, ro_bytes bytes) {
    ro_put(writer, bytes.data, bytes.size);
}

/* Writes element `index` of an output. `user` is what ro_write_texts was given. */
typedef ro_status ro_text_fn(const ro_run *run, const void *user, int64_t index, ro_writer *text);

/* Fills the first output, string by string. That may be an input, read at the same index. */
ro_status ro_write_texts(ro_run *run, ro_text_fn *write, const void *user);

#endif
