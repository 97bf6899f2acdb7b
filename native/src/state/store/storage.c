/* The storage whose values lie in a store's working file. */
#include "state/store/storage.h"

#include "core/memory.h"
#include "core/pool.h"
#include "state/store/private.h"

/* Copying a value this small costs a reader less than pinning it. */
enum { COPY_UP_TO_BYTES = 16 << 10 };

/* ---- Windows -------------------------------------------------------------------------------- */

/* What owns the elements of a tensor that lies in the file. */
typedef struct backing {
    ro_object object;
    ro_workspace *workspace;
    int64_t extent;
    ro_pin pin;
} backing;

static void destroy_backing(void *object) {
    backing *self = object;

    if (self->pin.extent)
        ro_unpin(self->workspace, &self->pin);
    ro_unref(self->workspace);
    ro_free(self);
}

static const ro_class backing_class = {.name = "a stored value", .destroy = destroy_backing};

/* If an op has kept the window, it is a snapshot from now on, and belongs to its holders. */
static void pin_if_kept(ro_attachment *self) {
    if (!self->window || (ro_is_unique(self->window) && ro_is_unique(self->window->base)))
        return;

    backing *held = self->window->base;
    ro_pin_extent(held->workspace, &held->pin, held->extent);
    ro_unref(self->window);
    self->window = NULL;
}

static ro_tensor *new_window(ro_workspace *workspace, ro_dtype dtype, ro_shape shape) {
    backing *fresh = ro_object_new(&backing_class, sizeof *fresh);
    ro_tensor model;
    if (!fresh)
        return NULL;

    fresh->workspace = ro_ref(workspace);
    ro_stack_view(&model, dtype, shape, ro_shape_size(shape), NULL);
    model.base = fresh;

    ro_tensor *window = ro_tensor_view(&model, shape);
    ro_unref(fresh);
    return window;
}

/* Makes an extent the resource's value. The window is used again if it has the right shape. */
static ro_status show(ro_resource *resource, int64_t offset) {
    ro_attachment *self = resource->attachment;
    const ro_extent *extent = ro_at(ro_workspace_of(self), offset);

    if (!self->window || !ro_shape_equal(self->window->shape, ro_extent_shape(extent))) {
        ro_tensor *window =
            new_window(ro_workspace_of(self), self->value_dtype, ro_extent_shape(extent));
        if (!window)
            return ro_failure();

        ro_unref(self->window);
        self->window = window;
    }

    ((backing *)self->window->base)->extent = offset;
    self->window->data = ro_extent_data(extent);
    resource->seen = resource->value = self->window;
    return RO_OK;
}

/* ---- Changing ------------------------------------------------------------------------------- */

/* What a transaction does as it commits is still part of it. */
static int32_t depth_for(const ro_attachment *self, int32_t depth) {
    return depth == 0 && self->claimed_in ? 1 : depth;
}

static ro_status edit(ro_resource *resource, const ro_part *part, int32_t depth, int32_t threads) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);

    pin_if_kept(self);
    RO_TRY(show(resource, entry->extent));
    RO_TRY(ro_entry_edit(ro_workspace_of(self), entry, part, depth_for(self, depth), threads));
    return ((backing *)self->window->base)->extent == entry->extent ? RO_OK
                                                                    : show(resource, entry->extent);
}

/* Gives the variable a new extent, which starts with these bytes. */
static ro_status set_extent(ro_resource *resource, ro_shape shape, ro_bytes bytes, int32_t depth,
                            int32_t threads) {
    ro_attachment *self = resource->attachment;
    ro_workspace *workspace = ro_workspace_of(self);

    int64_t extent = ro_extent_new(workspace, self->value_dtype, shape);
    if (!extent)
        return ro_failure();

    ro_parallel_copy(threads, ro_extent_data(ro_at(workspace, extent)), bytes.data, bytes.size);
    pin_if_kept(self);
    if (show(resource, extent) == RO_OK)
        return ro_entry_replace(workspace, ro_entry_of(self), extent, depth_for(self, depth));

    ro_block_free(workspace, extent);
    return ro_failure();
}

static ro_status replace(ro_resource *resource, ro_tensor **value, int32_t depth, int32_t threads) {
    const ro_tensor *given = *value;

    if (!given)
        return ro_fail(RO_FAILED_PRECONDITION,
                       "'%s' is in a store, so it cannot be destroyed: remove it from the store",
                       resource->attachment->name);
    return set_extent(resource, given->shape, (ro_bytes){given->data, ro_tensor_bytes(given)},
                      depth, threads);
}

