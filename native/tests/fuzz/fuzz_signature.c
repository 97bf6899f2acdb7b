/* An op's inputs, outputs and attrs, as a plugin declares them, with a NUL between the three. */
#include "core/memory.h"
#include "ops/op.h"
#include "samples.h"

void write_sample(ro_writer *sample) {
    static const char *const extras[] = {
        "",
        "; s: list(shape) >= 1 = [{ dim { size: 2 } dim { size: -1 } }, { unknown_rank: true }]",
        "; t: tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 2] }",
        "; w: list(string) = ['a\\n', \"\\x41\\101\"]; x: list(float) = [1e3, -inf]",
    };
    const ro_op *op = ro_op_at(draw(ro_op_count()));
    const char *parts[] = {op->spec.inputs, op->spec.outputs, op->spec.attrs};

    for (int32_t i = 0; i < COUNT(parts); i++) {
        ro_put_fixed(sample, i > 0, 0);
        ro_put_text(sample, parts[i] ? parts[i] : "");
    }
    ro_put_text(sample, DRAW_FROM(extras));
}

/* Registering is for ever, so this calls the parser that registering calls. */
void fuzz_one(const uint8_t *data, size_t size) {
    char *parts[3];

    for (int32_t i = 0; i < COUNT(parts); i++) {
        size_t length = size > 0 ? strnlen((const char *)data, size) : 0;
        size_t used = length + (length < size);

        parts[i] = ro_copy_text((const char *)data, length);
        data += used;
        size -= used;
    }

    ro_op_spec spec = {"Fuzzed",        "",        parts[RO_INPUTS], parts[RO_OUTPUTS],
                       parts[RO_ATTRS], .flags = 0};
    const ro_op *op = keep(ro_op_parse(&spec));

    for (int32_t part = 0; part < COUNT(parts); part++) {
        for (int32_t i = 0; op && i < ro_op_part_count(op, part); i++)
            EXPECT(strstr(ro_op_part_text(op, part, i), ro_op_part_name(op, part, i)) != NULL);
        ro_free(parts[part]);
    }
}
