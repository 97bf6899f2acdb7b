/*
 * TensorFlow 1's branches. There a Switch gives its input on one side and a dead value on the
 * other, a node with a dead input is dead, and a Merge gives the input that is alive.
 *
 * So each item is alive under a guard, which is a set of predicates with the side that each must be
 * on. Items that follow one another under one guard become the branch of an If, which gives all of
 * their outputs. Its other branch gives small dummies, which nothing uses: their users are dead
 * too. A Merge is an If that picks a value. Branches are not nested, and are not matched up in
 * pairs. That is why the gradient of a branch, which uses the values inside it much later, needs
 * nothing more.
 */
#include "core/memory.h"
#include "graphdef/import.h"

/* ---- Guards --------------------------------------------------------------------------------- */

typedef struct condition {
    ro_guard *rest;
    ro_tensor *predicate;
    intptr_t side;
} condition;

/* A scope has one guard for each list of conditions, so equal ones have equal addresses. */
struct ro_guard {
    condition last;
    int32_t size;
    ro_tensor *holds;   /* A boolean, once one is needed. */
    ro_node *assertion; /* The same for an Assert of that. */
};

static int32_t size_of(const ro_guard *guard) {
    return guard ? guard->size : 0;
}

static bool implies(const ro_guard *guard, condition wanted) {
    while (guard && (guard->last.predicate != wanted.predicate || guard->last.side != wanted.side))
        guard = guard->last.rest;
    return guard;
}

static ro_guard *extend(ro_importer *self, ro_guard *rest, ro_tensor *predicate, bool side) {
    ro_table *guards = &self->scope->guards;
    condition last = {rest, predicate, side};
    if (!ro_is_well(self) || implies(rest, last))
        return rest;

    ro_guard *guard = ro_table_get(guards, &last, sizeof last);
    if (guard)
        return guard;

    if (size_of(rest) >= RO_MAX_NESTING)
        ro_emit_check(&self->g, ro_refuse_nesting());
    else if (ro_table_reserve(guards, 1) || !(guard = ro_alloc(sizeof *guard)))
        ro_emit_check(&self->g, ro_failure());
    if (!guard)
        return rest;

    *guard = (ro_guard){.last = last, .size = size_of(rest) + 1};
    ro_table_put(guards, &guard->last, sizeof last, guard);
    return guard;
}

static ro_guard *both(ro_importer *self, ro_guard *a, ro_guard *b) {
    if (size_of(a) < size_of(b))
        return both(self, b, a);
    if (!b || a == b)
        return a;
    return extend(self, both(self, a, b->last.rest), b->last.predicate, b->last.side);
}

/* The conditions of `a` that `b` has too. One of the others goes to `other`. */
static ro_guard *shared(ro_importer *self, ro_guard *a, const ro_guard *b, condition *other) {
    if (!a)
        return NULL;

    ro_guard *rest = shared(self, a->last.rest, b, other);
    if (implies(b, a->last))
        return extend(self, rest, a->last.predicate, a->last.side);
    *other = a->last;
    return rest;
}

/* Whether a guard holds, in the scope's own graph. A dead predicate is a harmless dummy. */
static ro_tensor *emit_holds(ro_importer *self, ro_guard *guard) {
    ro_backward *g = &self->g;

    if (!guard)
        return ro_emit_constant(g, ro_tensor_from_int(RO_BOOL, true));
    if (guard->holds)
        return guard->holds;

    condition last = guard->last;
    ro_tensor *own = last.side ? last.predicate : ro_emit(g, "LogicalNot", last.predicate);
    return guard->holds =
               last.rest ? ro_emit(g, "LogicalAnd", emit_holds(self, last.rest), own) : own;
}

static ro_guard *either(ro_importer *self, ro_guard *a, ro_guard *b) {
    condition other = {0};
    ro_guard *common = shared(self, a, b, &other);
    int32_t size = size_of(common);

    other.side = !other.side;
    if (size == size_of(a) || size == size_of(b) ||
        (size + 1 == size_of(a) && size + 1 == size_of(b) && implies(b, other)))
        return common;

    ro_tensor *first = emit_holds(self, a);
    return extend(self, common, ro_emit(&self->g, "LogicalOr", first, emit_holds(self, b)), true);
}

static ro_guard *guard_of_output(const ro_item *item, int32_t place) {
    bool is_split = item->role == ROLE_SWITCH && !ro_is_loop_switch(item);
    return is_split && place >= 0 ? item->sides[place > 0] : item->guard;
}

/* A loop as a whole has the guards of what enters it, so nothing inside it does. */
static ro_guard *guard_of(const ro_importer *self, const ro_link *link) {
    if (ro_is_back_edge(link) ||
        (link->source->role == ROLE_ENTER && link->user->role != ROLE_LOOP))
        return NULL;

    bool is_control = link->name.index == RO_CONTROL_INPUT;
    return guard_of_output(link->source, is_control ? -1 : ro_place_of(self, link));
}