static ro_status extend(ro_resource *resource, int64_t bytes, int32_t depth) {
    const ro_tensor *old = resource->value;
    return set_extent(resource, RO_VECTOR(bytes), (ro_bytes){old->data, old->size}, depth, 1);
}

/* After a fork, the entries of the transaction are still the parent's. */
static void end(ro_resource *resource, int32_t depth, bool commits, ro_undo **spent) {
    const ro_attachment *self = resource->attachment;
    (void)spent;

    if (self->claimed_in ? self->claimed_in == ro_workspace_of(self)->session
                         : resource->value != NULL)
        ro_entry_end(ro_workspace_of(self), ro_entry_of(self), depth, commits);
}

/* Entering does it, since that has the latch. */
static ro_status recover(ro_resource *resource, ro_undo **spent) {
    (void)resource, (void)spent;
    return RO_OK;
}

/* Entering also works out what another thread's transaction lets this one see. */
const ro_storage ro_store_storage = {
    .edit = edit,
    .extend = extend,
    .replace = replace,
    .end = end,
    .recover = recover,
};

/* ---- Entering and leaving ------------------------------------------------------------------- */

bool ro_attachment_holds(const ro_attachment *self) {
    const ro_catalog_entry *entry = ro_entry_of(self);
    int64_t parts;

    return entry->id == self->id && ro_entry_committed(ro_workspace_of(self), entry, &parts);
}

/* The extent from before another thread's transaction, or 0 if that would take a copy. */
static ro_status find_committed(ro_attachment *self, int32_t mode, bool may_copy, int64_t *extent) {
    ro_catalog_entry *entry = ro_entry_of(self);
    int64_t parts;

    *extent = ro_entry_committed(ro_workspace_of(self), entry, &parts);
    if (!parts || mode & RO_READS_SHAPES)
        return RO_OK;

    self->patience =
        ro_patience_for(((const ro_extent *)ro_at(ro_workspace_of(self), *extent))->bytes);
    if (!entry->before && may_copy)
        RO_TRY(ro_entry_copy_committed(ro_workspace_of(self), entry));
    *extent = entry->before;
    return RO_OK;
}

static ro_status enter_entry(ro_resource *resource, int32_t mode, bool may_copy, bool *is_blocked) {
    ro_attachment *self = resource->attachment;
    ro_catalog_entry *entry = ro_entry_of(self);
    bool is_anothers = false;

    if (entry->id == self->id)
        RO_TRY(ro_entry_recover(ro_workspace_of(self), entry, &is_anothers));
    if (entry->id != self->id || !entry->extent)
        return ro_fail(RO_FAILED_PRECONDITION, "'%s' was removed from the store '%s'", self->name,
                       self->store->path);

    int64_t extent = entry->extent;
    if (is_anothers && !(mode & RO_WRITES))
        RO_TRY(find_committed(self, mode, may_copy, &extent));

    *is_blocked = mode & RO_WRITES ? is_anothers || ro_is_anothers(resource) : !extent;
    if (*is_blocked)
        return mode & RO_WRITES ? ro_prepare_to_wait(self) : RO_OK;

    RO_TRY(show(resource, extent));
    if (mode & (RO_WRITES | RO_READS_SHAPES) || ro_tensor_bytes(self->window) > COPY_UP_TO_BYTES)
        return RO_OK;

    resource->seen = resource->value = self->copy = ro_tensor_clone(self->window, 1);
    return self->copy ? RO_OK : ro_failure();
}

ro_status ro_stored_enter(ro_resource *resource, int32_t mode, bool may_copy, bool *is_blocked) {
    ro_attachment *self = resource->attachment;

    *is_blocked = false;
    if (mode & RO_COMMITS && !self->claimed_in)
        return RO_OK;
    if (mode & RO_WRITES)
        RO_TRY(ro_check_stored_write(self));

    RO_TRY(ro_store_try_lock(self->store, &self->has_latch));
    *is_blocked = self->is_latch_busy = !self->has_latch;
    return *is_blocked ? RO_OK : enter_entry(resource, mode, may_copy, is_blocked);
}

void ro_stored_leave(ro_resource *resource) {
    ro_attachment *self = resource->attachment;
    if (!self->has_latch)
        return;

    if (resource->value)
        ro_entry_commit(ro_workspace_of(self), ro_entry_of(self));
    pin_if_kept(self);
    ro_unlatch(ro_workspace_of(self));

    ro_unref(self->copy);
    resource->seen = resource->value = self->copy = NULL;
    self->has_latch = false;
}

void ro_attachment_free(ro_attachment *self) {
    if (self) {
        ro_unref(self->window);
        ro_unref(self->store);
        ro_free(self);
    }
}
