/* Sums of products in Einstein's notation, as transposes, sums and one matrix product. */
#include "ops/lowering.h"

/* A letter names an axis. Those under "..." are numbered from the right, as they broadcast. */
typedef struct labels {
    int32_t count;
    char of[2 * RO_MAX_RANK];
} labels;

typedef struct term {
    ro_tensor *tensor;
    labels axes;
} term;

enum { ELLIPSIS = '.', LABEL_LIMIT = 128 };

static bool is_broadcast(char label) {
    return label <= RO_MAX_RANK;
}

/* The first axis that has a label, or -1. */
static int32_t find(labels axes, char label) {
    const char *found = memchr(axes.of, label, axes.count);
    return found ? (int32_t)(found - axes.of) : -1;
}

/* Those of `axes`, once each, that are among the others; or with `are_among` false, the rest. */
static labels pick(labels axes, bool are_among, labels others) {
    labels result = {0};

    for (int32_t i = 0; i < axes.count; i++) {
        if ((find(others, axes.of[i]) >= 0) == are_among && find(result, axes.of[i]) < 0)
            result.of[result.count++] = axes.of[i];
    }
    return result;
}

static labels among(labels axes, labels others) {
    return pick(axes, true, others);
}

static labels without(labels axes, labels others) {
    return pick(axes, false, others);
}

static labels joined(labels first, labels second) {
    memcpy(first.of + first.count, second.of, second.count);
    first.count += second.count;
    return first;
}

/* ---- The equation --------------------------------------------------------------------------- */

/* Reads letters and at most one ellipsis, which must be followed by `end`. */
static bool read_subscript(const char **text, const char *end, labels *axes) {
    for (axes->count = 0; axes->count <= RO_MAX_RANK; axes->count++) {
        char next = **text, lower_case = (char)(next | 0x20);
        bool is_ellipsis = strncmp(*text, "...", 3) == 0 && find(*axes, ELLIPSIS) < 0;

        if (!is_ellipsis && (lower_case < 'a' || lower_case > 'z'))
            break;
        axes->of[axes->count] = next;
        *text += is_ellipsis ? 3 : 1;
    }

    bool has_ended = *end ? strncmp(*text, end, strlen(end)) == 0 : !**text;
    *text += has_ended ? strlen(end) : 0;
    return has_ended;
}

static int32_t count_letters(labels axes) {
    return axes.count - (find(axes, ELLIPSIS) >= 0);
}

static labels expanded(labels axes, int32_t spare) {
    labels result = {0};

    for (int32_t i = 0; i < axes.count; i++) {
        for (int32_t place = spare; axes.of[i] == ELLIPSIS && place > 0; place--)
            result.of[result.count++] = (char)place;
        if (axes.of[i] != ELLIPSIS)
            result.of[result.count++] = axes.of[i];
    }
    return result;
}

typedef struct equation {
    term inputs[2];
    labels output;
    bool is_known; /* False if an ellipsis stands for an unknown number of axes. */
} equation;

static ro_status expand_ellipses(const ro_run *run, equation *e) {
    int32_t most_spare = 0;

    for (int32_t i = 0; i < run->num_inputs; i++) {
        labels *axes = &e->inputs[i].axes;
        int32_t letters = count_letters(*axes), rank = run->in[i]->shape.rank;
        bool has_ellipsis = letters < axes->count;

        if (rank != RO_UNKNOWN && (has_ellipsis ? rank < letters : rank != letters))
            return ro_invalid("a subscript of %d letters does not fit the shape %s of input %d",
                              letters, ro_shape_text(run->in[i]->shape), i);

        e->is_known &= rank != RO_UNKNOWN || !has_ellipsis;
        *axes = expanded(*axes, rank - letters);
        most_spare = (int32_t)ro_max(most_spare, rank - letters);
    }

    if (most_spare > 0 && find(e->output, ELLIPSIS) < 0)
        return ro_invalid("the output needs '...' as the inputs do");
    if (count_letters(e->output) + most_spare > RO_MAX_RANK)
        return ro_invalid("the output's rank must be at most %d", RO_MAX_RANK);

    e->output = expanded(e->output, most_spare);
    return RO_OK;
}

static ro_status read_equation(const ro_run *run, equation *e) {
    const char *whole = ro_attr_string(run, "equation"), *text = whole;
    int32_t count = run->num_inputs;
    bool is_sound = count <= 2;

    *e = (equation){.is_known = true};
    for (int32_t i = 0; is_sound && i < count; i++) {
        e->inputs[i].tensor = run->in[i];
        is_sound = read_subscript(&text, i + 1 < count ? "," : "->", &e->inputs[i].axes);
    }
    if (!is_sound || !read_subscript(&text, "", &e->output))
        return ro_invalid("equation must be like 'ij,jk->ik' or '...ii->...', for one input or "
                          "two, but it is '%s' for %d",
                          whole, count);

    labels unknown = without(without(e->output, e->inputs[0].axes), e->inputs[1].axes);
    if (count_letters(unknown) > 0)
        return ro_invalid("each letter of the output must be in an input: '%s'", whole);
    return expand_ellipses(run, e);
}

