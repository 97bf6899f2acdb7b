#include "plugins/generated.h"

#include "core/memory.h"
#include "plugins/host.h"
#include "run/executor.h"
#include "state/lease.h"
#include "state/tensor_list.h"
#include "state/variable.h"

struct ro_machine {
    ro_run *run;
    ro_job job;
    ro_lease lease;
    const ro_list *functions;
    ro_frame **frames; /* By function. One stays open from its first call to the run's end. */
};

/* ---- Inputs and outputs --------------------------------------------------------------------- */

static bool fits(ro_machine *machine, int32_t index, ro_dtype dtype, ro_shape shape) {
    const ro_tensor *given = index < machine->run->num_inputs ? machine->run->in[index] : NULL;
    ro_dims held;

    if (!given || given->dtype != dtype)
        return false;
    if (shape.rank == RO_UNKNOWN)
        return true;
    if (dtype != RO_RESOURCE)
        return ro_shape_equal(given->shape, shape);
    return ro_variable_shape(given, &held) == RO_OK && ro_shape_equal(ro_shape_of(&held), shape);
}

static ro_tensor *input(ro_machine *machine, int32_t index) {
    return ro_ref(machine->run->in[index]);
}

static ro_status output(ro_machine *machine, int32_t index, const ro_tensor *value) {
    ro_run *run = machine->run;

    ro_lease_end(&machine->lease);
    if (index >= run->num_outputs || value->dtype != ro_output_dtype(run, index))
        return ro_invalid("Tout must be that of the function which was compiled");
    return ro_output_view(run, index, value, value->shape);
}

/* ---- Calls ---------------------------------------------------------------------------------- */

static const ro_graph *function_at(const ro_machine *machine, int32_t which) {
    return machine->functions->items[which].object;
}

static ro_status open_frame(ro_machine *machine, int32_t which) {
    const ro_program *program =
        ro_function_program(function_at(machine, which), NULL, RO_PASS_OWNED);

    machine->frames[which] = program ? ro_frame_open(program) : NULL;
    return machine->frames[which] ? RO_OK : ro_failure();
}

static ro_status refuse_functions(void) {
    return ro_invalid("functions must be those which it was compiled with");
}

/* The tensor that died in a slot last time takes the elements, so a loop allocates nothing. */
static ro_status pass(ro_frame *frame, int32_t slot, const ro_tensor *parameter,
                      const ro_operand *operand) {
    ro_tensor **place = &frame->slots[slot], **spare = &frame->spares[slot];

    if (operand->box) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a result's box is empty.
        if ((*operand->box)->dtype != parameter->dtype)
            return refuse_functions();
        *place = operand->is_kept ? ro_ref(*operand->box) : *operand->box;
        *operand->box = operand->is_kept ? *operand->box : NULL;
        return RO_OK;
    }

    if (!ro_dtype_in(parameter->dtype, RO_PLAIN) || ro_tensor_bytes(parameter) != operand->bytes)
        return refuse_functions();
    if (*spare && ro_shape_equal((*spare)->shape, parameter->shape)) {
        *place = *spare;
        *spare = NULL;
    } else if (!(*place = ro_tensor_alloc(parameter->dtype, parameter->shape))) {
        return ro_failure();
    }
    memcpy((*place)->data, operand->elements, operand->bytes);
    return RO_OK;
}

static ro_status receive(ro_frame *frame, ro_result result, const ro_tensor *expected,
                         const ro_operand *operand) {
    const ro_tensor *value = frame->slots[result.slot];

    if (operand->bytes != RO_UNKNOWN && (ro_tensor_bytes(value) != operand->bytes ||
                                         !ro_shape_equal(value->shape, expected->shape))) {
        ro_error_format(RO_INVALID_ARGUMENT,
                        "the function was compiled for the shape %s, but met %s: a hint such as "
                        "set_shape is false, or a variable changed shape during the call",
                        ro_shape_text(expected->shape), ro_shape_text(value->shape));
        return ro_blame(ro_edge_of(expected)->node);
    }

    if (operand->box) {
        *operand->box = ro_frame_take(frame, result);
    } else {
        memcpy(operand->elements, value->data, operand->bytes);
        if (result.moves)
            ro_frame_drop(frame, result.slot);
    }
    return RO_OK;
}

