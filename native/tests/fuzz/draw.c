#include "draw.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "core/table.h"
#include "core/text.h"
#include "ops/slicing.h"
#include "windows.h"

enum { MOST_OFFERS = 256, MOST_ATTRS = 32, MOST_ITEMS = 10 };

static struct {
    ro_dtype dtype;
    shape shape;
    int32_t depth;   /* Of a slice of slices. */
    const ro_op *op; /* The one that was drawn last, which a resource or a variant should suit. */
} theme;

static struct {
    ro_tensor *tensors[MOST_OFFERS];
    ro_graph *functions[MOST_OFFERS];
    int32_t num_tensors, num_functions;
} offers;

void offer(ro_tensor *tensor) {
    if (tensor && offers.num_tensors < MOST_OFFERS)
        offers.tensors[offers.num_tensors++] = tensor;
}

void offer_function(ro_graph *function) {
    if (function && offers.num_functions < MOST_OFFERS)
        offers.functions[offers.num_functions++] = function;
}

int32_t num_offered(void) {
    return offers.num_tensors;
}

void withdraw(int32_t mark) {
    offers.num_tensors = mark;
}

/* ---- Numbers, dtypes and shapes ------------------------------------------------------------- */

int64_t draw_int(void) {
    static const int64_t small[] = {0, 1, 2, -1, 0, 1, 3, -2, 0, 1, 2, -1, 4, 5, -3};
    static const int64_t edges[] = {
        31,        32,        33,           127,       128,       255,       256,
        -128,      32767,     65536,        1 << 30,   INT32_MAX, INT32_MIN, INT32_MIN + 1,
        1LL << 31, 1LL << 32, -(1LL << 32), 1LL << 62, INT64_MAX, INT64_MIN, INT64_MIN + 1,
    };
    return one_in(12) ? DRAW_FROM(edges) : DRAW_FROM(small);
}

static double draw_float(void) {
    static const double edges[] = {0.5,    -0.0,     1e-40,     1e-300, 1e38,
                                   -1e300, INFINITY, -INFINITY, NAN};
    return one_in(6) ? DRAW_FROM(edges) : (double)draw_int();
}

static const char *draw_text(void) {
    static const char *const texts[] = {"",      "",      "a",  "b",           "IGNORE", "ERROR",
                                        "%s%n",  "a/b:0", ",",  "0",           "-1",     " 1,2 x",
                                        "utf-8", "union", "%s", "ΑΣ ß\xf0\x9f"};
    return DRAW_FROM(texts);
}

static ro_dtype draw_any_dtype(void) {
    static const ro_dtype dtypes[] = {
        RO_FLOAT32,  RO_INT32,  RO_FLOAT32, RO_INT64,    RO_FLOAT64, RO_FLOAT32, RO_FLOAT16,
        RO_BFLOAT16, RO_BOOL,   RO_INT8,    RO_UINT8,    RO_INT16,   RO_UINT16,  RO_UINT32,
        RO_UINT64,   RO_STRING, RO_VARIANT, RO_RESOURCE, RO_FLOAT32, RO_INT32,
    };
    return DRAW_FROM(dtypes);
}

ro_dtype draw_dtype(uint32_t allowed) {
    ro_dtype dtype = one_in(8) ? draw_any_dtype() : theme.dtype;
    if (allowed && !(allowed >> dtype & 1))
        dtype = draw_any_dtype();

    while (allowed && !(allowed >> dtype & 1))
        dtype = (dtype + 1) % 32;
    return dtype;
}

static int64_t draw_dim(void) {
    static const int64_t dims[] = {2, 3, 1, 2, 3, 1, 4, 0, 2, 3, 5, 1, 2, 17, 33, 70};
    return DRAW_FROM(dims);
}

/* Just large enough for fusion. */
static shape draw_large_shape(void) {
    return (shape){2, {64 + draw(3), 128 + draw(3)}};
}