static ro_status merge_lengths(term input, int64_t *lengths) {
    for (int32_t axis = 0; axis < input.axes.count; axis++) {
        char label = input.axes.of[axis];
        int64_t *known = &lengths[(int)label], length = ro_dim(input.tensor->shape, axis);

        if (is_broadcast(label) && (*known == 1 || length == 1))
            *known = *known == 1 ? length : *known;
        else if (ro_dim_compatible(*known, length))
            *known = ro_max(*known, length);
        else
            return ro_invalid("axes that go together must have one length, but %" PRId64
                              " meets %" PRId64 " in the shape %s",
                              *known, length, ro_shape_text(input.tensor->shape));
    }
    return RO_OK;
}

static ro_status einsum_rule(ro_run *run) {
    int64_t lengths[LABEL_LIMIT];
    ro_dims dims;
    equation e;

    RO_TRY(read_equation(run, &e));
    if (!e.is_known)
        return ro_output(run, 0, RO_ANY_SHAPE);

    for (int32_t label = 0; label < LABEL_LIMIT; label++)
        lengths[label] = is_broadcast((char)label) ? 1 : RO_UNKNOWN;
    for (int32_t i = 0; i < run->num_inputs; i++)
        RO_TRY(merge_lengths(e.inputs[i], lengths));

    for (dims.rank = 0; dims.rank < e.output.count; dims.rank++)
        dims.dims[dims.rank] = lengths[(int)e.output.of[dims.rank]];
    return ro_output(run, 0, ro_shape_of(&dims));
}

/* ---- Steps on terms ------------------------------------------------------------------------- */

/* Where `wanted` lie in `axes`. A label that comes twice takes its axes in turn. */
static ro_tensor *places_of(ro_backward *g, labels axes, labels wanted) {
    int64_t places[RO_COUNT(wanted.of)];

    for (int32_t i = 0; i < wanted.count; i++) {
        places[i] = find(axes, wanted.of[i]);
        axes.of[places[i]] = 0;
    }
    return ro_emit_ints(g, places, wanted.count);
}

static bool are_equal(labels a, labels b) {
    return a.count == b.count && memcmp(a.of, b.of, a.count) == 0;
}

static term arranged(ro_backward *g, term t, labels order) {
    if (are_equal(t.axes, order))
        return t;
    return (term){ro_emit(g, "Transpose", t.tensor, places_of(g, t.axes, order)), order};
}

/* The lengths of some axes, as an int64 vector. */
static ro_tensor *lengths_of(ro_backward *g, term t, labels wanted) {
    if (!t.tensor || !ro_shape_known(t.tensor->shape)) {
        ro_tensor *shape = ro_emit_with(g, "Shape", RO_WITH({"out_type", {RO_INT64}}), t.tensor);
        return ro_emit_gather(g, shape, places_of(g, t.axes, wanted), 0);
    }

    ro_tensor *lengths = ro_tensor_alloc(RO_INT64, RO_VECTOR(wanted.count));
    for (int32_t i = 0; lengths && i < wanted.count; i++)
        ((int64_t *)lengths->data)[i] = t.tensor->shape.dims[find(t.axes, wanted.of[i])];
    return ro_emit_constant(g, lengths);
}

/* The labels without the last one that repeats an earlier one, which goes to `repeat`. */
static labels less_a_repeat(labels axes, labels *repeat) {
    int32_t last = axes.count - 1;

    while (find(axes, axes.of[last]) == last)
        last--;

    *repeat = (labels){1, {axes.of[last]}};
    memmove(axes.of + last, axes.of + last + 1, --axes.count - last);
    return axes;
}

/* The labels with the first axis of one of them moved to the end. */
static labels ending_with(labels axes, labels last) {
    int32_t place = find(axes, last.of[0]);

    memmove(axes.of + place, axes.of + place + 1, --axes.count - place);
    return joined(axes, last);
}

static bool has_repeats(labels axes) {
    return among(axes, axes).count < axes.count;
}

/* Takes diagonals until no label repeats, and then sums over the axes that are not `kept`. */
static term reduced(ro_backward *g, term t, labels kept) {
    labels repeat;

    while (has_repeats(t.axes)) {
        labels fewer = less_a_repeat(t.axes, &repeat);

        fewer = ending_with(fewer, repeat);
        t = (term){ro_emit(g, "MatrixDiagPart", arranged(g, t, joined(fewer, repeat)).tensor),
                   fewer};
    }

    labels summed = without(t.axes, kept);
    if (summed.count == 0)
        return t;
    return (term){ro_emit(g, "Sum", t.tensor, places_of(g, t.axes, summed)), among(t.axes, kept)};
}

