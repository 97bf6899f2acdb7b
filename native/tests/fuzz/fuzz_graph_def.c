/* A GraphDef, and the messages inside one. The samples are what drawn programs export. */
#include <stdio.h>

#include "core/memory.h"
#include "graphdef/messages.h"
#include "messages.h"
#include "mutate.h"
#include "program.h"

enum { MOST_PARTS = 8 };

/* We write a tensor's elements as bytes. TensorFlow also lists them, and gives hints. */
static void put_foreign_constant(ro_writer *sample) {
    enum { VALUE_TYPE = 6, VALUE_TENSOR = 8, TENSOR_DTYPE = 1, TENSOR_SHAPE = 2, LAST_LIST = 17 };
    ro_dtype dtype = draw_dtype(0);
    shape dims = draw_shape();
    ro_writer type = {0}, tensor = {0};

    ro_put_int_field(&type, VALUE_TYPE, dtype);
    int32_t begun = ro_begin_field(&tensor, VALUE_TENSOR);
    ro_put_int_field(&tensor, TENSOR_DTYPE, dtype);
    ro_put_shape_field(&tensor, TENSOR_SHAPE, (ro_shape){dims.rank, dims.dims});
    for (int32_t number = 5; number <= LAST_LIST; number++)
        ro_put_bytes_field(&tensor, number, (ro_bytes){(const uint8_t *)"\1\0\2\3\0\0\1\1", 8});
    ro_end_field(&tensor, begun);

    begun = ro_begin_field(sample, GRAPH_NODE);
    ro_put_text_field(sample, NODE_NAME, "listed");
    ro_put_text_field(sample, NODE_OP, "Const");
    for (ro_writer *value = &type; value; value = value == &type ? &tensor : NULL) {
        int32_t entry = ro_begin_field(sample, NODE_ATTR);
        ro_put_text_field(sample, RO_MAP_KEY, value == &type ? "dtype" : "value");
        ro_put_bytes_field(sample, RO_MAP_VALUE, ro_written(value));
        ro_end_field(sample, entry);
        ro_free(value->data);
    }
    ro_end_field(sample, begun);
}

/* Gives every node a hint about its first output's shape, as TensorFlow can. Some are lies. */
static void put_with_hints(ro_writer *sample, ro_bytes graph_def) {
    ro_message message = {.bytes = graph_def};

    for (ro_field field; ro_next_field(&message, &field);) {
        int32_t begun = ro_begin_field(sample, field.number);
        shape dims = blur(draw_shape());

        ro_put(sample, field.body.bytes.data, field.body.bytes.size);
        if (field.number == GRAPH_NODE) {
            ro_symbol claim;

            ro_symbol_init(&claim, &ro_edge_class, RO_FLOAT32);
            claim.tensor.shape = (ro_shape){dims.rank, dims.dims};
            ro_put_hints(sample, NODE_ATTR, &claim.tensor);
        }
        ro_end_field(sample, begun);
    }
}

static void put_node(ro_writer *writer, int32_t number, const char *op, const char *input) {
    int32_t begun = ro_begin_field(writer, number);

    ro_put_text_field(writer, NODE_NAME, "call");
    ro_put_text_field(writer, NODE_OP, op);
    ro_put_text_field(writer, NODE_INPUT, input);
    ro_end_field(writer, begun);
}

/* A function from x to y, both float32, whose one node runs `op`. */
static void put_function(ro_writer *writer, const char *name, const char *op) {
    int32_t function = ro_begin_field(writer, LIBRARY_FUNCTION);
    int32_t signature = ro_begin_field(writer, FUNCTION_SIGNATURE);

    ro_put_text_field(writer, OP_NAME, name);
    ro_put_text_field(writer, OP_INPUT, "\x0a\1x\x18\1");
    ro_put_text_field(writer, OP_OUTPUT, "\x0a\1y\x18\1");
    ro_end_field(writer, signature);
    put_node(writer, FUNCTION_NODE, op, "x");

    int32_t entry = ro_begin_field(writer, FUNCTION_RESULT);
    ro_put_text_field(writer, RO_MAP_KEY, "y");
    ro_put_text_field(writer, RO_MAP_VALUE, "call:y:0");
    ro_end_field(writer, entry);
    ro_end_field(writer, function);
}