static shape draw_any_shape(void) {
    shape drawn = {.rank = (2 + draw(5)) % 5};
    for (int32_t i = 0; i < drawn.rank; i++)
        drawn.dims[i] = i < 2 ? draw_dim() : draw_dim() % 6;

    /* A high rank, or a huge dimension beside a 0, costs little. */
    int32_t oddity = draw(32);
    if (oddity == 27) {
        drawn = draw_large_shape();
    } else if (oddity == 31) {
        for (int32_t rank = RO_MAX_RANK - draw(2); drawn.rank < rank;)
            drawn.dims[drawn.rank++] = 1;
    } else if (oddity == 30) {
        drawn = (shape){1, {draw(5000)}};
    } else if (oddity >= 28 && drawn.rank >= 2) {
        drawn.dims[draw(drawn.rank)] = (1LL << (28 + draw(33))) - draw(2);
        drawn.dims[draw(drawn.rank)] = 0;
    }
    return drawn;
}

shape draw_shape(void) {
    shape drawn = theme.shape;
    int32_t rank = drawn.rank;

    switch (draw(12)) {
    case 1:
    case 2: return (shape){0};
    case 3: return (shape){1, {rank}};
    case 4: return (shape){1, {draw(4)}};
    case 5: return one_in(2) ? (shape){2, {rank, 2}} : (shape){2, {draw(4), draw(3)}};
    case 6: drawn.rank = draw(rank + 1); return drawn;
    case 7:
        drawn.rank = draw(rank + 1);
        memcpy(drawn.dims, theme.shape.dims + rank - drawn.rank, drawn.rank * sizeof(int64_t));
        return drawn;
    case 8: drawn.dims[draw(rank + !rank)] = draw_dim(); return drawn;
    case 9: return draw_any_shape();
    default: return drawn;
    }
}

shape blur(shape known) {
    if (one_in(4))
        known.rank = RO_UNKNOWN;
    for (int32_t i = 0; i < known.rank; i++)
        known.dims[i] = one_in(3) ? RO_UNKNOWN : known.dims[i];
    return known;
}

shape shape_of(const ro_tensor *tensor) {
    shape found;
    if (ro_tensor_static_shape(tensor, found.dims, &found.rank))
        found.rank = RO_UNKNOWN;
    return found;
}

bool is_compatible(shape hint, shape real) {
    for (int32_t i = 0; i < hint.rank && i < real.rank; i++) {
        if (hint.dims[i] != RO_UNKNOWN && hint.dims[i] != real.dims[i])
            return false;
    }
    return hint.rank == RO_UNKNOWN || hint.rank == real.rank;
}

bool is_same(const ro_tensor *a, const ro_tensor *b) {
    if (ro_tensor_dtype(a) != ro_tensor_dtype(b) || !is_compatible(shape_of(a), shape_of(b)))
        return false;

    for (int64_t i = 0; a->dtype == RO_STRING && i < a->size; i++) {
        if (ro_bytes_compare(ro_text_at(a, i), ro_text_at(b, i)) != 0)
            return false;
    }

    int64_t bytes = ro_tensor_size(a) * ro_dtype_size(ro_tensor_dtype(a));
    return !ro_tensor_data(a) || memcmp(ro_tensor_data(a), ro_tensor_data(b), bytes) == 0;
}

bool agrees(const ro_tensor *a, const ro_tensor *b) {
    if (is_same(a, b))
        return true;
    if (a->dtype != b->dtype || !ro_dtype_in(a->dtype, RO_FLOATS) ||
        !ro_shape_equal(a->shape, b->shape))
        return false;

    for (int64_t i = 0; i < a->size; i++) {
        double x = ro_load_float(a->dtype, a->data, i), y = ro_load_float(b->dtype, b->data, i);

        if (isnan(x) ? !isnan(y) : x != y || !signbit(x) != !signbit(y))
            return false;
    }
    return true;
}

void draw_theme(void) {
    offers.num_tensors = offers.num_functions = 0;
    theme.op = NULL;
    theme.dtype = draw_any_dtype();
    theme.shape = draw_any_shape();
    theme.depth = 1 + theme.shape.rank % 2;
}

