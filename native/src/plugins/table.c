/* Running a plugin's op, and the table of checked functions that it works with. */
#include <stdarg.h>
#include <stdio.h>

#include "core/memory.h"
#include "core/pool.h"
#include "plugins/run.h"
#include "state/variable.h"

/* What a kernel has asked to do to a variable. */
typedef struct ro_plugin_edit {
    enum { UNEDITED, IN_PLACE, AS_COPY } how;
} edit;

ro_status ro_plugin_fail(ro_plugin_run *run, ro_status code, const char *format, ...) {
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format ? format : "it failed", arguments);
    va_end(arguments);
    return ATTEMPT(run, ro_error_set(ro_plugin_failure_code(code), message));
}

static ro_plugin_tensor describe(const ro_tensor *tensor, bool with_data) {
    return (ro_plugin_tensor){
        .dtype = tensor->dtype,
        .rank = tensor->shape.rank,
        .dims = tensor->shape.dims,
        .size = tensor->size,
        .data = with_data && ro_dtype_in(tensor->dtype, RO_PLAIN) ? tensor->data : NULL,
    };
}

/* ---- Inputs and outputs --------------------------------------------------------------------- */

static int32_t num_inputs(const ro_plugin_run *run) {
    return run->host->num_inputs;
}

static int32_t num_outputs(const ro_plugin_run *run) {
    return run->host->num_outputs;
}

static ro_status input(ro_plugin_run *run, int32_t index, ro_plugin_tensor *tensor) {
    if (!tensor)
        return require_place(run, false);

    *tensor = (ro_plugin_tensor){0};
    RO_TRY(require_index(run, "input", index, num_inputs(run)));
    *tensor = describe(run->host->in[index], run->in_kernel);
    return RO_OK;
}

static ro_status make_output(ro_plugin_run *run, int32_t index, ro_shape shape) {
    ro_run *host = run->host;

    RO_TRY(ro_shape_check(shape));
    if (ro_is_building(host))
        return ro_output(host, index, shape);
    if (!ro_shape_known(shape))
        return require(run, !run->in_kernel, "a kernel must give an output its whole shape");

    /* The kernel may already point into the output, so it is never replaced. */
    if (host->out[index]) {
        if (ro_shape_equal(host->out[index]->shape, shape))
            return RO_OK;
        return ro_fail(RO_INTERNAL, "output %d was declared as %s, and then as %s", index,
                       ro_shape_text(host->out[index]->shape), ro_shape_text(shape));
    }

    RO_TRY(ro_output(host, index, shape));
    memset(host->out[index]->data, 0, ro_tensor_bytes(host->out[index]));
    return RO_OK;
}

static ro_status declare_output(ro_plugin_run *run, int32_t index, const int64_t *dims,
                                int32_t rank) {
    RO_TRY(require_index(run, "output", index, num_outputs(run)));
    RO_TRY(require(run, !run->backward, "a gradient rule cannot declare an output"));
    RO_TRY(require(run, dims || rank <= 0, "an output's dims must not be NULL"));
    return ATTEMPT(run, make_output(run, index, (ro_shape){rank, dims}));
}

