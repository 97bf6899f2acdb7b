/* From a plugin's file to ops in the registry, which is the only record of what is loaded. */

#include "core/memory.h"
#include "os/files.h"
#include "os/process.h"
#include "plugins/generated.h"
#include "plugins/host.h"

struct ro_plugin {
    void *library;
    const char *path;
    ro_op **ops;
    int32_t count, capacity;
    ro_status status; /* The first failure. */
};

/* ---- Declaring ops -------------------------------------------------------------------------- */

static bool is_op_name(const char *name) {
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    return *name >= 'A' && *name <= 'Z' && name[strspn(name, allowed)] == '\0';
}

static ro_status check_name(const char *name) {
    if (!name)
        return ro_invalid("an op and its name must not be NULL");
    if (!is_op_name(name))
        return ro_invalid("an op's name must be in CamelCase, but it is '%s'", name);
    return RO_OK;
}

static ro_status check_declaration(const ro_plugin_op *declared) {
    if (!declared)
        return check_name(NULL);

    RO_TRY(check_name(declared->name));
    if (!declared->kernel)
        return ro_invalid("%s has no kernel", declared->name);
    if (declared->flags &
        ~(uint32_t)(RO_PLUGIN_STATEFUL | RO_PLUGIN_READS_ONLY | RO_PLUGIN_GENERATED))
        return ro_invalid("%s has unknown flags: %#x", declared->name, declared->flags);
    return RO_OK;
}

/* The table gives no way to read or make the counted objects that other dtypes hold. */
static ro_status check_args(const ro_op *op, const ro_arg_def *args, int32_t count,
                            uint32_t also_allowed) {
    for (const ro_arg_def *arg = args; arg < args + count; arg++) {
        uint32_t refused = arg->type_attr == RO_NO_ATTR ? (1U << arg->dtype) & ~also_allowed
                                                        : op->attrs[arg->type_attr].usable;
        if (refused & ~(uint32_t)RO_PLAIN)
            return ro_fail(RO_UNIMPLEMENTED,
                           "the signature of %s: in \"%s\": a plugin's op takes and gives numbers "
                           "and bools, and takes variables as inputs of type resource",
                           op->spec.name, arg->text);
    }
    return RO_OK;
}

static bool takes_resource(const ro_op *op) {
    for (int32_t i = 0; i < op->num_inputs; i++) {
        if (op->inputs[i].dtype == RO_RESOURCE)
            return true;
    }
    return false;
}

static const char *append_text(char **end, const char *text) {
    size_t bytes = strlen(text) + 1;
    const char *start = memcpy(*end, text, bytes);

    *end += bytes;
    return start;
}

/* Leaves the op with no pointer to the plugin's strings, which may be on its stack. */
static ro_status attach_details(ro_op *op, const ro_plugin *plugin, const ro_plugin_op *declared) {
    const char *summary = declared->summary ? declared->summary : "";
    size_t text_bytes = strlen(plugin->path) + strlen(declared->name) + strlen(summary) + 3;

    ro_plugin_details *details = ro_alloc(sizeof *details + text_bytes);
    if (!details)
        return ro_failure();

    char *end = details->text;
    details->library = plugin->library;
    details->path = append_text(&end, plugin->path);
    details->shape = declared->shape;
    details->kernel = declared->kernel;
    details->gradient = declared->gradient;

    op->spec.name = append_text(&end, declared->name);
    op->spec.summary = append_text(&end, summary);
    op->spec.inputs = op->spec.outputs = op->spec.attrs = NULL;
    op->spec.details = op->storage = details;
    return RO_OK;
}

static ro_status add_op(ro_plugin *plugin, const ro_plugin_op *declared) {
    RO_TRY(check_declaration(declared));
    RO_TRY(ro_reserve(&plugin->ops, &plugin->capacity, plugin->count + 1, sizeof(ro_op *)));

    bool is_generated = declared->flags & RO_PLUGIN_GENERATED;
    ro_op *op = ro_op_parse(&(ro_op_spec){
        .name = declared->name,
        .inputs = declared->inputs,
        .outputs = declared->outputs,
        .attrs = declared->attrs,
        .flags =
            RO_OP_PLUGIN | RO_OP_OWN | RO_OP_KERNEL_SHAPES | (is_generated ? RO_OP_OBJECTS : 0),
        .shape = ro_plugin_shape_rule,
        .kernel = is_generated ? ro_generated_kernel : ro_plugin_kernel,
        .gradient = declared->gradient ? ro_plugin_gradient : NULL,
    });
    if (!op)
        return ro_failure();

    plugin->ops[plugin->count++] = op;
    if (declared->flags & RO_PLUGIN_STATEFUL)
        op->spec.flags |= RO_OP_STATEFUL;
    if (takes_resource(op) && !(declared->flags & RO_PLUGIN_READS_ONLY))
        op->spec.flags |= RO_OP_WRITES;

    if (!is_generated) {
        RO_TRY(check_args(op, op->inputs, op->num_inputs, 1U << RO_RESOURCE));
        RO_TRY(check_args(op, op->outputs, op->num_outputs, 0));
    }
    return attach_details(op, plugin, declared);
}