void enlarge_theme(void) {
    theme.shape = draw_large_shape();
}

/* ---- Tensors -------------------------------------------------------------------------------- */

static void store(ro_dtype dtype, void *element, int64_t integer, double real) {
    float single = (float)real;
    int32_t size = ro_dtype_size(dtype);

    if (dtype == RO_FLOAT64)
        memcpy(element, &real, size);
    else if (dtype == RO_FLOAT32)
        memcpy(element, &single, size);
    else if (dtype == RO_FLOAT16 || dtype == RO_BFLOAT16)
        memcpy(element, (char *)&single + size, size);
    else
        memcpy(element, &(int64_t){dtype == RO_BOOL ? integer & 1 : integer}, size);
}

/* A few that are drawn repeat. */
static ro_tensor *draw_strings(shape dims) {
    ro_tensor *tensor = keep(ro_tensor_alloc(RO_STRING, (ro_shape){dims.rank, dims.dims}));
    int64_t period = 1 + draw(4);

    for (int64_t i = 0; tensor && i < tensor->size; i++) {
        if (i < period)
            ro_set_text(tensor, i, ro_bytes_of(draw_text()));
        else
            ro_copy_elements(tensor, i, tensor, i - period, 1);
    }
    return tensor;
}

/* The elements count up, or a few that are drawn or are the theme's dimensions repeat. */
ro_tensor *draw_elements(ro_dtype dtype, shape dims) {
    enum {
        DRAWN = 7,
        LONGEST_PERIOD = 301,
        ARE_DIMS = 4,
        ARE_COUNTING = 5,
        ARE_EQUAL = 6,
        ARE_BITS = 7
    };
    if (dtype == RO_STRING)
        return draw_strings(dims);

    ro_tensor *tensor = keep(ro_tensor_new(dtype, dims.dims, dims.rank));
    if (!tensor)
        return NULL;

    char *data = ro_tensor_mutable_data(tensor);
    int64_t size = ro_dtype_size(dtype), count = ro_tensor_size(tensor);
    int32_t kind = draw(8);
    int64_t period = kind == ARE_EQUAL ? 1 : kind < ARE_DIMS ? DRAWN : LONGEST_PERIOD;

    for (int64_t i = 0; i < ro_min(count, period); i++) {
        if (kind == ARE_COUNTING)
            store(dtype, data + i * size, i, (double)i);
        else if (kind == ARE_DIMS && i < theme.shape.rank)
            store(dtype, data + i * size, theme.shape.dims[i], 1);
        else if (kind == ARE_BITS && i < DRAWN)
            store(dtype, data + i * size, draw(2), draw(2));
        else if (i < DRAWN)
            store(dtype, data + i * size, draw_int(), draw_float());
        else
            store(dtype, data + i * size, 1, 1);
    }
    for (int64_t done = period; done < count; done *= 2)
        memcpy(data + done * size, data, ro_min(done, count - done) * size);
    return tensor;
}

static ro_dtype draw_data_dtype(void) {
    return draw_dtype(RO_DATA);
}

/* The first output of an op, with `count` inputs. `attr` is a dtype attr that it may have. */
static ro_tensor *make(const char *op, const char *attr, int32_t count, ...) {
    step maker = {keep(ro_call_new(op)), .num_inputs = count};
    ro_tensor *outputs[MOST_OUTPUTS];
    va_list inputs;

    va_start(inputs, count);
    for (int32_t i = 0; i < count; i++)
        maker.inputs[i] = va_arg(inputs, ro_tensor *);
    va_end(inputs);

    if (attr)
        ro_call_set_int(maker.call, attr, draw_data_dtype());
    return execute(&maker, outputs) > 0 ? outputs[0] : NULL;
}

static ro_tensor *int_scalar(int64_t value) {
    return keep(ro_tensor_from_int(RO_INT32, value));
}

