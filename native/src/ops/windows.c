#include "ops/windows.h"

/* With every length, step and padding in 31 bits, no place along an axis overflows. */
enum { LONGEST = INT32_MAX };

static const char *format_of(const ro_run *run) {
    return ro_has_attr(run, "data_format") ? ro_attr_string(run, "data_format") : "NHWC";
}

ro_layout ro_layout_of(const ro_run *run, int32_t rank) {
    return (ro_layout){rank, format_of(run)[1] == 'C'};
}

ro_status ro_expect_image(const ro_run *run, int32_t index, ro_layout layout) {
    if (strcmp(format_of(run), "NCHW_VECT_C") == 0)
        return ro_fail(RO_UNIMPLEMENTED, "the data_format NCHW_VECT_C is for quantized tensors, "
                                         "which are left out");
    return ro_expect_rank(run, index, layout.rank);
}

/* ---- Axes ------------------------------------------------------------------------------------ */

static int32_t channel_axis(ro_layout layout) {
    return layout.channels_first ? 1 : layout.rank - 1;
}

/* The first of a window's axes that the layout has. */
static int32_t first_in_use(ro_layout layout) {
    return RO_WINDOW_AXES - (layout.rank - 2);
}

static int32_t image_axis(ro_layout layout, int32_t window_axis) {
    return window_axis - first_in_use(layout) + 1 + layout.channels_first;
}

ro_image_dims ro_split_axes(ro_layout layout, ro_shape values) {
    ro_image_dims dims = {ro_dim(values, 0), {1, 1, 1}, ro_dim(values, channel_axis(layout))};

    for (int32_t i = first_in_use(layout); i < RO_WINDOW_AXES; i++)
        dims.space[i] = ro_dim(values, image_axis(layout, i));
    return dims;
}

ro_shape ro_join_axes(ro_layout layout, ro_image_dims dims, ro_dims *room) {
    room->rank = layout.rank;
    room->dims[0] = dims.batch;
    room->dims[channel_axis(layout)] = dims.channels;

    for (int32_t i = first_in_use(layout); i < RO_WINDOW_AXES; i++)
        room->dims[image_axis(layout, i)] = dims.space[i];
    return ro_shape_of(room);
}

/* ---- Attrs ----------------------------------------------------------------------------------- */

static ro_status read_list(const ro_run *run, const char *name, ro_dims *room, ro_shape *list) {
    int32_t index = 0;

    if (ro_has_attr(run, name)) {
        *list = ro_attr_shape(run, name);
        return RO_OK;
    }

    while (strcmp(ro_input_name(run, index), name) != 0)
        index++;
    RO_TRY(ro_expect_rank(run, index, 1));
    RO_TRY(ro_input_ints(run, index, room));
    *list = ro_shape_of(room);
    return RO_OK;
}

ro_status ro_read_steps(const ro_run *run, ro_layout layout, const char *name,
                        ro_image_dims *steps) {
    ro_dims room, values = {.rank = layout.rank};
    ro_shape list;

    RO_TRY(read_list(run, name, &room, &list));
    if (list.rank != RO_UNKNOWN && list.rank != layout.rank)
        return ro_invalid("%s must have %d entries, but it has %d", name, layout.rank, list.rank);

    for (int32_t i = 0; i < layout.rank; i++) {
        bool is_known =
            list.rank != RO_UNKNOWN && (list.dims[i] != RO_UNKNOWN_INT || ro_has_attr(run, name));

        values.dims[i] = is_known ? list.dims[i] : RO_UNKNOWN;
        if (is_known && (values.dims[i] < 1 || values.dims[i] > LONGEST))
            return ro_invalid("%s[%d] must be positive and fit in int32, but it is %" PRId64, name,
                              i, values.dims[i]);
    }
    *steps = ro_split_axes(layout, ro_shape_of(&values));
    return RO_OK;
}

static ro_status check_paddings(ro_layout layout, bool is_explicit, ro_shape paddings) {
    if (!is_explicit && paddings.rank > 0)
        return ro_invalid("explicit_paddings must be empty unless padding is EXPLICIT");
    if (is_explicit && paddings.rank != 2 * layout.rank)
        return ro_invalid("explicit_paddings must have %d entries, but it has %d", 2 * layout.rank,
                          paddings.rank);

    for (int32_t i = 0; i < paddings.rank; i++) {
        if (paddings.dims[i] < 0 || paddings.dims[i] > LONGEST)
            return ro_invalid("explicit_paddings[%d] must not be negative and must fit in int32, "
                              "but it is %" PRId64,
                              i, paddings.dims[i]);
        if (paddings.dims[i] > 0 && (i / 2 == 0 || i / 2 == channel_axis(layout)))
            return ro_invalid("explicit_paddings must be 0 for the batch and the channels");
    }
    return RO_OK;
}

