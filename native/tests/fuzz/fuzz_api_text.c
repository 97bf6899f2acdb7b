/* The text that TF_ApiDefMapPut takes. */
#include "api_text.h"
#include "mutate.h"

void write_sample(ro_writer *sample) {
    ro_put_text(sample, "op { graph_op_name: \"A\\n\\101\" 'b' visibility: HIDDEN # Note\n");
    ro_put_text(sample, one_in(2) ? "endpoint { deprecation_version: 2; }"
                                  : "attr { description: <<END\nText\nEND\n}");
    ro_put_text(sample, "}");
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_text(mutant, input, "{|}|\"|'|\\|\\7|<<|END|\n|#|op|in_arg|name|true|99|,");
}

void fuzz_one(ro_bytes input) {
    char *text = tf_copy_text((const char *)input.data, input.size);
    TF_Buffer message = {0};

    if (tf_encode_api_defs(text, &message) == RO_OK)
        EXPECT(tf_read_field(message.data, message.length, TF_API_OP, &(int64_t){0}) == RO_OK);
    tf_empty_buffer(&message);
    free(text);
}
