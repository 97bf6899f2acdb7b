/* Ops that split strings into tokens, and join neighbouring tokens again. */
#include "core/memory.h"
#include "kernels/letters.h"
#include "ops/sparse.h"
#include "ops/texts.h"

/* ---- Splitting ------------------------------------------------------------------------------ */

typedef struct splitter {
    enum { AT_BYTES, AT_SEPARATOR, INTO_BYTES } how;
    bool is_delimiter[UINT8_MAX + 1];
    ro_bytes separator;
    const int64_t *borders; /* For each prefix of the separator, its longest that also ends it. */
    bool skips_empty;
    int64_t most_cuts; /* Negative for any number. */
} splitter;

/* How much of the separator matches after one more byte, as Knuth, Morris and Pratt find it. */
static int64_t match_on(const splitter *self, int64_t matched, uint8_t byte) {
    while (matched > 0 && self->separator.data[matched] != byte)
        matched = self->borders[matched];
    return matched + (self->separator.data[matched] == byte);
}

/* Takes a token, and the cut after it, off `rest`. False if the token ran to the end. */
static bool take_token(const splitter *self, ro_bytes *rest, ro_bytes *token) {
    int64_t cut = self->how == AT_SEPARATOR ? self->separator.size : 1, end = 0, matched = 0;

    if (self->how == INTO_BYTES)
        return ro_take(rest, 1, token) && rest->size > 0;

    for (; end < rest->size && matched < cut; end++) {
        uint8_t byte = rest->data[end];
        matched = self->how == AT_BYTES ? self->is_delimiter[byte] : match_on(self, matched, byte);
    }
    ro_take(rest, end, token);
    token->size -= matched == cut ? cut : 0;
    return matched == cut;
}

static void skip_delimiters(const splitter *self, ro_bytes *rest) {
    while (self->skips_empty && rest->size > 0 && self->is_delimiter[rest->data[0]])
        *rest = (ro_bytes){rest->data + 1, rest->size - 1};
}

/* Counts the tokens of one string, or with `rows->values` stores them. */
static ro_status split_one(const splitter *self, ro_bytes rest, int64_t row, ro_sparse_rows *rows) {
    if (self->most_cuts != 0)
        skip_delimiters(self, &rest);

    bool has_more = rest.size > 0 || self->how == AT_SEPARATOR || self->most_cuts == 0;
    for (int64_t column = 0; has_more; column++) {
        ro_bytes token = rest;

        has_more = column != self->most_cuts && take_token(self, &rest, &token);
        skip_delimiters(self, &rest);

        /* As in TensorFlow, what follows the last cut allowed is a token, even if it is empty. */
        if (self->skips_empty)
            has_more = column + 1 == self->most_cuts || (has_more && rest.size > 0);

        if (rows->values)
            RO_TRY(ro_set_text(rows->values, ro_add_to_row(rows, row, column), token));
        else
            rows->count++;
    }
    return RO_OK;
}

static ro_status split_all(ro_run *run, const splitter *self) {
    const ro_tensor *input = run->in[0];
    ro_sparse_rows rows = {0};

    for (int64_t i = 0; i < input->size; i++)
        RO_TRY(split_one(self, ro_text_at(input, i), i, &rows));

    RO_TRY(ro_output_rows(run, 0, 1, input->shape, rows.count, &rows));
    for (int64_t i = 0; i < input->size; i++)
        RO_TRY(split_one(self, ro_text_at(input, i), i, &rows));
    return RO_OK;
}

static ro_status split_rule(ro_run *run) {
    RO_TRY(ro_expect_rank(run, 0, 1));
    RO_TRY(ro_expect_rank(run, 1, 0));
    return ro_is_building(run) ? ro_output_rows(run, 0, 1, RO_VECTOR(RO_UNKNOWN), RO_UNKNOWN, NULL)
                               : RO_OK;
}

static ro_status split_at_bytes(ro_run *run) {
    RO_TRY(split_rule(run));

    ro_bytes delimiters = ro_text_at(run->in[1], 0);
    splitter self = {.how = delimiters.size > 0 ? AT_BYTES : INTO_BYTES,
                     .skips_empty = ro_attr_bool(run, "skip_empty"),
                     .most_cuts = -1};

    for (int64_t i = 0; i < delimiters.size; i++)
        self.is_delimiter[delimiters.data[i]] = true;
    return split_all(run, &self);
}

static ro_status split_at_separator(ro_run *run) {
    RO_TRY(split_rule(run));

    splitter self = {.separator = ro_text_at(run->in[1], 0),
                     .most_cuts = ro_attr_int(run, "maxsplit")};
    if (self.separator.size == 0) {
        for (int32_t byte = 0; byte <= ' '; byte++)
            self.is_delimiter[byte] = ro_is_space(byte);
        self.skips_empty = true;
        return split_all(run, &self);
    }

    int64_t *borders = ro_calloc(self.separator.size, sizeof *borders);
    if (!borders)
        return ro_failure();

    self.how = AT_SEPARATOR;
    self.borders = borders;
    for (int64_t size = 2; size < self.separator.size; size++)
        borders[size] = match_on(&self, borders[size - 1], self.separator.data[size - 1]);

    ro_status status = split_all(run, &self);
    ro_free(borders);
    return status;
}

/* ---- N-grams -------------------------------------------------------------------------------- */

enum { MOST_WIDTH = 1024 }; /* Padding takes time, even where it is empty. */