/* `pads` are the paddings before and after, or NULL for SAME. */
static ro_status place_along(const ro_run *run, int32_t number, const int64_t *pads,
                             ro_window_axis *axis) {
    int64_t reach = (axis->taps - 1) * axis->dilation + 1;

    if (axis->input > LONGEST || axis->taps > LONGEST)
        return ro_invalid("the lengths along axis %d must fit in int32", number);

    axis->output = RO_UNKNOWN;
    axis->before = pads ? pads[0] : 0;
    if (axis->input == RO_UNKNOWN || axis->stride == RO_UNKNOWN ||
        (pads && axis->taps == RO_UNKNOWN))
        return RO_OK;

    if (!pads) {
        axis->output = ro_ceil_div(axis->input, axis->stride);
        axis->before = ro_max((axis->output - 1) * axis->stride + reach - axis->input, 0) / 2;
        return RO_OK;
    }

    /* As in TensorFlow, a run gives an empty result for a window that just fails to fit. */
    int64_t length = axis->input + pads[0] + pads[1];
    axis->output = (length - reach + axis->stride) / axis->stride;
    if (axis->output < 0 || (reach > length && ro_is_building(run)))
        return ro_invalid("the window is larger than the input: along axis %d it covers %" PRId64
                          ", but the input has %" PRId64 " with its padding",
                          number, reach, length);
    return RO_OK;
}

ro_status ro_place_windows(const ro_run *run, ro_layout layout, ro_window *window) {
    static const int64_t none[2];
    const char *padding = ro_attr_string(run, "padding");
    bool is_same = strcmp(padding, "SAME") == 0, is_explicit = strcmp(padding, "EXPLICIT") == 0;
    ro_shape paddings =
        ro_has_attr(run, "explicit_paddings") ? ro_attr_shape(run, "explicit_paddings") : RO_SCALAR;

    RO_TRY(check_paddings(layout, is_explicit, paddings));
    for (int32_t i = 0; i < RO_WINDOW_AXES; i++) {
        int32_t number = image_axis(layout, i);
        bool is_padded = is_explicit && i >= first_in_use(layout);
        const int64_t *pads = is_padded ? paddings.dims + 2 * (int64_t)number : none;

        RO_TRY(place_along(run, number, is_same ? NULL : pads, &window->axes[i]));
    }
    return RO_OK;
}

/* ---- Emitting -------------------------------------------------------------------------------- */

ro_tensor *ro_emit_explicit_paddings(ro_backward *g) {
    ro_shape paddings = ro_attr_shape(&g->forward, "explicit_paddings");

    return ro_emit(g, "Reshape", ro_emit_ints(g, paddings.dims, paddings.rank),
                   RO_EMIT_INTS(g, -1, 2));
}

static ro_status set_list(ro_call *call, const char *name, ro_shape values) {
    RO_TRY(ro_call_set_list(call, name));
    for (int32_t i = 0; i < values.rank; i++)
        RO_TRY(ro_call_set_int(call, name, values.dims[i]));
    return RO_OK;
}

static ro_status set_pooling(ro_call *call, ro_layout layout, ro_shape ksize, ro_shape strides) {
    RO_TRY(set_list(call, "ksize", ksize));
    RO_TRY(set_list(call, "strides", strides));
    RO_TRY(ro_call_set_string(call, "data_format", layout.channels_first ? "NCHW" : "NHWC", 4));
    return ro_call_set_string(call, "padding", "VALID", 5);
}

ro_tensor *ro_emit_pooling(ro_backward *g, const char *op_name, ro_layout layout, ro_shape ksize,
                           ro_shape strides, ro_tensor *const *inputs, int32_t num_inputs) {
    ro_call *call = ro_builder_hold(g->builder, ro_call_new(op_name));

    if (call)
        ro_emit_check(g, set_pooling(call, layout, ksize, strides));
    return ro_pick(ro_emit_call(g, call, inputs, num_inputs), 0);
}
