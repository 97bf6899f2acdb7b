/* The process's ops, by name and by number. Each built-in one is parsed when it is first used. */
#include <string.h>

#include "core/lock.h"
#include "core/memory.h"
#include "core/table.h"
#include "ops/op.h"
#include "state/context.h"

typedef struct entry {
    const ro_op_spec *spec;
    ro_op *op; /* NULL until it is parsed. */
} entry;

static struct {
    ro_mutex mutex;
    ro_table by_name; /* To the place of an entry, plus one. */
    entry *entries;
    int32_t count, capacity;
} registry;

static int32_t place_of(const char *name) {
    return (int32_t)(intptr_t)ro_table_get(&registry.by_name, name, strlen(name)) - 1;
}

static ro_status add(const ro_op_spec *spec, ro_op *op) {
    intptr_t count = registry.count + 1;

    if (place_of(spec->name) >= 0)
        return ro_fail(RO_ALREADY_EXISTS, "an op named %s is already registered", spec->name);

    RO_TRY(ro_reserve(&registry.entries, &registry.capacity, count, sizeof(entry)));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    RO_TRY(ro_table_put(&registry.by_name, spec->name, strlen(spec->name), (void *)count));
    registry.entries[registry.count++] = (entry){spec, ro_ref(op)};
    return RO_OK;
}

static void truncate_to(int32_t count) {
    while (registry.count > count) {
        entry last = registry.entries[--registry.count];

        ro_table_remove(&registry.by_name, last.spec->name, strlen(last.spec->name));
        ro_unref(last.op);
    }
}

static ro_status add_builtins(void) {
    for (const ro_op_spec *const *family = ro_builtin_families; *family; family++) {
        for (const ro_op_spec *spec = *family; spec->name; spec++)
            RO_TRY(add(spec, NULL));
    }
    return RO_OK;
}

static const ro_op *parsed(entry *found) {
    if (!found->op)
        found->op = ro_op_parse(found->spec);
    return found->op;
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
        status = add(&ops[i]->spec, ops[i]);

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

    const ro_op *op = NULL;
    if (index >= 0 && index < registry.count)
        op = parsed(&registry.entries[index]);
    else
        ro_error_format(RO_OUT_OF_RANGE, "there is no op number %d", index);

    ro_unlock(&registry.mutex);
    return op;
}

const ro_op *ro_op_find(const char *name) {
    if (!name) {
        ro_error_format(RO_INVALID_ARGUMENT, "the name of an op must not be NULL");
        return NULL;
    }
    if (open_registry())
        return NULL;

    int32_t place = place_of(name);
    const ro_op *op = place >= 0 ? parsed(&registry.entries[place]) : NULL;
    ro_unlock(&registry.mutex);

    if (place < 0)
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
    ro_free(registry.entries);
    registry.entries = NULL;
    registry.capacity = 0;
    ro_unlock(&registry.mutex);
}
