/* Sorts elements as wide as KEY. A float of that width is infinite at INFINITY_BITS. */
#define TOP (8 * sizeof(KEY) - 1)
#define SIGN ((KEY)1 << TOP)
#define LANES ((int64_t)(RO_VECTOR_BYTES / sizeof(KEY)))

/* ---- Sorting keys --------------------------------------------------------------------------- */

static void SIZED(insertion_sort)(KEY *keys, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        KEY next = keys[i];
        int64_t place = i;

        for (; place > 0 && keys[place - 1] > next; place--)
            keys[place] = keys[place - 1];
        keys[place] = next;
    }
}

/* Puts each key after as many as are less, which vectors count without a branch. */
static void SIZED(rank_sort)(KEY *keys, int64_t count) {
    typedef KEY vector __attribute__((vector_size(RO_VECTOR_BYTES)));
    KEY copy[RANKED_VECTORS * LANES], ranks[RANKED_VECTORS * LANES];

    memset(copy + (count - 1) / LANES * LANES, 0, sizeof(vector));
    memcpy(copy, keys, count * sizeof *keys);

    for (int64_t i = 0; i < count; i += LANES) {
        vector these, less = {0};

        memcpy(&these, copy + i, sizeof these);
#pragma GCC unroll 4
        for (int64_t j = 0; j < count; j++)
            less -= (vector)(these > copy[j]);
        memcpy(ranks + i, &less, sizeof less);
    }

    /* Equal keys share a rank, and leave gaps after it. */
    memset(keys, 0, count * sizeof *keys);
    for (int64_t i = 0; i < count; i++)
        keys[ranks[i]] = copy[i];

    KEY last = 0;
    for (int64_t i = 0; i < count; i++)
        keys[i] = last = keys[i] > last ? keys[i] : last;
}

/* Keys that differ in one digit alone need only be counted. */
static void SIZED(counting_sort)(KEY *keys, int64_t count, KEY least, int32_t kinds,
                                 uint32_t *restrict tallies) {
    memset(tallies, 0, kinds * sizeof *tallies);
    for (int64_t i = 0; i < count; i++)
        tallies[keys[i] - least]++;

    for (int32_t digit = 0; digit < kinds; keys += tallies[digit++]) {
        for (int64_t i = 0; i < tallies[digit]; i++)
            keys[i] = least + digit;
    }
}

/* One stable pass, by the digit of `key - least` that starts at bit `shift`. */
static void SIZED(deal)(KEY *restrict to, const KEY *restrict from, int64_t count, KEY least,
                        int32_t shift, uint32_t mask, uint32_t *restrict places) {
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        uint32_t tally = places[digit];
        places[digit] = start;
        start += tally;
    }

#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        to[places[(from[i] - least) >> shift & mask]++] = from[i];
}

/* Sorts by `digits` digits of `key - least`, each of `bits` bits, from bit `shift` up. */
static void SIZED(sort_digits)(KEY *keys, int64_t count, KEY least, int32_t shift, int32_t digits,
                               int32_t bits, ro_sort_scratch *scratch) {
    uint32_t mask = (1U << bits) - 1;
    KEY *from = keys, *to = (KEY *)scratch->spare;

    for (int32_t digit = 0; digit < digits; digit++)
        memset(scratch->tallies[digit], 0, sizeof(uint32_t) << bits);

    for (int64_t i = 0; i < count; i++) {
        KEY rest = (keys[i] - least) >> shift;

        scratch->tallies[0][rest & mask]++;
        if (digits > 1)
            scratch->tallies[1][rest >> bits & mask]++;
        if (digits > 2)
            scratch->tallies[2][rest >> bits >> bits]++;
    }

    for (int32_t digit = 0; digit < digits; digit++) {
        KEY *dealt = to;

        SIZED(deal)(dealt, from, count, least, shift + digit * bits, mask, scratch->tallies[digit]);
        to = from;
        from = dealt;
    }
    if (from != keys)
        memcpy(keys, from, count * sizeof *keys);
}

