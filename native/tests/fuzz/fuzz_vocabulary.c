/* A vocabulary file, read with any columns and dtypes. */
#include "draw.h"
#include "mutate.h"
#include "ops/families/tables/vocabulary.h"

void write_sample(ro_writer *sample) {
    static const char *const fields[] = {"1", "word", "-7", "2.5e3", "two words"};

    for (int32_t i = draw(12); i >= 0; i--) {
        ro_put_text(sample, DRAW_FROM(fields));
        ro_put_text(sample, i % 3 ? "\t" : "\n");
    }
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_text(mutant, input, "\t|\r|\n|\r\n| |-|.|e|1e999|2147483648|\xef\xbb\xbf|\xff\xfe");
}

void fuzz_one(ro_bytes input) {
    static const ro_dtype dtypes[] = {RO_STRING, RO_INT64,   RO_STRING,
                                      RO_INT32,  RO_FLOAT32, RO_BOOL};
    ro_tensor *vectors[2] = {NULL};

    seed_choices(input.size);
    ro_vocabulary_format format = {.size = one_in(4) ? draw(6) : -1, .delimiter = '\t'};
    for (int32_t i = 0; i < 2; i++) {
        format.columns[i] = draw(5) + RO_WHOLE_LINE;
        format.dtypes[i] = format.columns[i] == RO_LINE_NUMBER ? RO_INT64 : DRAW_FROM(dtypes);
    }
    if (one_in(16))
        fail_allocation(1 + draw(10));

    ro_status status = ro_parse_vocabulary(input.size ? input : ro_bytes_of(""), &format, vectors);
    keep(vectors[0]);
    keep(vectors[1]);
    EXPECT(status != RO_OK || vectors[0]->size == vectors[1]->size);
}