static ro_status call(ro_machine *machine, int32_t which, const ro_operand *operands,
                      int32_t count) {
    const ro_graph *function =
        which < machine->functions->count ? function_at(machine, which) : NULL;

    ro_lease_end(&machine->lease);
    if (!function || function->parameters.count + function->results.count != count)
        return refuse_functions();
    if (!machine->frames[which])
        RO_TRY(open_frame(machine, which));

    ro_frame *frame = machine->frames[which];
    const ro_program *program = frame->program;

    for (int32_t i = 0; i < program->num_parameters; i++, operands++) {
        if (program->parameters[i] != RO_NO_SLOT) {
            RO_TRY(pass(frame, program->parameters[i], function->parameters.items[i], operands));
        } else if (operands->box && !operands->is_kept) {
            ro_unref(*operands->box);
            *operands->box = NULL;
        }
    }

    RO_TRY(ro_frame_run(frame, &machine->job));
    for (int32_t i = 0; i < program->num_results; i++, operands++)
        RO_TRY(receive(frame, program->results[i], function->results.items[i], operands));
    return RO_OK;
}

static ro_status interpret(ro_machine *machine) {
    ro_run *run = machine->run;
    int32_t count = run->num_inputs + run->num_outputs;
    ro_operand *operands = ro_calloc(count, sizeof *operands);
    ro_tensor **boxes = ro_calloc(count, sizeof(ro_tensor *));
    ro_status status = operands && boxes ? RO_OK : ro_failure();

    for (int32_t i = 0; status == RO_OK && i < count; i++) {
        boxes[i] = i < run->num_inputs ? input(machine, i) : NULL;
        operands[i] = (ro_operand){.box = &boxes[i], .bytes = RO_UNKNOWN};
    }
    if (status == RO_OK && (machine->functions->count == 0 ||
                            function_at(machine, 0)->parameters.count != run->num_inputs))
        status = refuse_functions();
    if (status == RO_OK)
        status = call(machine, 0, operands, count);

    for (int32_t i = 0; boxes && i < count; i++) {
        if (status == RO_OK && i >= run->num_inputs)
            status = output(machine, i - run->num_inputs, boxes[i]);
        ro_unref(boxes[i]);
    }
    ro_free(operands);
    ro_free(boxes);
    return status;
}

static ro_status poll(ro_machine *machine) {
    ro_lease_yield(&machine->lease);
    return ro_job_poll(&machine->job);
}

static bool view(ro_machine *machine, void **place, int32_t index, ro_dtype dtype, ro_shape shape,
                 bool writes) {
    return ro_lease_view(&machine->lease, place, machine->run->in[index], dtype, shape, writes);
}

/* ---- Boxes and lists ------------------------------------------------------------------------ */

static ro_status box(ro_tensor **place, ro_dtype dtype, ro_shape shape, const void *elements) {
    if (!(*place = ro_tensor_alloc(dtype, shape)))
        return ro_failure();

    memcpy((*place)->data, elements, ro_tensor_bytes(*place));
    return RO_OK;
}

static void drop(ro_machine *machine, ro_tensor **place) {
    ro_lease_end(&machine->lease);
    ro_unref(*place);
    *place = NULL;
}

static ro_status own(ro_machine *machine, ro_tensor **place) {
    if (ro_tensor_is_writable(*place))
        return RO_OK;

    ro_tensor *shared = *place;
    ro_lease_end(&machine->lease);
    *place = ro_tensor_clone(shared, 1);
    ro_unref(shared);
    return *place ? RO_OK : ro_failure();
}

static ro_status box_list(ro_tensor **place, ro_dtype dtype, ro_shape shape, ro_shape declared,
                          ro_dense_list dense) {
    ro_tensor_list *list = ro_tensor_list_new(dtype, declared, dense.length);
    int64_t size = ro_shape_size(shape);

    if (!list || !(*place = ro_tensor_wrap(RO_VARIANT, list)))
        return ro_failure();

    for (int64_t i = 0; i < ro_min(dense.length, dense.capacity); i++) {
        ro_tensor item, index;
        ro_stack_view(&item, dtype, shape, size, dense.items + i * size * ro_sizeof(dtype));
        ro_stack_view(&index, RO_INT32, RO_SCALAR, 1, &(int32_t){(int32_t)i});

        if (dense.states[i] & RO_ITEM_CLEARS)
            RO_TRY(ro_tensor_list_claim(list, i, false, true));
        if (dense.states[i] & RO_ITEM_IS_SET)
            RO_TRY(ro_tensor_list_set(list, i, &item, false));
        if (dense.states[i] & RO_ITEM_IS_CLEARED)
            RO_TRY(ro_tensor_list_admit(list, &index, true));
    }
    return RO_OK;
}

