/* The process's ops, by name and by number. The built-in ones are parsed on first use. */
#include <string.h>

#include "core/lock.h"
#include "core/memory.h"
#include "core/table.h"
#include "ops/op.h"
#include "state/context.h"

static struct {
    ro_mutex mutex;
    ro_table by_name;
    ro_op **ops;
    int32_t count, capacity;
} registry;

static ro_op *find(const char *name) {
    return ro_table_get(&registry.by_name, name, strlen(name));
}

static ro_status add(ro_op *op) {
    if (find(op->spec.name))
        return ro_fail(RO_ALREADY_EXISTS, "an op named %s is already registered", op->spec.name);

    RO_TRY(ro_reserve(&registry.ops, &registry.capacity, registry.count + 1, sizeof(ro_op *)));
    RO_TRY(ro_table_put(&registry.by_name, op->spec.name, strlen(op->spec.name), op));
    registry.ops[registry.count++] = ro_ref(op);
    return RO_OK;
}

static void truncate_to(int32_t count) {
    while (registry.count > count) {
        ro_op *op = registry.ops[--registry.count];
        ro_table_remove(&registry.by_name, op->spec.name, strlen(op->spec.name));
        ro_unref(op);
    }
}

static ro_status add_builtins(void) {
    for (const ro_op_spec *const *family = ro_builtin_families; *family; family++) {
        for (const ro_op_spec *spec = *family; spec->name; spec++) {
            ro_op *op = ro_op_parse(spec);
            ro_status status = op ? add(op) : ro_failure();

            ro_unref(op);
            RO_TRY(status);
        }
    }
    return RO_OK;
}

/* Locks the registry, which then has the built-in ops. */
static ro_status open_registry(void) {
    ro_lock(&registry.mutex);

    ro_status status = registry.count > 0 ? RO_OK : add_builtins();
    if (status != RO_OK) {
        truncate_to(0);
        ro_unlock(&registry.mutex);
    }
    return status;
}

ro_status ro_register_ops(ro_op *const *ops, int32_t count) {
    RO_TRY(open_registry());

    int32_t before = registry.count;
    ro_status status = RO_OK;
    for (int32_t i = 0; i < count && status == RO_OK; i++)
        status = add(ops[i]);

    if (status != RO_OK)
        truncate_to(before);
    ro_unlock(&registry.mutex);
    return status;
}

int32_t ro_op_count(void) {
    if (open_registry())
        return -1;

    int32_t count = registry.count;
    ro_unlock(&registry.mutex);
    return count;
}

const ro_op *ro_op_at(int32_t index) {
    if (open_registry())
        return NULL;

    const ro_op *op = index >= 0 && index < registry.count ? registry.ops[index] : NULL;
    ro_unlock(&registry.mutex);

    if (!op)
        ro_error_format(RO_OUT_OF_RANGE, "there is no op number %d", index);
    return op;
}

const ro_op *ro_op_find(const char *name) {
    if (!name) {
        ro_error_format(RO_INVALID_ARGUMENT, "the name of an op must not be NULL");
        return NULL;
    }
    if (open_registry())
        return NULL;

    const ro_op *op = find(name);
    ro_unlock(&registry.mutex);

    if (!op)
        ro_error_format(RO_NOT_FOUND, "no op is named '%s'", name);
    return op;
}

RO_ON_LOAD static void make_registry(void) {
    ro_mutex_init(&registry.mutex, RO_RANK_REGISTRY);
}

/* This runs on unloading, but also at exit, when other threads may still be running ops. */
RO_ON_UNLOAD static void free_registry(void) {
    if (ro_contexts_alive())
        return;

    ro_lock(&registry.mutex);
    truncate_to(0);
    ro_table_clear(&registry.by_name);
    ro_free(registry.ops);
    registry.ops = NULL;
    registry.capacity = 0;
    ro_unlock(&registry.mutex);
}