ro_guard *ro_guard_of_inputs(ro_importer *self) {
    ro_guard *guard = NULL;

    for (int32_t i = 0; i < self->item->num_inputs; i++)
        guard = both(self, guard, guard_of(self, &self->item->inputs[i]));
    return guard;
}

/* TensorFlow's `cond` switches both on its predicate and on a copy, which it names "pred_id". */
static bool is_copied_predicate(const ro_item *item) {
    if (item->role != ROLE_CALL || !ro_bytes_equal(item->def->op, "Identity") ||
        item->num_data != 1)
        return false;

    ro_bytes name = item->def->name;
    for (const uint8_t *slash; (slash = memchr(name.data, '/', name.size));)
        ro_take(&name, slash - name.data + 1, &(ro_bytes){0});
    return ro_take_prefix(&name, "pred_id") && !item->inputs[0].source->handle;
}

void ro_split_guard(ro_importer *self) {
    ro_item *item = self->item;
    const ro_link *link = &item->inputs[1];

    ro_tensor *predicate =
        ro_value_of(self, is_copied_predicate(link->source) ? link->source->inputs : link);
    if (predicate &&
        (predicate->dtype != RO_BOOL || !ro_shape_compatible(predicate->shape, RO_SCALAR)))
        ro_emit_check(&self->g, ro_invalid("the predicate of a Switch must be one boolean"));

    for (int32_t side = 0; side < 2; side++)
        item->sides[side] = extend(self, item->guard, predicate, side);
}

void ro_clear_scope(ro_scope *scope) {
    for (int64_t i = 0; i < scope->guards.capacity; i++)
        ro_free(scope->guards.entries[i].value);
    ro_table_clear(&scope->guards);
}

/* ---- Fetching ------------------------------------------------------------------------------- */

static ro_node *emit_assertion(ro_importer *self, ro_guard *guard) {
    static const char message[] = "a fetched tensor is in a branch that was not taken";
    ro_backward *g = &self->g;

    if (!guard->assertion) {
        ro_tensor *holds = emit_holds(self, guard);
        ro_tensor *text = ro_emit_constant(g, ro_tensor_from_string(message, sizeof message - 1));
        guard->assertion = ro_emit_all(g, "Assert", NULL, holds, text) ? self->last : NULL;
    }
    return guard->assertion;
}

void ro_guard_fetches(ro_importer *self) {
    const ro_item *item = self->item;
    if (!self->is_fetchable || self->scope->graph != self->graph)
        return;

    for (int32_t i = 0; ro_is_well(self) && i < item->node->outputs.count; i++) {
        ro_tensor *output = item->node->outputs.items[i];
        ro_guard *guard = guard_of_output(item, i);
        if (!guard)
            continue;

        ro_node *controls[] = {emit_assertion(self, guard), NULL};
        ro_edge_of(output)->fetched_as = ro_emit(&self->g, "Identity", output);
        ro_follow(self, self->last, controls);
    }
}

/* ---- Branches ------------------------------------------------------------------------------- */

/* A function inside the scope's graph, which the builder holds and now adds to. */
static ro_graph *begin_function(ro_importer *self, const char *name) {
    ro_graph *outer = self->scope->graph;

    self->builder.graph = ro_is_well(self)
                              ? ro_builder_hold(&self->builder, ro_function_new(outer, name, false))
                              : NULL;
    return self->builder.graph;
}

static void add_result(ro_importer *self, ro_tensor *value) {
    ro_graph *function = self->builder.graph;

    if (ro_is_well(self))
        ro_emit_check(&self->g, ro_graph_capture_all(function, &value, 1, &function->results));
}

static ro_node *add_if(ro_importer *self, const char *suffix, ro_guard *guard, ro_graph *taken,
                       ro_graph *not_taken, ro_node *const *controls) {
    ro_graph *graph = self->builder.graph = self->scope->graph;
    ro_tensor *holds = emit_holds(self, guard);
    const char *name = ro_is_well(self) ? ro_item_name(self, suffix) : NULL;

    return ro_follow(self, name ? ro_graph_add_if(graph, name, holds, taken, not_taken) : NULL,
                     controls);
}

static ro_tensor *emit_dummy(ro_backward *g, ro_dtype dtype) {
    const ro_setting *any_variable = RO_WITH({"dtype", {RO_FLOAT32}}, {"shape", {.list = NULL}});

    if (dtype == RO_RESOURCE)
        return ro_emit_first(g, "VarHandleOp", any_variable, NULL, 0);
    if (dtype == RO_VARIANT)
        return ro_emit_first(g, "OptionalNone", NULL, NULL, 0);

    ro_tensor *zero = ro_tensor_alloc(dtype, RO_SCALAR);
    if (zero)
        memset(zero->data, 0, ro_sizeof(dtype));
    return ro_emit_constant(g, zero);
}

static ro_graph *emit_dummies(ro_importer *self, const ro_tensors *results) {
    ro_tensor *dummies[RO_DTYPE_LIMIT] = {0};
    ro_graph *function = begin_function(self, "not_taken");

    for (int32_t i = 0; ro_is_well(self) && i < results->count; i++) {
        ro_dtype dtype = results->items[i]->dtype;

        dummies[dtype] = dummies[dtype] ? dummies[dtype] : emit_dummy(&self->g, dtype);
        add_result(self, dummies[dtype]);
    }
    return function;
}