static ro_status ngrams_rule(ro_run *run) {
    const ro_list *widths = ro_attr_named(run, "ngram_widths").list;
    int64_t padding = ro_attr_int(run, "pad_width");

    RO_TRY(ro_expect_rank(run, 0, 1));
    RO_TRY(ro_expect_rank(run, 1, 1));
    for (int32_t i = 0; i < widths->count; i++) {
        if (widths->items[i].i < 1 || widths->items[i].i > MOST_WIDTH)
            return ro_invalid("ngram_widths must be in [1, %d], but one is %" PRId64, MOST_WIDTH,
                              widths->items[i].i);
    }
    if (padding > MOST_WIDTH)
        return ro_invalid("pad_width must be at most %d, but it is %" PRId64, MOST_WIDTH, padding);

    RO_TRY(ro_is_building(run) ? ro_output(run, 0, RO_VECTOR(RO_UNKNOWN)) : RO_OK);
    return ro_output(run, 1, RO_VECTOR(ro_dim(run->in[1]->shape, 0)));
}

static ro_status check_splits(const ro_tensor *splits, int64_t count) {
    bool is_sound = splits->size == 0 ||
                    (ro_int_at(splits, 0) == 0 && ro_int_at(splits, splits->size - 1) == count);

    for (int64_t i = 1; i < splits->size; i++)
        is_sound &= ro_int_at(splits, i - 1) <= ro_int_at(splits, i);
    if (!is_sound)
        return ro_invalid("data_splits must rise from 0 to %" PRId64 ", the size of data", count);
    return RO_OK;
}

/* The n-grams so far. They are only counted until the output exists. */
typedef struct gram_maker {
    ro_run *run;
    int64_t begin, end, count; /* The sequence in hand is these elements of the data. */
    ro_writer text;
} gram_maker;

/* Slides a window over the sequence, which has so much padding at each end. */
static ro_status add_grams(gram_maker *self, int64_t width, int64_t padding) {
    const ro_run *run = self->run;
    ro_bytes separator = ro_attr_bytes(run, "separator");
    ro_bytes left = ro_attr_bytes(run, "left_pad"), right = ro_attr_bytes(run, "right_pad");

    for (int64_t first = self->begin - padding; first + width <= self->end + padding; first++) {
        self->text.size = 0;
        for (int64_t i = first; run->out[0] && i < first + width; i++) {
            ro_put(&self->text, separator.data, i > first ? separator.size : 0);
            ro_put_bytes(&self->text, i < self->begin ? left
                                      : i < self->end ? ro_text_at(run->in[0], i)
                                                      : right);
        }
        RO_TRY(self->text.status);
        RO_TRY(run->out[0] ? ro_set_text(run->out[0], self->count, ro_written(&self->text))
                           : RO_OK);
        self->count++;
    }
    return RO_OK;
}

static ro_status add_sequence(gram_maker *self) {
    const ro_list *widths = ro_attr_named(self->run, "ngram_widths").list;
    int64_t padding = ro_attr_int(self->run, "pad_width"), before = self->count;

    for (int32_t i = 0; i < widths->count && self->run->in[0]->size > 0; i++) {
        int64_t width = widths->items[i].i;
        RO_TRY(add_grams(self, width, padding < 0 ? width - 1 : ro_min(padding, width - 1)));
    }

    bool is_short = self->count == before && self->end > self->begin;
    if (!is_short || !ro_attr_bool(self->run, "preserve_short_sequences"))
        return RO_OK;
    if (padding < 0)
        return ro_invalid("pad_width must not be negative with preserve_short_sequences");
    return add_grams(self, self->end - self->begin + 2 * padding, padding);
}

static ro_status add_sequences(gram_maker *self) {
    ro_tensor *splits = self->run->out[1];

    self->count = self->end = 0;
    for (int64_t i = 0; i < splits->size; i++) {
        self->begin = self->end;
        self->end = ro_int_at(self->run->in[1], i);
        RO_TRY(i > 0 ? add_sequence(self) : RO_OK);
        RO_TRY(ro_store_int(splits->dtype, splits->data, i, self->count));
    }
    return RO_OK;
}

static ro_status ngrams(ro_run *run) {
    gram_maker self = {.run = run};

    RO_TRY(ngrams_rule(run));
    RO_TRY(check_splits(run->in[1], run->in[0]->size));
    RO_TRY(add_sequences(&self));
    RO_TRY(ro_output(run, 0, RO_VECTOR(self.count)));

    ro_status status = add_sequences(&self);
    ro_free(self.text.data);
    return status;
}

#define SPLIT_OP                                                                                   \
    .outputs = "indices: int64; values: string; shape: int64", .flags = RO_OP_KERNEL_SHAPES,       \
    .shape = split_rule

const ro_op_spec ro_token_ops[] = {
    {
        .name = "StringSplit",
        .summary = "Splits strings at any byte of delimiter, or into bytes, as a sparse tensor.",
        .inputs = "input: string; delimiter: string",
        .attrs = "skip_empty: bool = true",
        SPLIT_OP,
        .kernel = split_at_bytes,
    },
    {
        .name = "StringSplitV2",
        .summary = "Splits strings at sep, or at runs of white space, as a sparse tensor.",
        .inputs = "input: string; sep: string",
        .attrs = "maxsplit: int = -1",
        SPLIT_OP,
        .kernel = split_at_separator,
    },
    {
        .name = "StringNGrams",
        .summary = "Joins neighbouring tokens within each of the sequences that data_splits marks.",
        .inputs = "data: string; data_splits: Tsplits",
        .outputs = "ngrams: string; ngrams_splits: Tsplits",
        .attrs = "separator: string; ngram_widths: list(int) >= 0; left_pad: string; "
                 "right_pad: string; pad_width: int; preserve_short_sequences: bool; "
                 "Tsplits: {int32, int64} = DT_INT64",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = ngrams_rule,
        .kernel = ngrams,
    },
    {0},
};