static void *output_data(ro_plugin_run *run, int32_t index) {
    if (require(run, run->in_kernel, "only a kernel can fill an output") ||
        require_index(run, "output", index, num_outputs(run)) ||
        require(run, run->host->out[index], "an output must be declared before it is filled"))
        return NULL;
    return run->host->out[index]->data;
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

static ro_status find_attr(ro_plugin_run *run, const char *name, int32_t *index) {
    *index = name ? ro_op_attr_index(run->host->op, name, strlen(name)) : RO_NO_ATTR;
    if (*index != RO_NO_ATTR)
        return run->status;
    return REFUSE(run, RO_NOT_FOUND, "it has no attr named '%s'", name ? name : "(NULL)");
}

static int32_t attr_length(ro_plugin_run *run, const char *name) {
    int32_t index;
    if (find_attr(run, name, &index))
        return -1;
    return run->host->op->attrs[index].is_list ? run->host->attrs[index].list->count : 1;
}

static ro_status attr_item(ro_plugin_run *run, const char *name, int32_t kind, int32_t item,
                           bool has_place, ro_attr *value) {
    int32_t index;
    RO_TRY(require_place(run, has_place));
    RO_TRY(find_attr(run, name, &index));
    RO_TRY(require_index(run, "attr item", item, attr_length(run, name)));

    const ro_attr_def *def = &run->host->op->attrs[index];
    if (!ro_kind_serves(kind, def->kind))
        return REFUSE(run, RO_INTERNAL, "the attr \"%s\" was read as %s", def->text,
                      ro_kind_name(kind));

    *value = def->is_list ? run->host->attrs[index].list->items[item] : run->host->attrs[index];
    return RO_OK;
}

static ro_status attr_int(ro_plugin_run *run, const char *name, int32_t item, int64_t *value) {
    ro_attr found;
    RO_TRY(attr_item(run, name, RO_ATTR_INT, item, value, &found));

    *value = found.i;
    return RO_OK;
}

static ro_status attr_float(ro_plugin_run *run, const char *name, int32_t item, double *value) {
    ro_attr found;
    RO_TRY(attr_item(run, name, RO_ATTR_FLOAT, item, value, &found));

    *value = found.f;
    return RO_OK;
}

static ro_status attr_string(ro_plugin_run *run, const char *name, int32_t item, const char **text,
                             int64_t *bytes) {
    ro_attr found;
    RO_TRY(attr_item(run, name, RO_ATTR_STRING, item, text && bytes, &found));

    *text = found.string->text;
    *bytes = found.string->bytes;
    return RO_OK;
}

static ro_status attr_shape(ro_plugin_run *run, const char *name, int32_t item,
                            const int64_t **dims, int32_t *rank) {
    ro_attr found;
    RO_TRY(attr_item(run, name, RO_ATTR_SHAPE, item, dims && rank, &found));

    *dims = ro_attr_as_shape(found).dims;
    *rank = ro_attr_as_shape(found).rank;
    return RO_OK;
}

static ro_status attr_tensor(ro_plugin_run *run, const char *name, int32_t item,
                             ro_plugin_tensor *tensor) {
    ro_attr found;
    RO_TRY(attr_item(run, name, RO_ATTR_TENSOR, item, tensor, &found));

    if (!ro_dtype_in(found.tensor->dtype, RO_PLAIN))
        return REFUSE(run, RO_INVALID_ARGUMENT, "%s must hold numbers or bools, but it holds %s",
                      name, ro_dtype_name(found.tensor->dtype));
    *tensor = describe(found.tensor, true);
    return RO_OK;
}

/* ---- Variables ------------------------------------------------------------------------------ */

/* The place of an input among those that are variables. One variable may be in several. */
static int32_t place_of(const ro_run *host, int32_t index) {
    int32_t place = 0;

    for (int32_t i = 0; ro_tensor_unwrap(host->in[i]) != ro_tensor_unwrap(host->in[index]); i++)
        place += host->in[i]->dtype == RO_RESOURCE;
    return place;
}

/* Taking every lock at once is what keeps kernels from deadlock, in whatever order they ask. */
static ro_status lock_all(ro_plugin_run *run) {
    const ro_run *host = run->host;
    int32_t mode = host->op->spec.flags & RO_OP_WRITES ? RO_WRITES | RO_UNDOES : RO_READS;
    int32_t count = 0;

    ro_tensor **handles = ro_calloc(host->num_inputs, sizeof(ro_tensor *));
    edit *edits = ro_calloc(host->num_inputs, sizeof(edit));
    ro_status status = handles && edits ? RO_OK : ro_failure();

    for (int32_t i = 0; status == RO_OK && i < host->num_inputs; i++) {
        if (host->in[i]->dtype == RO_RESOURCE)
            handles[count++] = host->in[i];
    }
    if (status == RO_OK)
        status = ro_variables_begin(run->access, handles, count, RO_NO_DTYPE, mode);

    ro_free(handles);
    if (status == RO_OK)
        run->edits = edits;
    else
        ro_free(edits);
    return status;
}

static ro_status check_variable(ro_plugin_run *run, int32_t index, ro_dtype dtype) {
    RO_TRY(require(run, run->in_kernel, "only a kernel can use a variable"));
    RO_TRY(require_index(run, "input", index, num_inputs(run)));

    ro_dtype held = ro_variable_dtype(run->host->in[index]);
    RO_TRY(ATTEMPT(run, held ? RO_OK : ro_failure()));

    if (!ro_dtype_in(held, RO_PLAIN))
        return REFUSE(run, RO_INVALID_ARGUMENT, "%s must hold numbers or bools, but it holds %s",
                      ro_input_name(run->host, index), ro_dtype_name(held));
    if (dtype != RO_NO_DTYPE && dtype != held)
        return REFUSE(run, RO_INVALID_ARGUMENT, "%s must hold %s, but it holds %s",
                      ro_input_name(run->host, index), ro_dtype_name(dtype), ro_dtype_name(held));
    return RO_OK;
}

static ro_status lock_variable(ro_plugin_run *run, int32_t index, ro_dtype dtype,
                               ro_plugin_tensor *value) {
    RO_TRY(require_place(run, value));
    RO_TRY(check_variable(run, index, dtype));
    if (!run->edits)
        RO_TRY(ATTEMPT(run, lock_all(run)));

    *value = describe(ro_read(run->access, place_of(run->host, index)), true);
    return RO_OK;
}

static ro_status check_edit(ro_plugin_run *run, int32_t index) {
    RO_TRY(check_variable(run, index, RO_NO_DTYPE));
    RO_TRY(require(run, run->edits, "a variable must be locked before it is edited"));
    return require(run, run->host->op->spec.flags & RO_OP_WRITES,
                   "an op with RO_PLUGIN_READS_ONLY cannot edit a variable");
}

static ro_status edit_in_place(ro_plugin_run *run, int32_t place, const ro_part *part) {
    if (run->edits[place].how == UNEDITED)
        run->edits[place].how = IN_PLACE;
    return ro_edit(run->access, place, part, run->host->threads) ? RO_OK : ro_failure();
}

/* The old elements stay where the kernel was shown them. */
static ro_status edit_copy(ro_plugin_run *run, int32_t place) {
    if (run->edits[place].how != UNEDITED)
        return require(run, run->edits[place].how == AS_COPY,
                       "a variable that is edited in place cannot be edited as a copy too");

    ro_tensor *copy = ro_tensor_clone(ro_read(run->access, place), run->host->threads);
    ro_status status = copy ? ro_assign(run->access, place, &copy, 1) : ro_failure();

    run->edits[place].how = AS_COPY;
    ro_unref(copy);
    return status;
}

static ro_status edit_whole(ro_plugin_run *run, int32_t place, int32_t how) {
    if (how == RO_EDIT_COPY)
        return edit_copy(run, place);

    RO_TRY(
        require(run, how == RO_EDIT_IN_PLACE, "an edit must be RO_EDIT_COPY or RO_EDIT_IN_PLACE"));
    RO_TRY(ro_check_outputs(run->host));
    return edit_in_place(run, place, NULL);
}

static void *edit_variable(ro_plugin_run *run, int32_t index, int32_t how) {
    if (check_edit(run, index))
        return NULL;

    int32_t place = place_of(run->host, index);
    return ATTEMPT(run, edit_whole(run, place, how)) ? NULL : ro_read(run->access, place)->data;
}

static ro_status edit_picked(ro_plugin_run *run, int32_t place, const int64_t *rows,
                             int64_t count) {
    ro_shape shape = ro_read(run->access, place)->shape;
    ro_tensor indices = {
        .shape = {1, &count}, .size = count, .data = (void *)rows, .dtype = RO_INT64};
    ro_part part = {0};

    RO_TRY(require(run, count == 0 || (rows && count > 0), "rows must be an array of `count`"));
    if (shape.rank == 0)
        return ro_invalid("the variable must have rank at least 1, but it is a scalar");

    part.width = ro_shape_size(ro_subshape(shape, 1, shape.rank));
    RO_TRY(ro_picks_init(&part.picks, &indices, count, ro_subshape(shape, 0, 1), false));

    ro_status status = edit_in_place(run, place, &part);
    ro_picks_free(&part.picks);
    return status;
}

static void *edit_rows(ro_plugin_run *run, int32_t index, const int64_t *rows, int64_t count) {
    if (check_edit(run, index))
        return NULL;

    int32_t place = place_of(run->host, index);
    return ATTEMPT(run, edit_picked(run, place, rows, count)) ? NULL
                                                              : ro_read(run->access, place)->data;
}

/* ---- Running -------------------------------------------------------------------------------- */

static ro_status parallel_for(ro_plugin_run *run, int64_t count, int64_t grain,
                              ro_plugin_task *task, void *argument) {
    RO_TRY(require(run, !run->backward, "a gradient rule has no elements to work on"));
    RO_TRY(require(run, task && count >= 0, "parallel_for needs a task and a count of at least 0"));

    ro_parallel_for(run->host->threads, count, grain, task, argument);
    return RO_OK;
}

const ro_plugin_api ro_plugin_table = {
    .version = RO_PLUGIN_ABI_VERSION,
    .add_op = ro_plugin_add_op,
    .fail = ro_plugin_fail,
    .num_inputs = num_inputs,
    .num_outputs = num_outputs,
    .input = input,
    .declare_output = declare_output,
    .output_data = output_data,
    .attr_length = attr_length,
    .attr_int = attr_int,
    .attr_float = attr_float,
    .attr_string = attr_string,
    .attr_shape = attr_shape,
    .attr_tensor = attr_tensor,
    .lock_variable = lock_variable,
    .edit_variable = edit_variable,
    .parallel_for = parallel_for,
    .forward_input = ro_plugin_forward_input,
    .forward_output = ro_plugin_forward_output,
    .output_gradient = ro_plugin_output_gradient,
    .wants_gradient = ro_plugin_wants_gradient,
    .constant = ro_plugin_constant,
    .emit = ro_plugin_emit,
    .set_gradient = ro_plugin_set_gradient,
    .edit_rows = edit_rows,
};

ro_status ro_plugin_call(ro_plugin_run *run, ro_plugin_fn *function) {
    ro_status code = function ? function(&ro_plugin_table, run) : RO_OK;
    return code == RO_OK ? run->status
                         : ro_plugin_fail(run, code, "it returned %d with no message", code);
}

ro_status ro_plugin_shape_rule(ro_run *run) {
    const ro_plugin_details *details = run->op->spec.details;
    return ro_plugin_call(&(ro_plugin_run){.host = run}, details->shape);
}

ro_status ro_plugin_kernel(ro_run *run) {
    const ro_plugin_details *details = run->op->spec.details;
    ro_access access;
    ro_plugin_run kernel = {.host = run, .in_kernel = true, .access = &access};

    RO_TRY(ro_plugin_shape_rule(run));
    if (ro_plugin_call(&kernel, details->kernel) == RO_OK)
        kernel.status = ro_check_outputs(run);

    if (kernel.edits)
        ro_end(&access, kernel.status);
    ro_free(kernel.edits);
    return kernel.status;
}