/*
 * Sorts by the leading digits of the keys' range, which tell most keys apart, and then each run
 * that they leave tied. A level takes 11 bits or more, which bounds the depth.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void SIZED(sort_keys)(KEY *keys, int64_t count, ro_sort_scratch *scratch) {
    KEY least = keys[0], most = keys[0];

    if (count <= RANKED_VECTORS * LANES) {
        (count <= SHORT_RUN ? SIZED(insertion_sort) : SIZED(rank_sort))(keys, count);
        return;
    }

    for (int64_t i = 0; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        most = keys[i] > most ? keys[i] : most;
    }

    int32_t range = ro_bit_length(most - least);
    int32_t widest = (int32_t)ro_min(ro_bit_length(count) - 1, RO_SORT_DIGIT_BITS);
    if (range <= widest) {
        SIZED(counting_sort)(keys, count, least, (int32_t)(most - least) + 1, scratch->tallies[0]);
        return;
    }

    bool is_cached = count * sizeof *keys <= CACHED_BYTES;
    int32_t digits = is_cached ? (int32_t)ro_min(ro_ceil_div(range, widest), RO_SORT_DIGITS) : 1;
    int32_t bits = (int32_t)ro_min(ro_ceil_div(range, digits), widest);
    int32_t shift = (int32_t)ro_max(range - digits * bits, 0);
    SIZED(sort_digits)(keys, count, least, shift, digits, bits, scratch);

    for (int64_t start = 0, end = 1; shift > 0 && start < count; start = end++) {
        KEY leading = (keys[start] - least) >> shift;

        while (end < count && (keys[end] - least) >> shift == leading)
            end++;
        if (end - start > 1)
            SIZED(sort_keys)(keys + start, end - start, scratch);
    }
}

/* ---- Sorting elements ----------------------------------------------------------------------- */

/* Both zeros get SIGN, and every NaN the greatest key. */
RO_INLINE KEY SIZED(float_key)(KEY bits) {
    KEY magnitude = bits & ~SIGN, negative = 0 - (bits >> TOP);
    KEY is_nan = 0 - ((INFINITY_BITS - magnitude) >> TOP);

    return (SIGN + ((magnitude ^ negative) - negative)) | is_nan;
}

RO_INLINE KEY SIZED(float_bits)(KEY key) {
    KEY value = key - SIGN, negative = 0 - (value >> TOP);
    return ((value ^ negative) - negative) | (negative & SIGN);
}

/* The floats that share a key lost their own bits with it. This brings those back, in order. */
static void SIZED(restore)(KEY *out, const KEY *in, int64_t count, KEY shared, KEY flip) {
    for (int64_t i = 0; i < count; i++)
        out += (SIZED(float_key)(in[i]) ^ flip) < (shared ^ flip);

    for (int64_t i = 0; i < count; i++) {
        if (SIZED(float_key)(in[i]) == shared)
            *out++ = in[i];
    }
}

static void SIZED(sort_floats)(KEY *restrict out, const KEY *restrict in, int64_t count, KEY flip,
                               ro_sort_scratch *scratch) {
    KEY lost = 0;

    for (int64_t i = 0; i < count; i++) {
        KEY key = SIZED(float_key)(in[i]);
        lost |= SIZED(float_bits)(key) ^ in[i];
        out[i] = key ^ flip;
    }

    SIZED(sort_keys)(out, count, scratch);
    for (int64_t i = 0; i < count; i++)
        out[i] = SIZED(float_bits)(out[i] ^ flip);

    if (lost) {
        SIZED(restore)(out, in, count, SIGN, flip);
        SIZED(restore)(out, in, count, ~(KEY)0, flip);
    }
}

static void SIZED(sort_integers)(KEY *restrict out, const KEY *restrict in, int64_t count, KEY flip,
                                 ro_sort_scratch *scratch) {
    for (int64_t i = 0; i < count; i++)
        out[i] = in[i] ^ flip;

    SIZED(sort_keys)(out, count, scratch);
    for (int64_t i = 0; i < count; i++)
        out[i] ^= flip;
}

static void SIZED(sort_row)(void *out, const void *in, int64_t count, ro_dtype dtype,
                            bool descending, ro_sort_scratch *scratch) {
    KEY flip = descending ? ~(KEY)0 : 0, sign = ro_dtype_in(dtype, RO_SIGNED) ? SIGN : 0;

    if (ro_dtype_in(dtype, RO_FLOATS))
        SIZED(sort_floats)(out, in, count, flip, scratch);
    else
        SIZED(sort_integers)(out, in, count, flip ^ sign, scratch);
}

#undef TOP
#undef SIGN
#undef LANES
#undef KEY
#undef INFINITY_BITS
