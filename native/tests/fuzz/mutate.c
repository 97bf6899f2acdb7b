#include "mutate.h"

#include <ctype.h>
#include <stdio.h>

#include "core/proto.h"
#include "draw.h"

/* Enough to pass the limits on ranks and on nesting. */
static int32_t draw_repeats(void) {
    static const int32_t repeats[] = {2, 2, 2, 2, 3, 3, 32, 33, 101};
    return DRAW_FROM(repeats);
}

static ro_bytes draw_word(const char *words) {
    const char *end = words + draw((int32_t)strlen(words)), *start = end;

    while (start > words && start[-1] != '|')
        start--;
    return (ro_bytes){(const uint8_t *)start, (int64_t)strcspn(start, "|")};
}

static ro_bytes draw_range(ro_bytes input) {
    int64_t start = draw((int32_t)ro_min(input.size, UINT16_MAX) + 1);
    return (ro_bytes){input.data + start, ro_min(1 + draw(one_in(2) ? 32 : 2), input.size - start)};
}

/* Writes `input` with copies of `added` in the place of `removed`, which is a part of it. */
static void splice(ro_writer *mutant, ro_bytes input, ro_bytes removed, ro_bytes added,
                   int32_t copies) {
    int64_t start = removed.data - input.data, end = start + removed.size;

    ro_put(mutant, input.data, start);
    for (int32_t i = 0; i < copies; i++)
        ro_put(mutant, added.data, added.size);
    ro_put(mutant, input.data + end, input.size - end);
}

/* ---- Bytes and text ------------------------------------------------------------------------- */

void write_choices(ro_writer *sample, int32_t most) {
    for (int32_t count = 8 + draw(most); count > 0; count--)
        ro_put_fixed(sample, 1, draw(256));
}

void mutate_bytes(ro_writer *mutant, ro_bytes input) {
    ro_bytes range = draw_range(input), first = {range.data, ro_min(range.size, 1)};
    uint8_t byte = (uint8_t)(one_in(2) ? draw_int() : draw(256));

    switch (draw(8)) {
    case 0: splice(mutant, input, range, range, 0); break;
    case 1: splice(mutant, input, range, draw_range(input), 1); break;
    case 2: splice(mutant, input, range, range, 2); break;
    case 3: splice(mutant, input, (ro_bytes){range.data, 0}, (ro_bytes){&byte, 1}, 1); break;
    case 4: ro_put(mutant, input.data, range.data - input.data); break;
    default: splice(mutant, input, first, (ro_bytes){&byte, 1}, 1);
    }
}

static bool is_in_word(uint8_t character) {
    return isalnum(character) || character == '_' || character == '-';
}

/* A part of the text that cuts no word in two. */
static ro_bytes draw_tokens(ro_bytes text) {
    ro_bytes range = draw_range(text);
    const uint8_t *start = range.data, *end = start + range.size;

    while (start > text.data && start < end && is_in_word(start[0]) && is_in_word(start[-1]))
        start--;
    while (start < end && end < text.data + text.size && is_in_word(end[0]) && is_in_word(end[-1]))
        end++;
    return (ro_bytes){start, end - start};
}

void mutate_text(ro_writer *mutant, ro_bytes input, const char *words) {
    ro_bytes tokens = draw_tokens(input), before = {tokens.data, 0};
    char number[24];

    snprintf(number, sizeof number, "%" PRId64, draw_int());
    switch (draw(8)) {
    case 0: splice(mutant, input, tokens, tokens, one_in(2) ? 0 : draw_repeats()); break;
    case 1: splice(mutant, input, one_in(2) ? before : tokens, draw_tokens(input), 1); break;
    case 2: splice(mutant, input, tokens, ro_bytes_of(number), 1); break;
    case 3: splice(mutant, input, before, draw_word(words), one_in(4) ? draw_repeats() : 1); break;
    case 4: mutate_bytes(mutant, input); break;
    default: splice(mutant, input, tokens, draw_word(words), 1);
    }
}

/* ---- Protocol buffers ----------------------------------------------------------------------- */

/* It is 0 for bytes that are not a message. */
static int32_t count_fields(ro_bytes bytes) {
    ro_message message = {.bytes = bytes};
    int32_t count = 0;

    for (ro_field field; ro_next_field(&message, &field);)
        count++;
    return message.status ? 0 : count;
}

/* Picks a field of a message that has some. It gives the bytes that the field takes there. */
static ro_bytes draw_field(ro_bytes bytes, ro_field *field) {
    ro_message message = {.bytes = bytes};
    const uint8_t *start = bytes.data;

    for (int32_t place = draw(count_fields(bytes)); place >= 0; place--) {
        start = message.bytes.data;
        ro_next_field(&message, field);
    }
    return (ro_bytes){start, message.bytes.data - start};
}

/* Any string or message that lies within a message: a name to refer to, or a part to graft. */
static ro_bytes draw_inside(ro_bytes bytes) {
    for (ro_field field; count_fields(bytes) > 0 && !one_in(8); bytes = field.body.bytes)
        draw_field(bytes, &field);
    return bytes;
}

static void put_changed_body(ro_writer *mutant, ro_bytes body, ro_bytes whole, const char *words) {
    ro_bytes other = one_in(2) ? draw_inside(whole) : draw_word(words);

    if (one_in(2))
        mutate_text(mutant, body, words);
    else
        ro_put(mutant, other.data, other.size);
}

static void put_new_field(ro_writer *mutant, ro_bytes whole, const char *words) {
    static const ro_wire wires[] = {RO_WIRE_VARINT, RO_WIRE_VARINT, RO_WIRE_FIXED32,
                                    RO_WIRE_FIXED64};
    int32_t number = 1 + draw(one_in(2) ? 20 : 8);

    if (one_in(2))
        ro_put_number_field(mutant, number, DRAW_FROM(wires), draw_int());
    else
        ro_put_bytes_field(mutant, number, one_in(2) ? draw_inside(whole) : draw_word(words));
}

static void mutate_within(ro_writer *mutant, ro_bytes message, ro_bytes whole, const char *words) {
    ro_field field;
    ro_bytes old = draw_field(message, &field), body = field.body.bytes;
    bool descends = count_fields(body) > 0 && !one_in(6);
    int32_t change = descends ? -1 : draw(6);

    if (change == 0 || change == 1) {
        splice(mutant, message, old, old, change == 0 ? 0 : draw_repeats());
        return;
    }

    ro_put(mutant, message.data, old.data - message.data);
    if (change == 2) {
        ro_put(mutant, old.data, one_in(2) ? old.size : 0);
        put_new_field(mutant, whole, words);
    } else if (field.wire != RO_WIRE_BYTES) {
        uint64_t value = one_in(2) ? draw_int() : draw(one_in(2) ? 34 : 4);
        ro_put_number_field(mutant, field.number, field.wire, value);
    } else {
        int32_t begun = ro_begin_field(mutant, field.number);
        (descends ? mutate_within : put_changed_body)(mutant, body, whole, words);
        ro_end_field(mutant, begun);
    }
    ro_put(mutant, old.data + old.size, message.data + message.size - old.data - old.size);
}

void mutate_message(ro_writer *mutant, ro_bytes input, const char *words) {
    if (count_fields(input) == 0 || one_in(32))
        mutate_bytes(mutant, input);
    else
        mutate_within(mutant, input, input, words);
}
