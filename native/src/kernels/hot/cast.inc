/* Conversions from one dtype. */

#if IS_FLOAT

/* The bounds of an integer type are left out, since `most` may have been rounded up. */
RO_INLINE bool TYPED(fits)(W x, W least, W most) {
    return (x > least) & (x < most);
}

#define TO_INTEGER(type, x, least, most)                                                           \
    (TYPED(fits)(x, (W)(least), (W)(most)) ? (type)(x) : (x) > 0 ? (most) : (x) < 0 ? (least) : 0)

/* Clears all but the first `digits` bits of the fraction, so that narrowing has none to round. */
RO_INLINE double TYPED(cut)(W x, int32_t digits) {
    double wide = x;
    uint64_t bits;

    memcpy(&bits, &wide, sizeof bits);
    bits &= UINT64_MAX << (52 - digits);
    memcpy(&wide, &bits, sizeof bits);
    return x != x ? x : wide;
}

#ifndef RO_COMMON_DTYPES_ONLY
CAST_LOOP(cut_float32, float, (float)TYPED(cut)(x, 23))
CAST_LOOP(cut_float16, uint16_t, ro_float_to_float16((float)TYPED(cut)(x, 10)))
CAST_LOOP(cut_bfloat16, uint16_t, ro_float_to_bfloat16((float)TYPED(cut)(x, 7)))
#endif

#else
#define TO_INTEGER(type, x, least, most) ((type)(x))
#endif

CAST_LOOP(to_bool, uint8_t, x != 0)
CAST_LOOP(to_float32, float, (float)x)
CAST_LOOP(to_float64, double, (double)x)
CAST_LOOP(to_int32, int32_t, TO_INTEGER(int32_t, x, INT32_MIN, INT32_MAX))
CAST_LOOP(to_int64, int64_t, TO_INTEGER(int64_t, x, INT64_MIN, INT64_MAX))
CAST_LOOP(to_float16, uint16_t, ro_float_to_float16((float)x))
CAST_LOOP(to_bfloat16, uint16_t, ro_float_to_bfloat16((float)x))

#ifndef RO_COMMON_DTYPES_ONLY
CAST_LOOP(to_int8, int8_t, TO_INTEGER(int8_t, x, INT8_MIN, INT8_MAX))
CAST_LOOP(to_int16, int16_t, TO_INTEGER(int16_t, x, INT16_MIN, INT16_MAX))
CAST_LOOP(to_uint8, uint8_t, TO_INTEGER(uint8_t, x, 0, UINT8_MAX))
CAST_LOOP(to_uint16, uint16_t, TO_INTEGER(uint16_t, x, 0, UINT16_MAX))
CAST_LOOP(to_uint32, uint32_t, TO_INTEGER(uint32_t, x, 0, UINT32_MAX))
CAST_LOOP(to_uint64, uint64_t, TO_INTEGER(uint64_t, x, 0, UINT64_MAX))
#endif

#undef TO_INTEGER
