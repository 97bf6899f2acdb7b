#include "ops/texts.h"

#include "core/memory.h"

ro_status ro_write_texts(ro_run *run, ro_text_fn *write, const void *user) {
    ro_status status = RO_OK;
    ro_writer text = {0};

    for (int64_t i = 0; i < run->out[0]->size && status == RO_OK; i++) {
        text.size = 0;
        status = write(run, user, i, &text);
        if (status == RO_OK)
            status = text.status ? text.status : ro_set_text(run->out[0], i, ro_written(&text));
    }
    ro_free(text.data);
    return status;
}
