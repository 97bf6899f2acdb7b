/* float16 and bfloat16, stored as their bits. Rounding is to the nearest, and ties go to even. */
#ifndef RO_CORE_HALF_H
#define RO_CORE_HALF_H

#include <stdint.h>
#include <string.h>

static inline uint32_t ro_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float ro_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float ro_bfloat16_to_float(uint16_t half) {
    return ro_float_from_bits((uint32_t)half << 16);
}

static inline uint16_t ro_float_to_bfloat16(float value) {
    uint32_t bits = ro_float_bits(value);
    uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
    return (uint16_t)((value != value ? bits | 0x400000 : rounded) >> 16);
}

static inline float ro_float16_to_float(uint16_t half) {
    uint32_t magnitude = half & 0x7fff;
    uint32_t bits = (magnitude << 13) + ((127 - 15) << 23);

    if (magnitude >= 0x7c00) /* Infinity or NaN. */
        bits |= 0x7f800000;
    if (magnitude < 0x400) /* Subnormal. */
        bits = ro_float_bits((float)magnitude * 0x1p-24f);
    return ro_float_from_bits(bits | (uint32_t)(half & 0x8000) << 16);
}

static inline uint16_t ro_float_to_float16(float value) {
    uint32_t bits = ro_float_bits(value);
    uint32_t magnitude = bits & 0x7fffffff;
    uint32_t half = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;

    /* Below 2^-14, adding one half makes the hardware round to a multiple of 2^-24. */
    if (magnitude < 0x38800000)
        half = ro_float_bits(ro_float_from_bits(magnitude) + 0.5f) - ro_float_bits(0.5f);
    if (magnitude >= 0x47800000)
        half = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (uint16_t)(half | (bits >> 16 & 0x8000));
}

#endif