ro_status ro_plugin_add_op(ro_plugin *plugin, const ro_plugin_op *declared) {
    if (plugin->status == RO_OK)
        plugin->status = add_op(plugin, declared);
    return plugin->status;
}

static ro_status no_kernel(ro_run *run) {
    (void)run;
    return ro_fail(RO_NOT_FOUND, "the op was declared without a kernel");
}

ro_status ro_op_declare(const char *name, const char *inputs, const char *outputs,
                        const char *attrs) {
    RO_TRY(check_name(name));

    ro_op *op = ro_op_parse(&(ro_op_spec){
        .name = name,
        .summary = "Has a signature, but no kernel.",
        .inputs = inputs,
        .outputs = outputs,
        .attrs = attrs,
        .flags = RO_OP_OBJECTS | RO_OP_KERNEL_SHAPES,
        .kernel = no_kernel,
    });
    if (!op)
        return ro_failure();

    op->spec.inputs = op->spec.outputs = op->spec.attrs = NULL;
    op->spec.name = op->storage = ro_copy_text(name, strlen(name));
    ro_status status = op->storage ? ro_register_ops(&op, 1) : ro_failure();
    ro_unref(op);
    return status;
}

/* ---- Loading -------------------------------------------------------------------------------- */

static const ro_plugin_details *details_of(const ro_op *op) {
    return op->spec.flags & RO_OP_PLUGIN ? op->spec.details : NULL;
}

const char *ro_op_library(const ro_op *op) {
    if (ro_expect(op, &ro_op_class, "op"))
        return NULL;
    return details_of(op) ? details_of(op)->path : "";
}

/* Counts the registered ops of a library, and stores as many as there is room for. */
static int32_t find_ops(const void *library, const ro_op **ops, int32_t capacity) {
    int32_t count = 0, total = ro_op_count();

    for (int32_t i = 0; i < total; i++) {
        const ro_op *op = ro_op_at(i);
        if (!op || !details_of(op) || details_of(op)->library != library)
            continue;

        if (count < capacity)
            ops[count] = op;
        count++;
    }
    return count;
}

static ro_status collect_ops(ro_plugin *plugin) {
    const int32_t *version = ro_shared_library_symbol(plugin->library, "rawops_plugin_version");
    ro_status (*init)(const ro_plugin_api *, ro_plugin *) =
        ro_shared_library_symbol(plugin->library, "rawops_plugin_init");

    if (!version || !init)
        return ro_invalid("it is not a rawops plugin: it has no RO_PLUGIN entry point");
    if (*version < 1 || *version > RO_PLUGIN_ABI_VERSION)
        return ro_fail(RO_FAILED_PRECONDITION,
                       "it needs plugin ABI version %d, but rawops %s has version %d: upgrade "
                       "rawops, or build the plugin again",
                       *version, ro_version(), RO_PLUGIN_ABI_VERSION);

    ro_status status = init(&ro_plugin_table, plugin);
    RO_TRY(plugin->status);
    if (status != RO_OK)
        return ro_fail(ro_plugin_failure_code(status), "its entry point returned %d", status);
    return plugin->count > 0 ? RO_OK : ro_invalid("it adds no op");
}

static ro_status register_library(void *library, const char *path) {
    ro_plugin plugin = {.library = library, .path = path};

    ro_status status = collect_ops(&plugin);
    if (status == RO_OK)
        status = ro_register_ops(plugin.ops, plugin.count);

    for (int32_t i = 0; i < plugin.count; i++)
        ro_unref(plugin.ops[i]);
    ro_free(plugin.ops);
    return status;
}

/* A library that has registered its ops stays open for good. */
static ro_status open_library(const char *path, void **library) {
    char resolved[RO_PATH_BYTES];
    const char *message;
    if (!RO_HAS_PLUGINS)
        return ro_fail(RO_UNIMPLEMENTED, "this system has no plugins");

    /* Given a bare name, the system would search its own folders instead. */
    ro_os_error error = ro_path_resolve(path, resolved);
    if (error)
        return ro_fail(ro_os_error_code(error), "%s", ro_os_error_text(error));

    *library = ro_shared_library_open(resolved, &message);
    if (!*library)
        return ro_invalid("it is not a library that this system can load: %s", message);

    bool is_new = find_ops(*library, NULL, 0) == 0;
    ro_status status = is_new ? register_library(*library, resolved) : RO_OK;

    /* Another thread may have loaded the same library meanwhile. */
    if (status == RO_OK || (status == RO_ALREADY_EXISTS && find_ops(*library, NULL, 0) > 0))
        return RO_OK;

    ro_shared_library_close(*library);
    return status;
}

int32_t ro_load_op_library(const char *path, const ro_op **ops, int32_t capacity) {
    void *library = NULL;

    if (!path || (!ops && capacity > 0)) {
        ro_error_format(RO_INVALID_ARGUMENT, "%s must not be NULL", path ? "ops" : "path");
        return -1;
    }
    if (open_library(path, &library)) {
        ro_error_prepend("cannot load '%s': ", path);
        return -1;
    }
    return find_ops(library, ops, capacity);
}