/* Gives an item a node outside its branch. What is known of its outputs ignores the dummies. */
static void bring_out(ro_importer *self, ro_item *item, ro_tensor *const *values) {
    const ro_tensors *inside = &item->node->outputs;

    for (int32_t i = 0; i < inside->count; i++)
        ro_emit_check(&self->g, ro_symbol_copy(ro_as_symbol(values[i]), inside->items[i]));

    self->item = item;
    if (inside->count > 0)
        item->node = ro_add_named(self, inside->count > 1 ? "IdentityN" : "Identity", values,
                                  inside->count, NULL);
    else if (ro_emit(&self->g, "IdentityN", values[0]))
        item->node = ro_add_named(self, "NoOp", NULL, 0, (ro_node *[]){self->last, NULL});

    for (int32_t i = 0; ro_is_well(self) && i < inside->count; i++)
        ro_edge_of(item->node->outputs.items[i])->is_unfeedable = true;
    ro_guard_fetches(self);
}

static void end_branch(ro_importer *self, ro_graph *branch, ro_item *first) {
    self->builder.graph = branch;
    for (ro_item *item = first; item; item = item->next_in_branch) {
        self->item = item;
        for (int32_t i = 0; i < item->node->outputs.count; i++)
            add_result(self, item->node->outputs.items[i]);
        if (item->node->outputs.count == 0)
            add_result(self, ro_token_after(self, item->node));
    }

    ro_graph *not_taken = emit_dummies(self, &branch->results);
    const ro_node *node = add_if(self, "If", self->scope->guard, branch, not_taken, NULL);
    int32_t place = 0;

    for (ro_item *item = first; item && ro_is_well(self); item = item->next_in_branch) {
        int32_t count = (int32_t)ro_max(item->node->outputs.count, 1);

        bring_out(self, item, node->outputs.items + place);
        place += count;
    }
}

void ro_close_branch(ro_importer *self) {
    ro_scope *scope = self->scope;
    ro_item *current = self->item;

    if (scope->first_in_branch && ro_is_well(self))
        end_branch(self, scope->branch, scope->first_in_branch);

    ro_unref(scope->branch);
    scope->branch = NULL;
    scope->guard = NULL;
    scope->first_in_branch = NULL;
    self->item = current;
    self->builder.graph = scope->graph;
}

/* An item can go ahead of the open branch, unless it needs that or their order could matter. */
static bool can_pass_branch(const ro_importer *self) {
    const ro_item *item = self->item;

    for (int32_t i = 0; i < item->num_inputs; i++) {
        const ro_link *link = &item->inputs[i];
        if (!ro_is_back_edge(link) && link->source->node->graph == self->scope->branch)
            return false;
    }
    return item->role != ROLE_LOOP && !(item->call && item->call->op->spec.flags & RO_OP_STATEFUL);
}

void ro_open_branch(ro_importer *self, ro_guard *guard) {
    ro_scope *scope = self->scope;

    if (scope->branch && guard != scope->guard && (guard || !can_pass_branch(self)))
        ro_close_branch(self);

    if (guard && !scope->branch) {
        scope->branch = ro_ref(begin_function(self, "taken"));
        scope->guard = guard;
    }
    self->builder.graph = guard ? scope->branch : scope->graph;
}

void ro_join_branch(ro_importer *self, ro_item *item) {
    ro_scope *scope = self->scope;

    *(scope->first_in_branch ? &scope->last_in_branch->next_in_branch : &scope->first_in_branch) =
        item;
    scope->last_in_branch = item;
    item->next_in_branch = NULL;
}

/* ---- Merging -------------------------------------------------------------------------------- */

/* A function that gives an input and its number, or else what an earlier If gave. */
static ro_graph *emit_choice(ro_importer *self, int32_t input, const ro_node *earlier) {
    ro_graph *function = begin_function(self, "merged");

    add_result(self,
               earlier ? earlier->outputs.items[0] : ro_value_of(self, &self->item->inputs[input]));
    add_result(self, earlier ? earlier->outputs.items[1] : ro_emit_int(&self->g, input));
    return function;
}

void ro_build_merge(ro_importer *self) {
    ro_item *item = self->item;
    int32_t last = item->num_data - 1;
    ro_node **controls = ro_controls_of(self, true, 0);

    item->guard = guard_of(self, &item->inputs[last]);
    item->node = NULL;

    for (int32_t i = (int32_t)ro_max(last - 1, 0); i >= 0 && ro_is_well(self); i--) {
        ro_guard *guard = guard_of(self, &item->inputs[i]);
        ro_graph *this_one = emit_choice(self, i, NULL);
        ro_graph *later_one = emit_choice(self, last, item->node);

        item->node = add_if(self, i ? "If" : NULL, guard, this_one, later_one, i ? NULL : controls);
        item->guard = either(self, item->guard, guard);
    }
}
