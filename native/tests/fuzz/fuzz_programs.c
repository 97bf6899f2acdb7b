/* Any sequence of calls. Sometimes the graph that they leave goes out and in as a GraphDef. */
#include "program.h"

void fuzz_one(const uint8_t *data, size_t size) {
    (void)data;
    (void)size;

    ro_graph *graph = draw_program(0);
    ro_tensor *exported = one_in(4) ? keep(ro_graph_export(graph)) : NULL;
    int64_t bytes;
    const char *text = ro_tensor_string(exported, 0, &bytes);

    if (text)
        import_and_run(text, bytes);
}
