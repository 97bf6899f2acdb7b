#include "kernels/letters.h"

#include <stdlib.h>

/* Every `step`th character from `first` to `last` changes case by moving this far. */
typedef struct letter_run {
    int32_t first, last, step, distance;
} letter_run;

/* A letter that becomes two or three, such as the German sharp s. */
typedef struct expansion {
    int32_t letter, first, second, third;
} expansion;

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#include "kernels/letter_cases.inc"

enum { CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2 };

static void put_character(ro_writer *writer, int32_t code) {
    uint8_t bytes[RO_MOST_CHARACTER_BYTES];
    ro_put(writer, bytes, ro_encode_character(bytes, code));
}

static int compare_with_run(const void *code, const void *item) {
    const letter_run *run = item;
    return (*(const int32_t *)code > run->last) - (*(const int32_t *)code < run->first);
}

static int compare_with_expansion(const void *code, const void *item) {
    return *(const int32_t *)code - ((const expansion *)item)->letter;
}

#define FIND(code, table, compare)                                                                 \
    bsearch(&(code), table, RO_COUNT(table), sizeof *(table), compare)

/* The other case of a character, or the character itself. */
static expansion change_case(int32_t code, bool upper) {
    const letter_run *run =
        upper ? FIND(code, upper_runs, compare_with_run) : FIND(code, lower_runs, compare_with_run);
    if (run && (code - run->first) % run->step == 0)
        return (expansion){.letter = code, .first = code + run->distance};

    const expansion *several = upper ? FIND(code, upper_expansions, compare_with_expansion)
                                     : FIND(code, lower_expansions, compare_with_expansion);
    return several ? *several : (expansion){.letter = code, .first = code};
}

static bool has_case(int32_t code) {
    return change_case(code, true).first != code || change_case(code, false).first != code;
}

/* Accents and the marks that stand inside words neither end a word nor start one. */
static bool is_neutral(int32_t code) {
    return code == '\'' || code == '.' || code == ':' || code == 0xad || code == 0xb7 ||
           code == 0x2019 || (code >= 0x300 && code <= 0x36f);
}

static bool word_goes_on(ro_bytes rest) {
    while (rest.size > 0) {
        int32_t code = ro_take_character(&rest);
        if (!is_neutral(code))
            return has_case(code);
    }
    return false;
}

void ro_put_in_case(ro_writer *writer, ro_bytes text, bool upper) {
    int32_t previous = RO_NO_CHARACTER;

    while (text.size > 0) {
        uint8_t lead = text.data[0];
        int32_t code = ro_take_character(&text);
        expansion changed = change_case(code, upper);

        if (code == CAPITAL_SIGMA && !upper && has_case(previous) && !word_goes_on(text))
            changed.first = FINAL_SIGMA;
        previous = is_neutral(code) ? previous : code;

        if (code == RO_NO_CHARACTER)
            ro_put(writer, &lead, 1);
        else
            put_character(writer, changed.first);
        if (changed.second)
            put_character(writer, changed.second);
        if (changed.third)
            put_character(writer, changed.third);
    }
}