/* Older graphs call a function by using its name as an op. */
static void put_calls_by_name(ro_writer *sample) {
    int32_t library = ro_begin_field(sample, GRAPH_LIBRARY);

    put_function(sample, "f", "Neg");
    put_function(sample, "g", "f");
    ro_end_field(sample, library);
    put_node(sample, GRAPH_NODE, "g", "listed");
}

void write_sample(ro_writer *sample) {
    ro_bytes graph_def = bytes_of(ro_graph_export(draw_program(1 + draw(5))));

    if (one_in(4)) {
        put_foreign_constant(sample);
        if (one_in(4))
            put_calls_by_name(sample);
    }
    if (one_in(4))
        put_with_hints(sample, graph_def);
    else
        ro_put(sample, graph_def.data, graph_def.size);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    char words[512];

    snprintf(words, sizeof words,
             "%s|%s|%s|Placeholder|Const|Identity|While|Switch|VariableV2|^|:1|:output:0|arg_0|"
             "arg_1|dtype|T|N|shape|_output_shapes|_handle_shapes|_handle_dtypes|node {|"
             "version https://git-lfs",
             ro_op_name(ro_op_at(draw(ro_op_count()))), ro_op_name(ro_op_at(draw(ro_op_count()))),
             ro_op_name(ro_op_at(draw(ro_op_count()))));
    mutate_message(mutant, input, words);
}

/* Imports the library's functions one by one, each with those before it at hand. */
static int32_t import_functions(ro_bytes library, ro_graph **functions) {
    int32_t count = 0;

    for (int32_t i = 0; i < MOST_PARTS; i++) {
        ro_bytes def =
            bytes_of(ro_message_get_bytes(library.data, library.size, LIBRARY_FUNCTION, i));

        functions[count] =
            def.size ? keep(ro_function_import(def.data, def.size, functions, count)) : NULL;
        if (functions[count])
            keep(ro_function_export(functions[count++]));
    }
    return count;
}

/* Sets the attrs of a call from one of the nodes, as TensorFlow's C ABI would. */
static void import_attrs(ro_bytes node, ro_graph *const *functions, int32_t count) {
    ro_bytes op = bytes_of(ro_message_get_bytes(node.data, node.size, NODE_OP, 0));
    ro_call *call = keep(ro_call_new((const char *)op.data));

    for (int32_t i = 0; call && i < MOST_PARTS; i++) {
        ro_bytes entry = bytes_of(ro_message_get_bytes(node.data, node.size, NODE_ATTR, i));
        ro_bytes key = bytes_of(ro_message_get_bytes(entry.data, entry.size, RO_MAP_KEY, 0));
        ro_bytes value = bytes_of(ro_message_get_bytes(entry.data, entry.size, RO_MAP_VALUE, 0));

        if (!ro_call_import_attr(call, (const char *)key.data, value.data, value.size, functions,
                                 count))
            keep(ro_call_export_attr(call, (const char *)key.data));
    }
}

static void import_parts(ro_bytes input) {
    ro_bytes library = bytes_of(ro_message_get_bytes(input.data, input.size, GRAPH_LIBRARY, 0));
    ro_bytes node = bytes_of(ro_message_get_bytes(input.data, input.size, GRAPH_NODE, draw(8)));
    ro_graph *functions[MOST_PARTS];
    int64_t number;

    ro_message_get_int(input.data, input.size, draw(8), &number);
    import_attrs(node, functions, import_functions(library, functions));
}

void fuzz_one(ro_bytes input) {
    seed_choices(input.size);
    draw_theme();

    if (one_in(16))
        fail_allocation(1 + draw(512));
    if (one_in(8))
        import_parts(input);
    import_and_run(input);
}
