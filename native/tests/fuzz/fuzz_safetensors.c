/* A safetensors file. The input gives its header's length by a NUL, so that changes keep it right.
 */
#include "core/memory.h"
#include "io/checkpoint.h"
#include "samples.h"

void write_sample(ro_writer *sample) {
    static const char *const headers[] = {
        "{\"a\":{\"dtype\":\"F32\",\"shape\":[2,1],\"data_offsets\":[0,8]}}",
        "{\"a\":{\"dtype\":\"BOOL\",\"shape\":[4],\"data_offsets\":[0,4]},"
        "\"\\u00e9\\ud83d\\ude00\\n\":{\"dtype\":\"I32\",\"shape\":[],\"data_offsets\":[4,8]}}  ",
        "{\"__metadata__\":{\"format\":\"pt\",\"rawops.crc32c.a\":\"00000000\"},"
        "\"a\":{\"dtype\":\"F8_E5M2\",\"shape\":[8],\"data_offsets\":[0,8],"
        "\"x\":[null,true,{\"y\":-1.5e3}]},"
        "\"b\":{\"dtype\":\"BF16\",\"shape\":[0,4611686018427387904],\"data_offsets\":[8,8]}}",
    };
    ro_put_text(sample, DRAW_FROM(headers));
    ro_put(sample, "\0\1\0\1\0\1\2\3\4", 9);
}

static void parse(const uint8_t *data, size_t size) {
    read_checkpoint(
        ro_checkpoint_parse(RO_SAFETENSORS, (ro_bytes){data, (int64_t)size}, (ro_bytes){0}));
}

void fuzz_one(const uint8_t *data, size_t size) {
    const uint8_t *end = size > 0 ? memchr(data, 0, size) : NULL;

    parse(data, size);
    if (!end)
        return;

    uint64_t header = end - data;
    uint8_t *file = ro_alloc(sizeof header + size - 1);
    memcpy(file, &header, sizeof header);
    memcpy(file + sizeof header, data, header);
    memcpy(file + sizeof header + header, end + 1, size - header - 1);
    parse(file, sizeof header + size - 1);
    ro_free(file);
}
