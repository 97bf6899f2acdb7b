/* Ops on queues. */
#include "core/memory.h"
#include "ops/gradient.h"
#include "ops/handles.h"
#include "state/context.h"
#include "state/index.h"
#include "state/queue.h"

enum { ONE, MANY, UP_TO };

/* ---- Making --------------------------------------------------------------------------------- */

static ro_status describe_components(const ro_run *run, ro_queue_settings *settings) {
    const ro_list *dtypes = ro_attr_named(run, "component_types").list;
    const ro_list *shapes = ro_attr_named(run, "shapes").list;

    if (shapes->count != 0 && shapes->count != dtypes->count)
        return ro_invalid("shapes must have one for each of the %d components, but it has %d",
                          dtypes->count, shapes->count);

    for (int32_t i = 0; i < dtypes->count; i++) {
        ro_shape shape = shapes->count ? ro_attr_as_shape(shapes->items[i]) : RO_ANY_SHAPE;
        if (shapes->count && !ro_shape_known(shape))
            return ro_invalid("shapes must be fully known, but one is %s", ro_shape_text(shape));

        settings->components[i].dtype = (ro_dtype)dtypes->items[i].i;
        ro_dims_set(&settings->components[i].shape, shape);
    }
    return RO_OK;
}

static ro_status describe(const ro_run *run, ro_queue_settings *settings) {
    int64_t capacity = ro_attr_int(run, "capacity");

    settings->capacity = capacity < 0 ? INT64_MAX : capacity;
    settings->shuffles = ro_has_attr(run, "min_after_dequeue");
    if (!settings->shuffles)
        return describe_components(run, settings);

    int64_t seed = ro_attr_int(run, "seed"), seed2 = ro_attr_int(run, "seed2");
    ro_draw draw = seed || seed2 ? ro_first_draw(seed, seed2) : ro_fresh_draw();
    settings->seed = draw.key ^ ro_hash_integer(draw.number);

    settings->least_left = ro_attr_int(run, "min_after_dequeue");
    if (settings->least_left < 0 || settings->least_left >= ro_min(settings->capacity, INT32_MAX))
        return ro_invalid("min_after_dequeue must be 0 or more and less than the capacity, but it "
                          "is %" PRId64,
                          settings->least_left);
    return describe_components(run, settings);
}

static bool is_alike(const ro_tensor *value, const ro_tensor *initial) {
    const ro_queue_settings *a = ro_queue_settings_of(value), *b = ro_queue_settings_of(initial);
    bool is_same = a->capacity == b->capacity && a->shuffles == b->shuffles &&
                   a->least_left == b->least_left && a->width == b->width;

    for (int32_t i = 0; is_same && i < a->width; i++) {
        const ro_component *one = &a->components[i], *other = &b->components[i];
        is_same = one->dtype == other->dtype &&
                  ro_shape_equal(ro_shape_of(&one->shape), ro_shape_of(&other->shape));
    }
    return is_same;
}

static ro_status create(ro_run *run) {
    ro_queue_settings *settings;
    ro_tensor *queue = ro_queue_new(ro_attr_named(run, "component_types").list->count, &settings);

    if (queue && describe(run, settings)) {
        ro_unref(queue);
        return ro_failure();
    }
    return ro_output_handle(run, &ro_queue_kind, RO_VARIANT, queue, is_alike);
}

/* ---- Using ---------------------------------------------------------------------------------- */

static ro_wait wait_of(const ro_run *run) {
    return ro_wait_within(run->context, (double)ro_attr_int(run, "timeout_ms") / 1000);
}

static ro_status enqueue(ro_run *run, ro_tensor *handle) {
    ro_wait wait = wait_of(run);
    return ro_enqueue(handle, run->in + 1, run->num_inputs - 1, run->op->spec.variant == MANY,
                      &wait);
}

static ro_status dequeue(ro_run *run, ro_tensor *handle) {
    ro_wait wait = wait_of(run);
    ro_dequeue_request request = {
        .is_batch = run->op->spec.variant != ONE,
        .takes_fewer = run->op->spec.variant == UP_TO,
        .count = 1,
        .width = run->num_outputs,
    };

    if (request.is_batch)
        RO_TRY(ro_input_int(run, 1, &request.count));
    if (request.count < 0)
        return ro_invalid("n must be 0 or more, but it is %" PRId64, request.count);

    ro_dtype *dtypes = ro_calloc(request.width, sizeof *dtypes);
    if (!dtypes)
        return ro_failure();

    for (int32_t i = 0; i < request.width; i++)
        dtypes[i] = ro_output_dtype(run, i);
    request.dtypes = dtypes;

    ro_status status = ro_dequeue(handle, &request, run->out, &wait);
    ro_free(dtypes);
    return status;
}

