/* Ops on keyed variables. */
#include "core/text.h"
#include "kernels/random.h"
#include "ops/handles.h"
#include "state/keyed.h"
#include "state/variable.h"

/* ---- Making --------------------------------------------------------------------------------- */

/* To a gradient, it is a variable with an unknown number of rows. */
static ro_status handle_rule(ro_run *run) {
    const ro_tensor *initial = ro_attr_named(run, "initial").tensor;
    ro_dims shape = {.rank = 1, .dims = {RO_UNKNOWN}};

    RO_TRY(ro_dims_extend(&shape, ro_attr_shape(run, "row_shape")));
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, initial->dtype, ro_shape_of(&shape));
}

static int64_t distribution_named(const char *name) {
    return strcmp(name, "uniform") == 0            ? RO_UNIFORM
           : strcmp(name, "normal") == 0           ? RO_NORMAL
           : strcmp(name, "truncated_normal") == 0 ? RO_TRUNCATED_NORMAL
                                                   : RO_NOT_RANDOM;
}

static bool is_alike(const ro_tensor *value, const ro_tensor *initial) {
    const ro_keyed_settings *a = ro_keyed_settings_of(value), *b = ro_keyed_settings_of(initial);

    return a->dtype == b->dtype && a->key_dtype == b->key_dtype && a->max_rows == b->max_rows &&
           a->min_count == b->min_count &&
           ro_shape_equal(ro_shape_of(&a->row), ro_shape_of(&b->row));
}

static ro_status create(ro_run *run) {
    const ro_tensor *initial = ro_attr_named(run, "initial").tensor;
    const ro_tensor *scale = ro_attr_named(run, "scale").tensor;
    ro_keyed_settings settings = {
        .dtype = initial->dtype,
        .key_dtype = ro_attr_dtype(run, "key_dtype"),
        .max_rows = ro_attr_int(run, "max_rows"),
        .min_count = ro_attr_int(run, "min_count"),
        .distribution = distribution_named(ro_attr_string(run, "distribution")),
        .seed = ro_attr_int(run, "seed"),
    };

    ro_dims_set(&settings.row, ro_attr_shape(run, "row_shape"));
    if (initial->shape.rank != 0 && !ro_shape_equal(initial->shape, ro_shape_of(&settings.row)))
        return ro_invalid("initial must be a scalar or a row, but its shape is %s",
                          ro_shape_text(initial->shape));
    if (scale->shape.rank != 0 || scale->dtype != initial->dtype)
        return ro_invalid("scale must be a scalar of the dtype of initial");

    memcpy(&settings.scale, scale->data, ro_tensor_bytes(scale));
    return ro_output_handle(run, &ro_keyed_kind, initial->dtype, ro_keyed_new(&settings, initial),
                            is_alike);
}

/* ---- What the others share ------------------------------------------------------------------ */

/* The `details` of an op, which runs this between the beginning and the end of an access. */
typedef struct keyed_op {
    ro_status (*run)(ro_run *run, ro_access *access);
} keyed_op;

static ro_status check_dtype(const ro_run *run, const char *attr, ro_dtype held, const char *what) {
    if (ro_has_attr(run, attr) && ro_attr_dtype(run, attr) != held)
        return ro_invalid("the variable's %s are %s, not %s", what, ro_dtype_name(held),
                          ro_dtype_name(ro_attr_dtype(run, attr)));
    return RO_OK;
}

static ro_status run_checked(ro_run *run, ro_access *access) {
    const ro_keyed_settings *settings = ro_keyed_settings_of(ro_read(access, 0));

    RO_TRY(check_dtype(run, "key_dtype", settings->key_dtype, "keys"));
    RO_TRY(check_dtype(run, "dtype", settings->dtype, "rows"));
    return ((const keyed_op *)run->op->spec.details)->run(run, access);
}

static ro_status run_on_variable(ro_run *run) {
    int32_t mode = run->op->spec.flags & RO_OP_WRITES ? RO_WRITES | RO_EDITS_SPANS : RO_READS;
    ro_access access;

    RO_TRY(
        ro_begin(&access, run->in, 1, &ro_keyed_kind, mode, &(ro_wait){.context = run->context}));
    return ro_end(&access, run_checked(run, &access));
}

