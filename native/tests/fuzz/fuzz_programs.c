/* Any sequence of calls. Sometimes the graph that they leave goes out and in as a GraphDef. */
#include "messages.h"
#include "mutate.h"
#include "program.h"

void write_sample(ro_writer *sample) {
    write_choices(sample, 256);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_bytes(mutant, input);
}

void fuzz_one(ro_bytes input) {
    (void)input;

    ro_graph *graph = draw_program(0);
    if (one_in(8))
        import_and_run(bytes_of(ro_graph_export(graph)));
}