static ro_tensor *draw_variable(ro_dtype dtype, shape dims) {
    ro_tensor *variable = keep(ro_variable_new(context, dtype, one_in(8) ? draw_text() : NULL));
    ro_tensor *value = draw_elements(dtype, dims);

    trace_tensor("a variable of", value);
    if (!one_in(16))
        ro_variable_assign(context, variable, value, 0);
    return variable;
}

/* An array with the rows of a value in it, or with none. */
static ro_tensor *draw_array(void) {
    ro_tensor *rows = draw_elements(draw_data_dtype(), theme.shape), *outputs[MOST_OUTPUTS];
    int64_t count = theme.shape.rank > 0 ? theme.shape.dims[0] % 64 : 0;
    step maker = {keep(ro_call_new("TensorArrayV3")), {int_scalar(count)}, .num_inputs = 1};

    ro_call_set_int(maker.call, "dtype", ro_tensor_dtype(rows));
    ro_call_set_int(maker.call, "dynamic_size", draw(2));
    ro_call_set_int(maker.call, "clear_after_read", draw(2));
    if (execute(&maker, outputs) < 0)
        return NULL;

    ro_tensor *array = outputs[0], *flow = outputs[1];
    ro_tensor *indices = make("Range", NULL, 3, int_scalar(0), int_scalar(count), int_scalar(1));
    if (!one_in(3))
        make("TensorArrayScatterV3", NULL, 4, array, indices, rows, flow);
    return array;
}

ro_tensor *draw_theme_variable(void) {
    return draw_variable(draw_data_dtype(), theme.shape);
}

static ro_dtype draw_key_dtype(void) {
    return draw_dtype(1 << RO_INT64 | 1 << RO_STRING);
}

/* Makes a resource with a call, and has `filler` put some keys and values in it. */
static ro_tensor *make_filled(ro_call *call, const char *filler, ro_dtype keys, ro_dtype values) {
    ro_tensor *handle = keep(ro_apply(context, call, NULL, 0));

    if (handle && !one_in(4))
        make(filler, NULL, 3, handle, draw_elements(keys, theme.shape),
             draw_elements(values, theme.shape));
    return handle;
}

static ro_tensor *draw_table(void) {
    const bool is_static = one_in(3);
    const ro_dtype keys = draw_key_dtype(), values = draw_data_dtype();
    ro_call *call = keep(ro_call_new(is_static ? "HashTableV2" : "MutableHashTableV2"));

    ro_call_set_int(call, "key_dtype", keys);
    ro_call_set_int(call, "value_dtype", values);
    return make_filled(call, "LookupTableImportV2", keys, values);
}

static ro_tensor *draw_keyed_variable(void) {
    const ro_dtype keys = draw_key_dtype(), values = draw_dtype(RO_NUMBERS);
    ro_call *call = keep(ro_call_new("KeyedHandleOp"));

    ro_call_set_int(call, "key_dtype", keys);
    ro_call_set_shape(call, "row_shape", theme.shape.dims, one_in(4) && theme.shape.rank > 0);
    ro_call_set_tensor(call, "initial", draw_elements(values, (shape){0}));
    ro_call_set_tensor(call, "scale", draw_elements(values, (shape){0}));
    ro_call_set_int(call, "max_rows", draw(4));
    return make_filled(call, "KeyedScatterAdd", keys, values);
}

static ro_tensor *draw_queue(void) {
    ro_call *call = keep(ro_call_new(one_in(2) ? "FIFOQueueV2" : "RandomShuffleQueueV2"));
    ro_tensor *element = draw_elements(draw_data_dtype(), theme.shape);

    ro_call_set_int(call, "component_types", ro_tensor_dtype(element));
    if (!one_in(4))
        ro_call_set_shape(call, "shapes", theme.shape.dims, theme.shape.rank);

    ro_tensor *queue = keep(ro_apply(context, call, NULL, 0));
    for (int32_t i = draw(4); i > 0; i--)
        make("QueueEnqueueV2", NULL, 2, queue, element);
    return queue;
}

