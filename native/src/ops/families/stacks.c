/* The stacks on which TensorFlow 1's loops keep values for their gradients. */
#include "core/memory.h"
#include "ops/handles.h"

typedef struct stack {
    ro_object object;
    ro_dtype dtype;
    int64_t limit; /* Negative for none. */

    ro_tensor **items;
    int32_t count, capacity;
    bool is_closed;
} stack;

static void drop_items(ro_tensor **items, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        ro_unref(items[i]);
    ro_free(items);
}

static void destroy_stack(void *object) {
    stack *self = object;

    drop_items(self->items, self->count);
    ro_free(self);
}

static const ro_class stack_class = {.name = "the items of a stack", .destroy = destroy_stack};

static const ro_resource_kind stack_kind = {
    .type = RO_RESOURCE_CLASS("a stack"),
    .when_cleared = "has been destroyed",
    .is_transient = true,
};

static ro_status create(ro_run *run) {
    int64_t limit;
    RO_TRY(ro_input_int(run, 0, &limit));

    stack *self = ro_object_new(&stack_class, sizeof *self);
    if (self) {
        self->dtype = ro_attr_dtype(run, "elem_type");
        self->limit = limit;
    }
    return ro_output_take(run, 0, ro_transient_handle(&stack_kind, self));
}

/* With a dtype, the stack must hold items of that. */
static ro_status open_stack(ro_access *access, const ro_run *run, ro_dtype dtype, stack **self) {
    RO_TRY(ro_begin_transient(access, run, &stack_kind, (void **)self));

    if (dtype && dtype != (*self)->dtype)
        return ro_end(access, ro_invalid("the stack holds %s, not %s",
                                         ro_dtype_name((*self)->dtype), ro_dtype_name(dtype)));
    return (*self)->is_closed ? ro_end(access, ro_invalid("the stack has been closed")) : RO_OK;
}

static ro_status push_rule(ro_run *run) {
    return ro_output(run, 0, run->in[1]->shape);
}

static ro_status push(ro_run *run) {
    ro_tensor *item = run->in[1];
    ro_access access;
    stack *self;

    RO_TRY(ro_output_view(run, 0, item, item->shape));
    RO_TRY(open_stack(&access, run, item->dtype, &self));

    ro_status status =
        self->count == self->limit
            ? ro_invalid("the stack is full: its max_size is %" PRId64, self->limit)
            : ro_reserve(&self->items, &self->capacity, self->count + 1LL, sizeof item);
    if (status == RO_OK)
        self->items[self->count++] = ro_ref(item);
    return ro_end(&access, status);
}

static ro_status pop(ro_run *run) {
    ro_access access;
    stack *self;
    RO_TRY(open_stack(&access, run, ro_attr_dtype(run, "elem_type"), &self));

    ro_tensor *item = self->count > 0 ? self->items[self->count - 1] : NULL;
    ro_status status =
        item ? ro_output_view(run, 0, item, item->shape) : ro_invalid("the stack is empty");
    if (status == RO_OK)
        ro_unref(self->items[--self->count]);
    return ro_end(&access, status);
}

static ro_status close_stack(ro_run *run) {
    ro_access access;
    stack *self;
    RO_TRY(open_stack(&access, run, RO_NO_DTYPE, &self));

    drop_items(self->items, self->count);
    self->items = NULL;
    self->count = self->capacity = 0;
    self->is_closed = true;
    return ro_end(&access, RO_OK);
}

const ro_op_spec ro_stacks_ops[] = {
    {
        .name = "StackV2",
        .summary = "Makes a stack of at most max_size tensors, or of any number if that is -1.",
        .inputs = "max_size: int32",
        .outputs = "handle: resource",
        .attrs = "elem_type: type; stack_name: string = ''",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS,
        .shape = ro_scalar_rule,
        .kernel = create,
    },
    {
        .name = "StackPushV2",
        .summary = "Puts elem on a stack, and gives it back.",
        .inputs = "handle: resource; elem: T",
        .outputs = "output: T",
        .attrs = "T: type; swap_memory: bool = false",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | RO_OP_WRITES,
        .shape = push_rule,
        .kernel = push,
    },
    {
        .name = "StackPopV2",
        .summary = "Takes the last tensor off a stack.",
        .inputs = "handle: resource",
        .outputs = "elem: elem_type",
        .attrs = "elem_type: type",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | RO_OP_WRITES,
        .kernel = pop,
    },
    {
        .name = "StackCloseV2",
        .summary = "Frees the tensors on a stack, which cannot be used again.",
        .inputs = "handle: resource",
        .flags = RO_OP_KERNEL_SHAPES | RO_OP_WRITES,
        .kernel = close_stack,
    },
    {0},
};
