/* Any sequence of calls. Sometimes the graph that they leave goes out and in as a GraphDef. */
#include "program.h"

void fuzz_one(const uint8_t *data, size_t size) {
    (void)data;
    (void)size;

    ro_graph *graph = draw_program(0);
    if (one_in(4))
        export_and_run(graph);
}
