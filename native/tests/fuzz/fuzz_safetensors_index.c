/* The JSON index of sharded safetensors. One file stands for each that it names. */
#include "checkpoints.h"
#include "io/checkpoint.h"
#include "mutate.h"

#define ENTRY(name, start, end)                                                                    \
    "\"" name "\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[" start "," end "]}"

static const char shard[] =
    "\x69\0\0\0\0\0\0\0{" ENTRY("a", "0", "1") "," ENTRY("b", "1", "2") "}xy";

void write_sample(ro_writer *sample) {
    ro_put_text(sample, one_in(4) ? "\xef\xbb\xbf{" : "{\"metadata\":{\"total_size\":2},");
    ro_put_text(sample, "\"weight_map\":{\"a\":\"one\",\"b\":");
    ro_put_text(sample, one_in(2) ? "\"one\"}}" : "\"two\"}}");
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_text(mutant, input, "{|}|[|,|:|\"|a|b|/|\\u0000|null|weight_map|\"a\":\"x\",|\xff\xfe");
}

void fuzz_one(ro_bytes input) {
    ro_checkpoint *checkpoint = keep(ro_checkpoint_new(RO_SAFETENSORS, "index.json"));
    ro_bytes data = {(const uint8_t *)shard, sizeof shard - 1};
    ro_source index = ro_source_of(input);
    EXPECT(keep(ro_checkpoint_parse(RO_SAFETENSORS, data, data)) != NULL);

    seed_choices(input.size);
    if (one_in(8))
        fail_allocation(1 + draw(32));
    if (ro_safetensors_parse_index(checkpoint, &index, &data) == RO_OK)
        read_entries(checkpoint);
}
