/* An op's inputs, outputs and attrs, as a plugin declares them, with a NUL between the three. */
#include <stdio.h>

#include "core/memory.h"
#include "mutate.h"
#include "ops/op.h"

enum { PARTS = 3 };

static void put_more_attrs(ro_writer *sample) {
    static const char *const declarations[] = {
        "list(shape) >= 1 = [{ dim { size: 2 } dim: { size: -1 } }, { unknown_rank: true }]",
        "tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 2] }",
        "tensor = { tensor_shape: {}, dtype: DT_HALF, half_val: 15360 }",
        "list(tensor) = [{ dtype: DT_BOOL bool_val: True }, { dtype: DT_DOUBLE double_val: .5 }]",
        "tensor = { dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: 1 float_val: 2f }",
        "tensor = { dtype: DT_INT64 int64_val: -1 }",
        "tensor = { dtype: DT_UINT32 uint32_val: [] }",
        "tensor = { dtype: DT_UINT64 uint64_val: 7 }",
        "list(string) = ['a\\n;', \"\\t\\\"\"]",
        "list({'a', \"b\"}) >= 1 = ['b']",
        "list(float) = [1e3, -inf]",
        "list({realnumbertype, bool}) = [DT_BOOL, float]",
        "int >= -2 = 0",
        "list(func)",
    };
    char name[16];

    for (int32_t i = one_in(32) ? RO_MAX_ATTRS : draw(3); i > 0; i--) {
        snprintf(name, sizeof name, "more%d: ", i);
        ro_put_text(sample, name);
        ro_put_text(sample, DRAW_FROM(declarations));
        ro_put_text(sample, "; ");
    }
}

void write_sample(ro_writer *sample) {
    const ro_op *op = ro_op_at(draw(ro_op_count()));
    const char *parts[PARTS] = {op->spec.inputs, op->spec.outputs, op->spec.attrs};

    for (int32_t part = 0; part < PARTS; part++) {
        ro_put_fixed(sample, part > 0, 0);
        if (part == RO_ATTRS)
            put_more_attrs(sample);
        ro_put_text(sample, parts[part] ? parts[part] : "");
    }
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_text(mutant, input,
                "int|float|bool|type|string|shape|tensor|func|list(|)|numbertype|resource|T|N|N * |"
                ": |; | = | >= |{|}|[|]|[]|, |'|\"|\\|true|False|DT_STRING|DT_BFLOAT16|DT_UINT8|"
                "dtype: |tensor_shape {}|dim { size: 1024 } |unknown_rank: true|int_val: |1.5|nan|"
                "99999999999999999999");
}

/* Registering is for ever, so this calls the parser that registering calls. */
void fuzz_one(ro_bytes input) {
    char *parts[PARTS];

    seed_choices(input.size);
    for (int32_t part = 0; part < PARTS; part++) {
        ro_bytes text;

        ro_take(&input, strnlen((const char *)input.data, input.size), &text);
        parts[part] = ro_copy_text((const char *)text.data, text.size);
        ro_take(&input, 1, &text);
    }
    if (one_in(8))
        fail_allocation(1 + draw(32));

    ro_op_spec spec = {.name = "Fuzzed",
                       .inputs = parts[RO_INPUTS],
                       .outputs = parts[RO_OUTPUTS],
                       .attrs = parts[RO_ATTRS]};
    const ro_op *op = keep(ro_op_parse(&spec));
    trace("%s", op ? "parsed" : ro_error_message());
    keep(ro_op_export(op));

    for (int32_t part = 0; part < PARTS; part++) {
        for (int32_t i = 0; op && i < ro_op_part_count(op, part); i++)
            EXPECT(strstr(ro_op_part_text(op, part, i), ro_op_part_name(op, part, i)) != NULL);
        ro_free(parts[part]);
    }
}