static ro_tensor *draw_resource(void) {
    const char *user = theme.op ? ro_op_name(theme.op) : "";

    if (one_in(32) != (strstr(user, "Table") != NULL))
        return draw_table();
    if (one_in(32) != (strstr(user, "Keyed") != NULL))
        return draw_keyed_variable();
    if (one_in(32) != (strstr(user, "Queue") != NULL))
        return draw_queue();
    if (one_in(16) != (strstr(user, "TensorArray") != NULL))
        return draw_array();
    if (one_in(32) != (strstr(user, "Mutex") != NULL))
        return make("MutexV2", NULL, 0);
    return one_in(8) ? draw_variable(draw_data_dtype(), draw_shape()) : draw_theme_variable();
}

static ro_tensor *draw_variant(void) {
    ro_tensor *value = draw_elements(draw_data_dtype(), one_in(4) ? draw_shape() : theme.shape);

    if (one_in(8) != (theme.op && strstr(ro_op_name(theme.op), "Optional")))
        return make("OptionalFromValue", NULL, 1, one_in(4) ? draw_variant() : value);
    if (one_in(3) || ro_tensor_rank(value) == 0)
        return make("TensorListReserve", "element_dtype", 2, int_scalar(-1), int_scalar(draw(4)));
    return make("TensorListFromTensor", NULL, 2, value, int_scalar(-1));
}

ro_tensor *draw_value(ro_dtype dtype) {
    if (dtype == RO_RESOURCE)
        return draw_resource();
    if (dtype == RO_VARIANT)
        return draw_variant();
    return draw_elements(dtype, draw_shape());
}

static shape sharpen(shape hint) {
    for (int32_t i = 0; i < hint.rank; i++) {
        if (hint.dims[i] == RO_UNKNOWN)
            hint.dims[i] = i < theme.shape.rank ? theme.shape.dims[i] : 1;
    }
    return hint.rank == RO_UNKNOWN ? theme.shape : hint;
}

ro_tensor *draw_like(const ro_tensor *symbol) {
    ro_dtype dtype = ro_tensor_dtype(symbol), held = ro_tensor_element_dtype(symbol);
    shape element;

    if (ro_dtype_in(dtype, RO_DATA))
        return draw_elements(dtype, sharpen(shape_of(symbol)));
    if (dtype == RO_RESOURCE && ro_dtype_in(held, RO_DATA) &&
        ro_tensor_element_shape(symbol, element.dims, &element.rank) == RO_OK)
        return draw_variable(held, sharpen(element));
    return draw_value(dtype);
}

/* Zero is the newest. */
static ro_tensor *offered(int32_t age) {
    return offers.tensors[offers.num_tensors - 1 - age % offers.num_tensors];
}

ro_tensor *draw_offered(void) {
    return offers.num_tensors ? offered(draw(one_in(2) ? 256 : 3)) : draw_value(draw_dtype(0));
}

static ro_tensor *offered_or_new(ro_dtype dtype, int32_t start) {
    for (int32_t age = start; age < offers.num_tensors; age++) {
        if (ro_tensor_dtype(offered(age)) == dtype)
            return offered(age);
    }
    return draw_value(dtype);
}

ro_tensor *draw_tensor(ro_dtype dtype) {
    return offered_or_new(dtype, one_in(3) ? offers.num_tensors : draw(8));
}

ro_tensor *draw_recent(ro_dtype dtype, int32_t ages) {
    return offered_or_new(dtype, draw((int32_t)ro_max(ro_min(ages, offers.num_tensors), 1)));
}

static ro_tensor *add_placeholder(ro_graph *graph, ro_dtype dtype, shape dims) {
    ro_call *call = keep(ro_call_new("Placeholder"));
    if (ro_call_set_int(call, "dtype", dtype) ||
        ro_call_set_shape(call, "shape", dims.dims, dims.rank))
        return NULL;
    return ro_node_output(ro_graph_add(graph, call, NULL, NULL, 0), 0);
}