static ro_status close_queue(ro_run *run, ro_tensor *handle) {
    return ro_queue_close(handle, ro_attr_bool(run, "cancel_pending_enqueues"),
                          &(ro_wait){.context = run->context});
}

static ro_status inspect(ro_run *run, ro_tensor *handle) {
    int64_t size;
    bool is_closed;

    RO_TRY(ro_queue_inspect(handle, &size, &is_closed));
    RO_TRY(ro_scalar_rule(run));

    ro_tensor *answer = run->out[0];
    return ro_store_int(answer->dtype, answer->data, 0,
                        answer->dtype == RO_BOOL ? is_closed : size);
}

/* ---- Specs ---------------------------------------------------------------------------------- */

#define MAKER(op_name, text, handle, own_attrs)                                                    \
    {                                                                                              \
        .name = (op_name), .summary = (text), .outputs = "handle: " handle,                        \
        .attrs =                                                                                   \
            "component_types: list(type) >= 1; shapes: list(shape) >= 0 = []; "                    \
            "capacity: int = -1; " own_attrs "container: string = ''; shared_name: string = ''",   \
        .flags = RO_OP_FINDS_RESOURCE | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,                       \
        .shape = ro_handle_rule, .kernel = create,                                                 \
    }

#define MAKERS(op_name, text, own_attrs)                                                           \
    MAKER(op_name, "The old form of " op_name "V2.", "Ref(string)", own_attrs),                    \
        MAKER(op_name "V2", text, "resource", own_attrs)

#define ON_QUEUE(op_name, text, other_inputs, function, flags, ...)                                \
    RO_BOTH_FORMS(op_name, text, "handle", other_inputs, __VA_ARGS__,                              \
                  RO_HANDLE_OP(ro_queue_kind, function, flags))

#define ENQUEUE(op_name, text, how)                                                                \
    ON_QUEUE(op_name, text, "; components: Tcomponents", enqueue, RO_OP_WRITES, .variant = (how),  \
             .attrs = "Tcomponents: list(type) >= 1; timeout_ms: int = -1")

#define DEQUEUE(op_name, text, how, other_inputs)                                                  \
    ON_QUEUE(op_name, text, other_inputs, dequeue, RO_OP_WRITES, .variant = (how),                 \
             .outputs = "components: component_types",                                             \
             .attrs = "component_types: list(type) >= 1; timeout_ms: int = -1")

const ro_op_spec ro_queue_ops[] = {
    MAKERS("FIFOQueue", "Gives the handle of a queue that keeps its elements in order.", ""),
    MAKERS("RandomShuffleQueue", "Gives the handle of a queue that gives its elements at random.",
           "min_after_dequeue: int = 0; seed: int = 0; seed2: int = 0; "),
    ENQUEUE("QueueEnqueue", "Waits for room in a queue, and adds an element.", ONE),
    ENQUEUE("QueueEnqueueMany", "Waits for room, and adds an element for each row.", MANY),
    DEQUEUE("QueueDequeue", "Waits for an element of a queue, and takes it.", ONE, ""),
    DEQUEUE("QueueDequeueMany", "Waits for n elements, and takes them as a batch.", MANY,
            "; n: int32"),
    DEQUEUE("QueueDequeueUpTo", "Takes n elements, or what a closed queue has left.", UP_TO,
            "; n: int32"),
    ON_QUEUE("QueueClose", "Says that no more will be added to a queue.", "", close_queue,
             RO_OP_WRITES, .attrs = "cancel_pending_enqueues: bool = false"),
    ON_QUEUE("QueueSize", "Counts the elements in a queue.", "", inspect, 0,
             .outputs = "size: int32", .shape = ro_scalar_rule),
    ON_QUEUE("QueueIsClosed", "Tells whether a queue is closed.", "", inspect, 0,
             .outputs = "is_closed: bool", .shape = ro_scalar_rule),
    {0},
};
