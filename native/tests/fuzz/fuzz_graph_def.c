/* A GraphDef. The samples are what drawn programs export. */
#include "program.h"
#include "samples.h"

void write_sample(ro_writer *sample) {
    int64_t bytes;
    const char *text = ro_tensor_string(keep(ro_graph_export(draw_program(2))), 0, &bytes);

    if (text)
        ro_put(sample, text, bytes);
}

void fuzz_one(const uint8_t *data, size_t size) {
    import_and_run(data, (int64_t)size);
}
