/* A safetensors file. A NUL ends the input's header, so that changes keep its length right. */
#include "checkpoints.h"
#include "core/memory.h"
#include "draw.h"
#include "io/json.h"
#include "mutate.h"

/* Adds the entry of a tensor that starts at `offset`, and gives its end. */
static int64_t put_entry(ro_writer *header, const char *name, int64_t offset) {
    static const struct {
        const char *name;
        int64_t size;
    } dtypes[] = {{"F32", 4}, {"BOOL", 1}, {"I64", 8}, {"BF16", 2}, {"U8", 1}, {"F8_E5M2", 1}};
    int32_t dtype = draw(RO_COUNT(dtypes));
    int64_t size = dtypes[dtype].size;
    shape dims = draw_shape();

    for (int32_t i = 0; i < dims.rank; i++) {
        dims.dims[i] = dims.dims[i] > UINT16_MAX ? dims.dims[i] : dims.dims[i] % 4;
        size *= dims.dims[i];
    }
    size = size < 0 || size > UINT8_MAX ? 0 : size;

    ro_put_text(header, name);
    ro_put_text(header, ":{\"dtype\":");
    ro_put_json_string(header, "", dtypes[dtype].name);
    ro_put_text(header, one_in(4) ? ",\"x\":[null,true,{\"y\":-1.5e3,\"z\":\"\"},false]" : "");
    ro_put_text(header, ",\"shape\":");
    ro_put_json_counts(header, dims.dims, dims.rank);
    ro_put_text(header, ",\"data_offsets\":");
    ro_put_json_counts(header, (const int64_t[]){offset, offset + size}, 2);
    ro_put_text(header, "},");
    return offset + size;
}

void write_sample(ro_writer *sample) {
    static const char *const names[] = {"\"a\"", "\"\\u00e9\\ud83d\\ude00\\n\"", "\"é€😀\""};
    static const char *const metadata[] = {
        "null",
        "{\"rawops.version\":\"1\",\"rawops.crc32c.a\":\"00000000\"}",
        "{ \"format\" : \"pt\", \"rawops.crc32c.a\" : \"0000abcd\" }",
    };
    int64_t size = 0;

    draw_theme();
    ro_put_text(sample, "{");
    for (int32_t i = draw(RO_COUNT(names)); i >= 0; i--)
        size = put_entry(sample, names[i], size);
    ro_put_text(sample, "\"__metadata__\":");
    ro_put_text(sample, DRAW_FROM(metadata));
    ro_put(sample, "} \0", 3);

    for (; size > 0; size--)
        ro_put_fixed(sample, 1, draw(3));
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    const uint8_t *end = memchr(input.data, 0, input.size);
    ro_bytes header = input;

    if (end && !one_in(16))
        header.size = end - input.data;
    mutate_text(mutant, header,
                "{|}|[|]|,|:|\"|\"x\":[|{\"x\":|null|true|-0.5e+3|\\|\\u|\\u0000|\\ud800|\\udc00|"
                "\\u20ac|\\/|\xc0\x80|\xed\xa0\x80|\xf4\x90\x80\x80|\xe2\x82|1,|a|F16|F64|I8|U64|"
                "dtype|shape|data_offsets|__metadata__|rawops.version|9223372036854775808|"
                "version https://git-lfs|PK\x03\x04");
    ro_put(mutant, input.data + header.size, input.size - header.size);
}

void fuzz_one(ro_bytes input) {
    const uint8_t *end = memchr(input.data, 0, input.size);

    if (!end) {
        read_checkpoint(RO_SAFETENSORS, input, (ro_bytes){0});
        return;
    }

    int64_t header = end - input.data, size = (int64_t)sizeof header + input.size - 1;
    uint8_t *file = ro_alloc(size);
    memcpy(file, &header, sizeof header);
    memcpy(file + sizeof header, input.data, header);
    memcpy(file + sizeof header + header, end + 1, input.size - header - 1);
    read_checkpoint(RO_SAFETENSORS, (ro_bytes){file, size}, (ro_bytes){0});
    ro_free(file);
}
