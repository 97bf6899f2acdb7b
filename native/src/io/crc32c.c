#include "io/crc32c.h"

#include <string.h>

#include "kernels/isa.h"
#include "os/process.h"
#include "os/threads.h"

/* Polynomials over GF(2) have x^0 in the top bit. */
static const uint32_t polynomial = 0x82f63b78, one = 1U << 31;

enum { LANE_BYTES = 16 << 10, WORD = sizeof(uint64_t) };

static uint32_t tables[WORD][256], lane_shift;
static bool has_instruction;

static uint32_t times_x(uint32_t a) {
    return a >> 1 ^ (polynomial & -(a & 1));
}

static uint32_t multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;

    for (; a; a <<= 1, b = times_x(b))
        product ^= b & -(a >> 31);
    return product;
}

uint32_t ro_crc32c_shift(uint32_t crc, int64_t bytes_after) {
    for (uint32_t power = one >> 8; bytes_after; bytes_after >>= 1) {
        if (bytes_after & 1)
            crc = multiply(crc, power);
        power = multiply(power, power);
    }
    return crc;
}

static uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t step_by_table(uint32_t state, uint64_t word) {
    uint32_t next = 0;

    word ^= state;
    for (int32_t i = WORD - 1; i >= 0; i--, word >>= 8)
        next ^= tables[i][word & 0xff];
    return next;
}

#if defined(__x86_64__)

/* Every CPU with AVX2 has it, and this way RAWOPS_ISA can force the tables. */
#define HAS_INSTRUCTION (ro_active_isa >= RO_ISA_AVX2)

RO_INLINE uint64_t step(uint64_t state, uint64_t word) {
    __asm__("crc32q %1, %0" : "+r"(state) : "r"(word));
    return state;
}

#elif defined(__aarch64__)

#define HAS_INSTRUCTION ro_has_arm_crc32()

RO_INLINE uint64_t step(uint64_t state, uint64_t word) {
    __asm__(".arch_extension crc\ncrc32cx %w0, %w0, %x1" : "+r"(state) : "r"(word));
    return state;
}

#else

#define HAS_INSTRUCTION false
#define step step_by_table

#endif

static void prepare(void) {
    for (int32_t place = 0; place < WORD; place++) {
        uint32_t shift = ro_crc32c_shift(one, place + 1);
        for (uint32_t byte = 0; byte < 256; byte++)
            tables[place][byte] = multiply(byte, shift);
    }
    lane_shift = ro_crc32c_shift(one, LANE_BYTES);
    has_instruction = HAS_INSTRUCTION;
}

/* The instruction takes three cycles, but one can start in each. So three lanes run at once. */
static uint32_t three_lanes(uint32_t state, const uint8_t *bytes) {
    uint64_t first = state, second = 0, third = 0;

    for (const uint8_t *end = bytes + LANE_BYTES; bytes < end; bytes += WORD) {
        first = step(first, load_word(bytes));
        second = step(second, load_word(bytes + LANE_BYTES));
        third = step(third, load_word(bytes + 2 * LANE_BYTES));
    }

    state = multiply((uint32_t)first, lane_shift) ^ (uint32_t)second;
    return multiply(state, lane_shift) ^ (uint32_t)third;
}

uint32_t ro_crc32c(uint32_t crc, const void *data, int64_t size) {
    static ro_once once = RO_ONCE_INIT;
    const uint8_t *bytes = data;
    uint32_t state = ~crc;
    int64_t done = 0;

    ro_run_once(&once, prepare);
    if (has_instruction) {
        for (; size - done >= 3 * LANE_BYTES; done += 3 * LANE_BYTES)
            state = three_lanes(state, bytes + done);
        for (; size - done >= WORD; done += WORD)
            state = (uint32_t)step(state, load_word(bytes + done));
    }

    for (; size - done >= WORD; done += WORD)
        state = step_by_table(state, load_word(bytes + done));
    for (; done < size; done++)
        state = state >> 8 ^ tables[0][(state ^ bytes[done]) & 0xff];
    return ~state;
}

int64_t ro_checksum(const void *data, int64_t bytes) {
    if (bytes < 0 || (!data && bytes > 0)) {
        ro_error_format(RO_INVALID_ARGUMENT, "data must be an array, with a size of 0 or more");
        return -1;
    }
    return ro_crc32c_mask(ro_crc32c(0, data, bytes));
}
