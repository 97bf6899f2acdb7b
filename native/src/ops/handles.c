#include "ops/handles.h"

#include "core/text.h"
#include "state/variable.h"

/* What TensorFlow's own clients pass for a resource that has no name. */
static const char anonymous_name[] = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

static bool gives_old_form(const ro_run *run) {
    return ro_output_dtype(run, 0) == RO_STRING;
}

ro_status ro_handle_rule(ro_run *run) {
    return ro_output(run, 0, gives_old_form(run) ? RO_VECTOR(2) : RO_SCALAR);
}

static ro_status find_names(const ro_run *run, const char **container, const char **name) {
    *container = *name = "";
    if (!ro_has_attr(run, "shared_name"))
        return RO_OK;

    const ro_string *given[] = {ro_attr_named(run, "container").string,
                                ro_attr_named(run, "shared_name").string};
    if (memchr(given[0]->text, 0, given[0]->bytes) || memchr(given[1]->text, 0, given[1]->bytes))
        return ro_invalid("container and shared_name must not hold a NUL character");

    *container = given[0]->text;
    if (given[1]->bytes > 0)
        *name = strcmp(given[1]->text, anonymous_name) == 0 ? "" : given[1]->text;
    else if (run->node && ro_has_attr(run, "use_node_name_sharing") &&
             ro_attr_bool(run, "use_node_name_sharing"))
        *name = run->node;
    return RO_OK;
}

ro_tensor *ro_named_handle(const ro_run *run, const ro_resource_kind *kind, ro_dtype dtype,
                           ro_tensor *initial) {
    const char *container, *name;

    if (find_names(run, &container, &name))
        return NULL;
    return ro_resource_handle(run->context, kind, dtype, container, name, initial);
}

static ro_status output_names(ro_run *run) {
    const char *container, *name;

    RO_TRY(find_names(run, &container, &name));
    if (!*name)
        return ro_invalid("outside a session's graph, this form of the op needs a shared_name");

    RO_TRY(ro_handle_rule(run));
    RO_TRY(ro_set_text(run->out[0], 0, ro_bytes_of(container)));
    return ro_set_text(run->out[0], 1, ro_bytes_of(name));
}

static ro_status check_match(ro_tensor *handle, const ro_tensor *initial,
                             bool (*matches)(const ro_tensor *, const ro_tensor *)) {
    const ro_resource_kind *kind = ro_kind_in(handle);
    ro_access access;
    RO_TRY(ro_begin(&access, &handle, 1, kind, RO_READS, NULL));

    if (matches(ro_read(&access, 0), initial))
        return ro_end(&access, RO_OK);
    return ro_end(&access, ro_invalid("%s of this shared_name exists, with other dtypes, shapes or "
                                      "settings",
                                      kind->type.name));
}

ro_status ro_output_handle(ro_run *run, const ro_resource_kind *kind, ro_dtype dtype,
                           ro_tensor *initial,
                           bool (*matches)(const ro_tensor *, const ro_tensor *)) {
    ro_tensor *handle = initial ? ro_named_handle(run, kind, dtype, initial) : NULL;
    ro_status status = handle ? check_match(handle, initial, matches) : ro_failure();

    if (status == RO_OK)
        status = gives_old_form(run) ? output_names(run) : ro_output_take(run, 0, ro_ref(handle));
    ro_unref(handle);
    ro_unref(initial);
    return status;
}

ro_status ro_shape_behind(ro_tensor *handle, ro_dims *shape) {
    const ro_resource_kind *kind = ro_kind_in(handle);
    ro_access access;

    if (!kind || !kind->shape)
        return ro_variable_shape(handle, shape);

    RO_TRY(ro_begin(&access, &handle, 1, kind, RO_READS_SHAPES | RO_MAY_BE_EMPTY, NULL));
    shape->rank = RO_UNKNOWN;
    if (ro_read(&access, 0))
        kind->shape(ro_read(&access, 0), shape);
    return ro_end(&access, RO_OK);
}

ro_tensor *ro_transient_handle(const ro_resource_kind *kind, void *object) {
    ro_tensor *value = ro_tensor_wrap(RO_VARIANT, object);
    ro_tensor *handle = value ? ro_resource_handle(NULL, kind, RO_VARIANT, "", "", value) : NULL;

    ro_unref(value);
    return handle;
}

/* No snapshot or undo record ever shares such a value, so it is always writable. */
ro_status ro_begin_transient(ro_access *access, const ro_run *run, const ro_resource_kind *kind,
                             void **object) {
    RO_TRY(ro_begin(access, run->in, 1, kind, RO_WRITES, NULL));

    *object = ro_tensor_unwrap(ro_read(access, 0));
    return RO_OK;
}

ro_status ro_run_on_handle(ro_run *run) {
    const ro_handle_op *op = run->op->spec.details;
    ro_tensor *given = run->in[0];

    if (given->dtype != RO_STRING)
        return op->run(run, given);
    if (given->size != 2)
        return ro_invalid("the handle must hold a container and a name, but its shape is %s",
                          ro_shape_text(given->shape));

    ro_tensor *handle =
        ro_resource_find(run->context, op->kind, (const char *)ro_text_at(given, 0).data,
                         (const char *)ro_text_at(given, 1).data);
    ro_status status = handle ? op->run(run, handle) : ro_failure();
    ro_unref(handle);
    return status;
}
