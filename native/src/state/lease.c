#include "state/lease.h"

#include "state/private.h"
#include "state/variable.h"

static void forget_views(ro_lease *lease) {
    while (lease->num_views > 0)
        *lease->views[--lease->num_views] = NULL;
}

static bool is_locked(const ro_lease *lease, const ro_resource *variable) {
    for (int32_t i = 0; i < lease->num_locked; i++) {
        if (lease->locked[i] == variable)
            return true;
    }
    return false;
}

static void lock_if_plain(ro_lease *lease, ro_resource *variable) {
    ro_count_waiters(&variable->mutex);
    if (ro_lock_if_plain(variable))
        lease->locked[lease->num_locked++] = variable;
}

/* Those that come after it in the order of locking are unlocked meanwhile. */
static void lock_in_order(ro_lease *lease, ro_resource *variable) {
    ro_resource *later[RO_MOST_LEASED];
    int32_t count = 0;

    while (lease->num_locked > 0 &&
           lease->locked[lease->num_locked - 1]->mutex.serial > variable->mutex.serial) {
        later[count] = lease->locked[--lease->num_locked];
        ro_unlock(&later[count++]->mutex);
        forget_views(lease);
    }

    lock_if_plain(lease, variable);
    while (count > 0)
        lock_if_plain(lease, later[--count]);
}

bool ro_lease_view(ro_lease *lease, void **view, const ro_tensor *handle, ro_dtype dtype,
                   ro_shape shape, bool writes) {
    ro_access access;
    ro_access_init(&access, 1, RO_WRITES);

    if (ro_max(lease->num_locked, lease->num_views) == RO_MOST_LEASED ||
        ro_resource_in(handle, &ro_variable_kind, &access.few[0]))
        return false;

    ro_resource *variable = access.few[0];
    if (!is_locked(lease, variable))
        lock_in_order(lease, variable);
    if (!is_locked(lease, variable) || variable->attachment || variable->dtype != dtype ||
        !ro_shape_equal(variable->value->shape, shape) ||
        (writes && !ro_tensor_is_writable(variable->value)))
        return false;

    *view = (writes ? ro_edit(&access, 0, NULL, 1) : variable->value)->data;
    lease->views[lease->num_views++] = view;
    return true;
}

void ro_lease_end(ro_lease *lease) {
    forget_views(lease);
    while (lease->num_locked > 0)
        ro_unlock(&lease->locked[--lease->num_locked]->mutex);
}

void ro_lease_yield(ro_lease *lease) {
    int32_t count = lease->num_locked;

    ro_lease_end(lease);
    for (int32_t i = 0; i < count; i++)
        ro_let_waiters_in(&lease->locked[i]->mutex);
}