/* Arranges a term for the output, where a label that repeats puts it on a diagonal. */
static term spread(ro_backward *g, term t, labels output) {
    labels repeat;

    if (has_repeats(output)) {
        labels fewer = less_a_repeat(output, &repeat);

        t = spread(g, t, ending_with(fewer, repeat));
        t = (term){ro_emit(g, "MatrixDiag", t.tensor), joined(t.axes, repeat)};
    }
    return arranged(g, t, output);
}

/* The term as a batch of matrices. They come out transposed if that saves a copy. */
static ro_tensor *as_matrices(ro_backward *g, term t, labels batch, labels rows, labels columns,
                              bool *is_transposed) {
    *is_transposed = are_equal(t.axes, joined(batch, joined(columns, rows)));
    labels down = *is_transposed ? columns : rows, across = *is_transposed ? rows : columns;

    t = arranged(g, t, joined(batch, joined(down, across)));
    if (down.count == 1 && across.count == 1)
        return t.tensor;

    const ro_setting *as_vector = RO_WITH({"keep_dims", {true}});
    ro_tensor *zero = ro_emit_int(g, 0);
    ro_tensor *height = ro_emit_with(g, "Prod", as_vector, lengths_of(g, t, down), zero);
    ro_tensor *width = ro_emit_with(g, "Prod", as_vector, lengths_of(g, t, across), zero);
    return ro_emit(g, "Reshape", t.tensor,
                   ro_emit(g, "ConcatV2", lengths_of(g, t, batch), height, width, zero));
}

/* Multiplies two reduced terms, and sums over the labels that they share unless they are kept. */
static term contracted(ro_backward *g, term a, term b, labels kept) {
    labels shared = among(a.axes, b.axes), batch = among(shared, kept);
    labels summed = without(shared, kept);
    labels rows = without(a.axes, shared), columns = without(b.axes, shared);
    bool flips_a, flips_b;

    ro_tensor *x = as_matrices(g, a, batch, rows, summed, &flips_a);
    ro_tensor *y = as_matrices(g, b, batch, summed, columns, &flips_b);
    ro_tensor *product =
        ro_emit_with(g, "BatchMatMulV2", RO_WITH({"adj_x", {flips_a}}, {"adj_y", {flips_b}}), x, y);

    if (rows.count != 1 || columns.count != 1) {
        ro_tensor *shape =
            ro_emit(g, "ConcatV2", lengths_of(g, (term){product, batch}, batch),
                    lengths_of(g, a, rows), lengths_of(g, b, columns), ro_emit_int(g, 0));
        product = ro_emit(g, "Reshape", product, shape);
    }
    return (term){product, joined(batch, joined(rows, columns))};
}

/* The product of two terms, with those of their labels that are kept, in any order. */
static term multiplied(ro_backward *g, term a, term b, labels kept) {
    a = reduced(g, a, joined(kept, b.axes));
    b = reduced(g, b, joined(kept, a.axes));
    return contracted(g, a, b, kept);
}

/* ---- The op --------------------------------------------------------------------------------- */

static bool start(ro_backward *g, equation *e) {
    ro_run run = g->forward;

    run.in = g->x;
    return ro_emit_check(g, read_equation(&run, e)) &&
           ro_emit_needs(g, e->is_known, "the rank of an input with '...'");
}

static void lower_einsum(ro_backward *g, ro_tensor **outputs) {
    equation e;
    if (!start(g, &e))
        return;

    term result = g->forward.num_inputs == 1 ? reduced(g, e.inputs[0], e.output)
                                             : multiplied(g, e.inputs[0], e.inputs[1], e.output);
    outputs[0] = spread(g, result, e.output).tensor;
}

/* An input's gradient is the product of the output's with the other input. */
static void einsum_gradient(ro_backward *g) {
    equation e;
    if (!start(g, &e))
        return;

    for (int32_t i = 0; i < g->forward.num_inputs; i++) {
        term own = e.inputs[i], other = e.inputs[1 - i], dy = {g->dy[0], e.output};
        if (!g->wants[i])
            continue;

        term slope = other.tensor ? multiplied(g, dy, other, own.axes) : reduced(g, dy, own.axes);
        labels summed = without(own.axes, slope.axes);
        if (summed.count > 0) {
            ro_tensor *one = ro_emit_number(g, own.tensor, 1);
            term ones = {ro_emit(g, "Fill", lengths_of(g, own, summed), one), summed};

            slope = contracted(g, slope, ones, own.axes);
        }

        g->dx[i] = spread(g, slope, own.axes).tensor;
        if (find(own.axes, 1) >= 0)
            g->dx[i] = ro_emit_unbroadcast(g, g->dx[i], own.tensor);
    }
}

const ro_op_spec ro_einsum_ops[] = {
    {
        .name = "Einsum",
        .summary = "Gives sums of products of one tensor or two, as an equation says.",
        .inputs = "inputs: N * T",
        .outputs = "output: T",
        .attrs = "equation: string; N: int >= 1; T: type",
        .shape = einsum_rule,
        .lower = lower_einsum,
        .gradient = einsum_gradient,
    },
    {0},
};
