/* A CSV record. It is read with any columns and options, and then quoted, as a single field. */
#include "core/memory.h"
#include "draw.h"
#include "mutate.h"

enum { COLUMNS = 3 };

void write_sample(ro_writer *sample) {
    static const char *const fields[] = {"1", "", "-7", " 2.5e3 ", "\"3\"", "\"a,\"\"b\"", "NA"};

    for (int32_t i = 0; i < COLUMNS; i++) {
        ro_put_text(sample, i > 0 ? "," : "");
        ro_put_text(sample, DRAW_FROM(fields));
    }
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_text(mutant, input,
                ",|;|\"|\"\"|\r|\n| |NA|-|+|.|e|0x1p|inf|nan(|1e999|2147483648|9223372036854775808|"
                "\xef\xbb\xbf|\xff\xfe");
}

static step reader_of(ro_bytes record) {
    ro_tensor *text = keep(ro_tensor_from_string((const char *)record.data, record.size));
    return (step){keep(ro_call_new("DecodeCSV")), {text}, .num_inputs = 1};
}

static void read_columns(ro_bytes input) {
    static const ro_dtype dtypes[] = {RO_STRING, RO_FLOAT32, RO_FLOAT64, RO_INT32, RO_INT64};
    step reader = reader_of(input);
    bool selects = one_in(4);

    for (int32_t column = 0; column < COLUMNS; column++) {
        if (selects && one_in(2))
            continue;
        if (selects)
            ro_call_set_int(reader.call, "select_cols", column);
        reader.inputs[reader.num_inputs++] =
            draw_elements(DRAW_FROM(dtypes), (shape){1, {!one_in(8)}});
    }

    ro_call_set_string(reader.call, "field_delim", one_in(8) ? &";\"\n"[draw(4)] : ",", 1);
    ro_call_set_string(reader.call, "na_value", "NA", 2LL * draw(2));
    ro_call_set_int(reader.call, "use_quote_delim", !one_in(4));
    if (one_in(16))
        fail_allocation(1 + draw(10));
    execute(&reader, (ro_tensor *[MOST_OUTPUTS]){0});
}

static void read_quoted(ro_bytes input) {
    ro_tensor *outputs[MOST_OUTPUTS];
    ro_writer quoted = {0};

    ro_put_text(&quoted, "\"");
    for (int64_t i = 0; i < input.size; i++)
        ro_put(&quoted, input.data[i] == '"' ? (const void *)"\"\"" : input.data + i,
               1 + (input.data[i] == '"'));
    ro_put_text(&quoted, "\"\r\n");

    step reader = reader_of(ro_written(&quoted));
    ro_free(quoted.data);
    reader.inputs[reader.num_inputs++] = keep(ro_tensor_from_string("", 0));
    EXPECT(execute(&reader, outputs) == 1 && is_same(outputs[0], reader_of(input).inputs[0]));
}

void fuzz_one(ro_bytes input) {
    seed_choices(input.size);
    draw_theme();
    read_quoted(input);
    read_columns(input);
}