ro_tensor *add_feed(ro_graph *graph, const ro_tensor *value) {
    ro_tensor *feed = add_placeholder(graph, ro_tensor_dtype(value), blur(shape_of(value)));

    if (ro_tensor_dtype(value) == RO_RESOURCE)
        ro_tensor_set_element(feed, ro_tensor_element_dtype(value), NULL, RO_UNKNOWN);
    return feed;
}

void draw_hint(ro_tensor *tensor) {
    shape dims = blur(draw_shape());

    if (ro_dtype_in(ro_tensor_dtype(tensor), RO_DATA) == one_in(8))
        ro_tensor_set_element(tensor, draw_dtype(0), dims.dims, dims.rank);
    else
        ro_tensor_refine_shape(tensor, dims.dims, dims.rank);
    trace_tensor("hinted", tensor);
}

/* ---- Calls ---------------------------------------------------------------------------------- */

/* An offered function, or one that gives some of its parameters. */
static ro_graph *draw_function(void) {
    if (offers.num_functions > 0 && !one_in(4))
        return offers.functions[draw(offers.num_functions)];

    ro_graph *function = keep(ro_function_new(NULL, "f", 0));
    ro_tensor *parameters[2];
    int32_t count = (1 + draw(3)) % 3;

    for (int32_t i = 0; i < count; i++)
        parameters[i] = ro_function_add_parameter(function, "x", draw_dtype(0), NULL, RO_UNKNOWN);
    ro_function_set_results(function, parameters, count - draw(count + 1));
    ro_function_finish(function);
    return function;
}

static const char *draw_choice(const ro_op *op, int32_t attr) {
    int32_t count = 0;
    while (ro_op_attr_choice(op, attr, count))
        count++;
    return count > 0 ? ro_op_attr_choice(op, attr, draw(count)) : draw_text();
}

/* Sets an attr or appends an item. It gives the value of an int or a dtype. */
static int64_t draw_attr_item(ro_call *call, int32_t attr) {
    const ro_op *op = ro_call_op(call);
    const char *name = ro_op_part_name(op, RO_ATTRS, attr);
    int32_t kind = ro_op_attr_kind(op, attr);
    int64_t value = 0;

    if (kind == RO_ATTR_FLOAT) {
        ro_call_set_float(call, name, draw_float());
    } else if (kind == RO_ATTR_STRING) {
        const char *text = draw_choice(op, attr);
        trace("  %s = '%s'", name, text);
        ro_call_set_string(call, name, text, (int64_t)strlen(text));
    } else if (kind == RO_ATTR_SHAPE) {
        shape dims = blur(draw_shape());
        ro_call_set_shape(call, name, dims.dims, dims.rank);
    } else if (kind == RO_ATTR_TENSOR) {
        ro_call_set_tensor(call, name, draw_tensor(draw_dtype(0)));
    } else if (kind == RO_ATTR_FUNCTION) {
        ro_call_set_function(call, name, draw_function());
    } else {
        int64_t least = ro_op_attr_is_list(op, attr) ? INT64_MIN : ro_op_attr_minimum(op, attr);
        value = kind == RO_ATTR_TYPE                ? draw_dtype(ro_op_attr_dtypes(op, attr))
                : kind == RO_ATTR_BOOL              ? draw(2)
                : strstr(name, "mask") && one_in(2) ? 0
                : least == INT64_MIN                ? draw_int()
                                                    : least + draw(3);
        trace("  %s = %" PRId64, name, value);
        ro_call_set_int(call, name, value);
    }
    return value;
}

typedef struct attr_values {
    int64_t items[MOST_ITEMS];
    int32_t count;
} attr_values;

