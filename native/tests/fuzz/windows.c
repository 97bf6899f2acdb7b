#include "windows.h"

#include "ops/op.h"

static bool has_attr(const step *drawn, const char *name) {
    return ro_op_attr_index(ro_call_op(drawn->call), name, strlen(name)) != RO_NO_ATTR;
}

static void set_text(step *drawn, const char *name, const char *text) {
    if (has_attr(drawn, name))
        ro_call_set_string(drawn->call, name, text, (int64_t)strlen(text));
}

/* Gives these numbers to the attr or the input of a name, if there is one. */
static void set_numbers(step *drawn, const char *name, const int64_t *numbers, int32_t count) {
    if (has_attr(drawn, name)) {
        ro_call_set_list(drawn->call, name);
        for (int32_t i = 0; i < count; i++) {
            trace("  %s += %" PRId64, name, numbers[i]);
            ro_call_set_int(drawn->call, name, numbers[i]);
        }
    }

    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        if (strcmp(drawn->names[i], name) != 0 || !drawn->inputs[i])
            continue;

        ro_tensor *vector = keep(ro_tensor_alloc(drawn->inputs[i]->dtype, RO_VECTOR(count)));
        for (int32_t j = 0; vector && j < count; j++)
            ro_store_int(vector->dtype, vector->data, j, (int32_t)numbers[j]);
        drawn->inputs[i] = vector;
    }
}

static void set_shape(step *drawn, const char *name, shape dims) {
    for (int32_t i = 0; i < drawn->num_inputs; i++) {
        if (strcmp(drawn->names[i], name) == 0 && drawn->inputs[i])
            drawn->inputs[i] = draw_elements(drawn->inputs[i]->dtype, dims);
    }
}

/* From 1 to `most` on the spatial axes, or now and then `rare`. */
static shape draw_axes(int32_t rank, bool channels_first, int32_t most, int64_t rare) {
    shape drawn = {rank, {1, 1, 1, 1, 1}};

    for (int32_t i = 0; i < rank - 2; i++)
        drawn.dims[1 + channels_first + i] = one_in(24) ? rare : 1 + draw(most);
    return drawn;
}

static void draw_padding(step *drawn, int32_t rank, bool channels_first) {
    bool is_explicit = has_attr(drawn, "explicit_paddings") && one_in(3);
    int64_t widths[2 * 5] = {0};

    for (int32_t i = 0; i < 2 * (rank - 2); i++)
        widths[2 + 2 * channels_first + i] = one_in(32) ? INT32_MAX : draw(3);
    set_text(drawn, "padding", is_explicit ? "EXPLICIT" : one_in(3) ? "VALID" : "SAME");
    set_numbers(drawn, "explicit_paddings", widths, is_explicit ? 2 * rank : 0);
}

void suit_windows(step *drawn) {
    static const char *const formats[2][2] = {{"NHWC", "NCHW"}, {"NDHWC", "NCDHW"}};
    static const int64_t channels[] = {1, 2, 3, 1, 9, 37};
    const char *op = ro_op_name(ro_call_op(drawn->call));

    if (!has_attr(drawn, "padding") || one_in(8))
        return;

    int32_t rank = strstr(op, "3D") ? 5 : 4;
    bool first = has_attr(drawn, "data_format") && one_in(3);
    int64_t groups = strstr(op, "Depthwise") ? 1 : 1 + draw(3), inputs = DRAW_FROM(channels);
    shape image = draw_axes(rank, first, 7, 0), filter = {.rank = rank};

    image.dims[0] = one_in(16) ? 0 : 1 + draw(2);
    image.dims[first ? 1 : rank - 1] = groups * inputs;
    for (int32_t i = 0; i < rank - 2; i++)
        filter.dims[i] = 1 + draw(3);
    filter.dims[rank - 2] = inputs;
    filter.dims[rank - 1] = groups * DRAW_FROM(channels);

    set_text(drawn, "data_format", formats[rank - 4][first]);
    draw_padding(drawn, rank, first);
    set_numbers(drawn, "ksize", draw_axes(rank, first, 4, INT32_MAX).dims, rank);
    set_numbers(drawn, "strides", draw_axes(rank, first, 3, INT32_MAX).dims, rank);
    set_numbers(drawn, "dilations", draw_axes(rank, first, 2, INT32_MAX).dims, rank);

    set_numbers(drawn, "input_sizes", image.dims, rank);
    set_numbers(drawn, "orig_input_shape", image.dims, rank);
    set_numbers(drawn, "filter_sizes", filter.dims, rank);
    set_shape(drawn, "input", image);
    set_shape(drawn, "value", image);
    set_shape(drawn, "orig_input", image);
    set_shape(drawn, "filter", filter);
}