/* The shape of the rows of the second input's keys. `access` is NULL while a graph is built. */
static ro_status shape_of_rows(const ro_run *run, const ro_access *access, ro_dims *shape) {
    ro_shape all = access ? RO_ANY_SHAPE : ro_element_shape(run, 0);
    ro_shape row = access         ? ro_shape_of(&ro_keyed_settings_of(ro_read(access, 0))->row)
                   : all.rank > 0 ? ro_subshape(all, 1, all.rank)
                                  : RO_ANY_SHAPE;

    ro_dims_set(shape, run->in[1]->shape);
    return ro_dims_extend(shape, row);
}

/* The slots that the attr names, whose fills are the third input. `given` counts the rows too. */
static ro_status read_slots(const ro_run *run, int32_t given, ro_slot *slots) {
    const ro_list *names = ro_has_attr(run, "slots") ? ro_attr_named(run, "slots").list : NULL;
    if (!names)
        return RO_OK;

    if (given != names->count + 1 || names->count > RO_MOST_SLOTS)
        return ro_invalid("there can be %d slots, and N must be one more than their number, but "
                          "there are %d and it is %d",
                          RO_MOST_SLOTS, names->count, given);
    RO_TRY(ro_expect_shape(run, 2, RO_VECTOR(names->count)));

    for (int32_t i = 0; slots && i < names->count; i++)
        slots[i] = ro_slot_named(ro_string_bytes(names->items[i].string), run->in[2], i);
    return RO_OK;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status gather(ro_run *run, ro_access *access) {
    ro_slot slots[RO_MOST_SLOTS];
    ro_dims shape;

    RO_TRY(read_slots(run, run->num_outputs, access ? slots : NULL));
    RO_TRY(shape_of_rows(run, access, &shape));
    for (int32_t i = 0; i < run->num_outputs; i++) {
        RO_TRY(ro_output(run, i, ro_shape_of(&shape)));
        if (access)
            ro_keyed_gather(ro_read(access, 0), run->in[1], i > 0 ? &slots[i - 1] : NULL,
                            run->out[i], run->threads);
    }
    return RO_OK;
}

static ro_status gather_rule(ro_run *run) {
    RO_TRY(ro_expect_element_dtype(run, ro_attr_dtype(run, "dtype")));
    return gather(run, NULL);
}

static void gather_gradient(ro_backward *g) {
    ro_give_rows(g, g->x[1], g->x[1]->shape.rank == 1);
}

static ro_status contains_rule(ro_run *run) {
    return ro_output(run, 0, run->in[1]->shape);
}

static ro_status contains(ro_run *run, ro_access *access) {
    RO_TRY(contains_rule(run));

    ro_keyed_contains(ro_read(access, 0), run->in[1], run->out[0]);
    return RO_OK;
}

static ro_status size(ro_run *run, ro_access *access) {
    RO_TRY(ro_scalar_rule(run));

    *(int64_t *)run->out[0]->data = ro_keyed_size(ro_read(access, 0));
    return RO_OK;
}

static ro_status items_rule(ro_run *run) {
    RO_TRY(ro_output(run, 0, RO_VECTOR(RO_UNKNOWN)));
    return ro_output(run, 1, ro_element_shape(run, 0));
}

static ro_status items(ro_run *run, ro_access *access) {
    return ro_keyed_items(ro_read(access, 0), run->out);
}

/* ---- Changing ------------------------------------------------------------------------------- */

static ro_status scatter(ro_run *run, ro_access *access) {
    const int32_t first = ro_has_attr(run, "slots") ? 3 : 2, count = run->num_inputs - first;
    ro_slot slots[RO_MOST_SLOTS];
    ro_dims shape;

    RO_TRY(read_slots(run, count, access ? slots : NULL));
    RO_TRY(shape_of_rows(run, access, &shape));
    for (int32_t i = first; i < run->num_inputs; i++) {
        if (run->in[i]->shape.rank != 0)
            RO_TRY(ro_expect_shape(run, i, ro_shape_of(&shape)));
    }

    ro_keyed_change change = {run->in[1], run->op->spec.variant, run->in + first, slots, count - 1};
    return access ? ro_keyed_update(access, &change, run->threads) : RO_OK;
}

static ro_status scatter_rule(ro_run *run) {
    RO_TRY(ro_expect_element_dtype(run, ro_attr_dtype(run, "dtype")));
    return scatter(run, NULL);
}

static ro_status remove_keys(ro_run *run, ro_access *access) {
    return ro_keyed_remove(access, run->in[1]);
}

static ro_status expire(ro_run *run, ro_access *access) {
    int64_t age;

    RO_TRY(ro_input_int(run, 1, &age));
    if (age < 0)
        return ro_invalid("age must be 0 or more, but it is %" PRId64, age);

    RO_TRY(ro_scalar_rule(run));
    return ro_keyed_expire(access, age, run->out[0]->data);
}

/* ---- As checkpoints hold it ----------------------------------------------------------------- */

static ro_status expect_all_saved(int32_t count) {
    if (count != ro_keyed_kind.num_saved)
        return ro_invalid("a keyed variable is saved as %d tensors, not %d",
                          ro_keyed_kind.num_saved, count);
    return RO_OK;
}

static ro_status export_all(ro_run *run, ro_access *access) {
    RO_TRY(expect_all_saved(run->num_outputs));
    RO_TRY(ro_keyed_kind.save(ro_read(access, 0), run->out));

    for (int32_t i = 0; i < run->num_outputs; i++) {
        if (run->out[i]->dtype != ro_output_dtype(run, i))
            return ro_invalid("dtypes[%d] must be %s", i, ro_dtype_name(run->out[i]->dtype));
    }
    return RO_OK;
}

/* The old value holds no resource, so it can be dropped under the lock. */
static ro_status import_all(ro_run *run, ro_access *access) {
    RO_TRY(expect_all_saved(run->num_inputs - 1));

    ro_tensor *value = ro_keyed_kind.restore(ro_read(access, 0), run->in + 1);
    ro_status status = value ? ro_assign(access, 0, &value, run->threads) : ro_failure();
    ro_unref(value);
    return status;
}

/* ---- For optimizers, whose steps take variables --------------------------------------------- */

static ro_status scratch_rule(ro_run *run) {
    RO_TRY(ro_output(run, 0, RO_SCALAR));
    return ro_output_element(run, 0, run->in[0]->dtype, run->in[0]->shape);
}

static ro_status scratch_variable(ro_run *run) {
    ro_tensor *given = run->in[0];
    ro_tensor *value =
        ro_tensor_is_lent(given) ? ro_tensor_clone(given, run->threads) : ro_ref(given);
    ro_tensor *handle =
        value ? ro_resource_handle(NULL, &ro_variable_kind, value->dtype, "", "", value) : NULL;

    ro_unref(value);
    return ro_output_take(run, 0, handle);
}

/* ---- Specs ---------------------------------------------------------------------------------- */

#define KEYS "key_dtype: {int64, string}"
#define ROWS KEYS "; dtype: numbertype"
#define SLOTS ROWS "; slots: list(string) >= 0; N: int >= 1"

#define KEYED_OP(function, effect)                                                                 \
    .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES | RO_OP_STRINGS | (effect),                           \
    .kernel = run_on_variable, .details = &(const keyed_op) {                                      \
        function                                                                                   \
    }

#define SCATTER(op_name, text, update)                                                             \
    {                                                                                              \
        .name = (op_name), .summary = (text),                                                      \
        .inputs = "resource: resource; keys: key_dtype; updates: dtype", .attrs = ROWS,            \
        .shape = scatter_rule, .variant = (update), KEYED_OP(scatter, RO_OP_WRITES),               \
    }

const ro_op_spec ro_keyed_variable_ops[] = {
    {
        .name = "KeyedHandleOp",
        .summary =
            "Gives the handle of a keyed variable. A row starts as initial + scale * random.",
        .outputs = "resource: resource",
        .attrs = KEYS "; row_shape: shape; initial: tensor; scale: tensor; "
                      "max_rows: int >= 0 = 0; min_count: int >= 1 = 1; "
                      "distribution: {'none', 'uniform', 'normal', 'truncated_normal'} = 'none'; "
                      "seed: int = 0; container: string = ''; shared_name: string = ''",
        .flags = RO_OP_OWN | RO_OP_FINDS_RESOURCE | RO_OP_KERNEL_SHAPES,
        .shape = handle_rule,
        .kernel = create,
        .gradient = ro_no_gradient,
    },
    {
        .name = "KeyedGather",
        .summary = "Gives the row of each key, or its initial row if it has none.",
        .inputs = "resource: resource; keys: key_dtype",
        .outputs = "rows: dtype",
        .attrs = ROWS,
        .shape = gather_rule,
        .gradient = gather_gradient,
        KEYED_OP(gather, 0),
    },
    {
        .name = "KeyedGatherSlots",
        .summary = "Gives the rows of keys, and then those of each slot.",
        .inputs = "resource: resource; keys: key_dtype; fills: dtype",
        .outputs = "values: N * dtype",
        .attrs = SLOTS,
        .shape = gather_rule,
        KEYED_OP(gather, 0),
    },
    {
        .name = "KeyedContains",
        .summary = "Tells whether each key has a row.",
        .inputs = "resource: resource; keys: key_dtype",
        .outputs = "found: bool",
        .attrs = KEYS,
        .shape = contains_rule,
        KEYED_OP(contains, 0),
    },
    {
        .name = "KeyedSize",
        .summary = "Counts the rows of a keyed variable.",
        .inputs = "resource: resource",
        .outputs = "size: int64",
        .shape = ro_scalar_rule,
        KEYED_OP(size, 0),
    },
    {
        .name = "KeyedItems",
        .summary = "Gives all the keys that have rows, and those rows.",
        .inputs = "resource: resource",
        .outputs = "keys: key_dtype; rows: dtype",
        .attrs = ROWS,
        .shape = items_rule,
        .gradient = ro_no_gradient,
        KEYED_OP(items, 0),
    },
    SCATTER("KeyedScatterUpdate", "Sets the rows of keys. The last repeat wins.", RO_UPDATE_ASSIGN),
    SCATTER("KeyedScatterAdd", "Adds to the rows of keys. Repeats accumulate.", RO_UPDATE_ADD),
    SCATTER("KeyedScatterSub", "Subtracts from the rows of keys.", RO_UPDATE_SUB),
    {
        .name = "KeyedScatterSlots",
        .summary = "Sets the rows of keys, and then those of each slot, as one update.",
        .inputs = "resource: resource; keys: key_dtype; fills: dtype; values: N * dtype",
        .attrs = SLOTS,
        .shape = scatter_rule,
        .variant = RO_UPDATE_ASSIGN,
        KEYED_OP(scatter, RO_OP_WRITES),
    },
    {
        .name = "KeyedRemove",
        .summary = "Drops the rows of those of the keys that have one.",
        .inputs = "resource: resource; keys: key_dtype",
        .attrs = KEYS,
        KEYED_OP(remove_keys, RO_OP_WRITES),
    },
    {
        .name = "KeyedExpire",
        .summary = "Drops the rows that the last age updates did not touch, and counts them.",
        .inputs = "resource: resource; age: int64",
        .outputs = "dropped: int64",
        .shape = ro_scalar_rule,
        KEYED_OP(expire, RO_OP_WRITES),
    },
    {
        .name = "KeyedExport",
        .summary = "Gives the tensors that a checkpoint holds for a keyed variable.",
        .inputs = "resource: resource",
        .outputs = "tensors: dtypes",
        .attrs = "dtypes: list(type) >= 1",
        .gradient = ro_no_gradient,
        KEYED_OP(export_all, 0),
    },
    {
        .name = "KeyedImport",
        .summary = "Replaces all that a keyed variable holds with what KeyedExport gave.",
        .inputs = "resource: resource; tensors: dtypes",
        .attrs = "dtypes: list(type) >= 1",
        KEYED_OP(import_all, RO_OP_WRITES),
    },
    {
        .name = "ScratchVariable",
        .summary = "Gives the handle of a new variable with this value, each time that it runs.",
        .inputs = "value: dtype",
        .outputs = "resource: resource",
        .attrs = "dtype: numbertype",
        .flags = RO_OP_OWN | RO_OP_KERNEL_SHAPES,
        .shape = scratch_rule,
        .kernel = scratch_variable,
    },
    {0},
};