static bool is_full(ro_dense_list list) {
    uint8_t common = list.length <= list.capacity ? RO_ITEM_IS_SET : 0;

    for (int64_t i = 0; i < ro_min(list.length, list.capacity); i++)
        common &= list.states[i];
    return common;
}

static ro_status stack(ro_tensor **place, ro_dtype dtype, ro_shape item, ro_dense_list list) {
    int64_t bytes = ro_shape_size(item) * ro_sizeof(dtype);
    ro_dims shape = {.rank = item.rank + 1, .dims = {list.length}};

    for (int32_t i = 0; i < item.rank; i++)
        shape.dims[i + 1] = item.dims[i];
    if (!(*place = ro_tensor_alloc(dtype, ro_shape_of(&shape))))
        return ro_failure();

    char *rows = (*place)->data;
    if (list.items)
        memcpy(rows, list.items, ro_min(list.length, list.capacity) * bytes);
    for (int64_t i = is_full(list) ? list.length : 0; i < list.length; i++) {
        if (!(ro_item_state(list, i) & RO_ITEM_IS_SET))
            memset(rows + i * bytes, 0, bytes);
    }
    return RO_OK;
}

static const void *list_item(const ro_tensor *boxed, int64_t index, ro_dtype dtype,
                             ro_shape shape) {
    const ro_tensor_list *list = ro_tensor_unwrap(boxed);
    ro_tensor room;

    if (!ro_is(list, &ro_tensor_list_class) || (uint64_t)index >= (uint64_t)list->length)
        return NULL;

    const ro_tensor *found = ro_items_peek(&list->items, index, &room);
    return found && found->dtype == dtype && ro_shape_equal(found->shape, shape) ? found->data
                                                                                 : NULL;
}

static ro_status reach(ro_dense_list *list, int64_t index, int64_t item_bytes) {
    enum { LEAST_ITEMS = 32, MOST_BYTES_AHEAD = 1 << 24 };
    int64_t ahead = ro_min(ro_max(list->length, LEAST_ITEMS), MOST_BYTES_AHEAD / item_bytes);
    int64_t capacity = ro_max(ro_max(index + 1, 2 * list->capacity), ahead);

    char *items = ro_alloc(capacity * (item_bytes + 1));
    if (!items)
        return ro_failure();

    uint8_t *states = memset(items + capacity * item_bytes, 0, capacity);
    if (list->items) {
        memcpy(items, list->items, list->capacity * item_bytes);
        memcpy(states, list->states, list->capacity);
    }

    ro_free(list->items);
    *list = (ro_dense_list){list->length, capacity, states, items};
    return RO_OK;
}

/* ---- Running -------------------------------------------------------------------------------- */

static const ro_services services = {
    .fits = fits,
    .input = input,
    .output = output,
    .interpret = interpret,
    .call = call,
    .poll = poll,
    .view = view,
    .drop = drop,
    .box = box,
    .box_list = box_list,
    .stack = stack,
    .item = list_item,
    .is_true = ro_is_true,
    .own = own,
    .reach = reach,
    .free = ro_free,
};

ro_status ro_generated_kernel(ro_run *run) {
    const ro_plugin_details *details = run->op->spec.details;
    ro_machine machine = {
        .run = run,
        .job = {.context = run->context, .threads = run->threads},
        .functions = ro_attr_named(run, "functions").list,
    };

    if (!(machine.frames = ro_calloc(machine.functions->count, sizeof(ro_frame *))))
        return ro_failure();

    ro_status status = ((ro_generated_fn *)(void (*)(void))details->kernel)(&services, &machine);
    for (int32_t i = 0; i < machine.functions->count; i++)
        ro_frame_close(machine.frames[i], status != RO_OK);
    ro_free(machine.frames);
    return status == RO_OK ? ro_check_outputs(run) : status;
}