static attr_values draw_attr(ro_call *call, int32_t attr) {
    const ro_op *op = ro_call_op(call);
    const char *name = ro_op_part_name(op, RO_ATTRS, attr);
    static const int32_t lengths[] = {1, 2, 3, 0, 1, 2, 1, MOST_ITEMS};
    attr_values values = {.count = 1};

    bool has_default = ro_call_attr_length(call, name) >= 0;
    if (has_default && ro_op_attr_kind(op, attr) != RO_ATTR_TYPE && !one_in(2))
        return values;

    if (ro_op_attr_is_list(op, attr)) {
        ro_call_set_list(call, name);
        values.count = strcmp(name, "masks") == 0 && !one_in(8)     ? RO_SLICE_MASKS * theme.depth
                       : strcmp(name, "Tbounds") == 0 && !one_in(8) ? RO_SLICE_BOUNDS * theme.depth
                                                                    : DRAW_FROM(lengths);
    }
    for (int32_t i = 0; i < values.count; i++)
        values.items[i] = draw_attr_item(call, attr);
    return values;
}

static void draw_argument(step *drawn, int32_t index, const attr_values *attrs) {
    const ro_op *op = ro_call_op(drawn->call);
    int32_t types = ro_op_arg_type_attr(op, RO_INPUTS, index);
    int32_t length = ro_op_arg_count_attr(op, RO_INPUTS, index);
    int64_t count = length >= 0 ? attrs[length].items[0] : types >= 0 ? attrs[types].count : 1;

    for (int32_t i = 0; i < count && drawn->num_inputs < MOST_INPUTS; i++) {
        ro_dtype dtype = types < 0 ? ro_op_arg_dtype(op, RO_INPUTS, index)
                                   : (ro_dtype)attrs[types].items[length >= 0 ? 0 : i];

        drawn->names[drawn->num_inputs] = ro_op_part_name(op, RO_INPUTS, index);
        drawn->inputs[drawn->num_inputs++] = draw_tensor(dtype);
    }
}

/* Rendezvous hashing gives each number an op, so a new op leaves a corpus as it was. */
static const ro_op *holder_of(uint64_t number) {
    const ro_op *holder = NULL;
    uint64_t best = 0;

    for (int32_t i = 0; i < ro_op_count(); i++) {
        const char *name = ro_op_name(ro_op_at(i));
        uint64_t bid = scramble(ro_hash(name, strlen(name)) + number);

        if (bid >= best) {
            best = bid;
            holder = ro_op_at(i);
        }
    }
    return holder;
}

const ro_op *draw_op(uint32_t flags) {
    static const ro_op *holders[1 << 13];
    int32_t number = draw(RO_COUNT(holders));

    if (!holders[number])
        holders[number] = holder_of(number);
    return (holders[number]->spec.flags & flags) == flags ? holders[number] : draw_op(flags);
}

step draw_step(const ro_op *op) {
    step drawn = {.call = keep(ro_call_new(ro_op_name(op)))};
    attr_values attrs[MOST_ATTRS];

    trace("%s", ro_op_name(op));
    theme.op = op;
    if (!drawn.call)
        return drawn;

    for (int32_t i = 0; i < ro_op_part_count(op, RO_ATTRS); i++)
        attrs[i] = draw_attr(drawn.call, i);
    for (int32_t i = 0; i < ro_op_part_count(op, RO_INPUTS); i++)
        draw_argument(&drawn, i, attrs);
    suit_windows(&drawn);
    return drawn;
}

/* ---- Running -------------------------------------------------------------------------------- */

int32_t execute(const step *drawn, ro_tensor **outputs) {
    trace(" running %s", ro_op_name(ro_call_op(drawn->call)));
    for (int32_t i = 0; i < drawn->num_inputs; i++)
        trace_tensor("input", drawn->inputs[i]);

    int32_t count = ro_call_num_outputs(drawn->call, drawn->inputs, drawn->num_inputs);
    if (count < 0 || count > MOST_OUTPUTS ||
        ro_execute(context, drawn->call, drawn->inputs, drawn->num_inputs, outputs, count)) {
        trace("  refused: %s", ro_error_message());
        return -1;
    }

    for (int32_t i = 0; i < count; i++)
        trace_tensor("output", keep(outputs[i]));
    return count;
}
