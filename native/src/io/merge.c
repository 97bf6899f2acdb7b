#include "io/merge.h"

#include "core/memory.h"
#include "io/folder.h"
#include "io/parts.h"

typedef struct merger {
    ro_saving saving;
    int32_t capacity, threads;
    ro_arena *boxes;
} merger;

/* The parts of a tensor stay parts, since the others may be in other bundles, or in none. */
static ro_status add_item(merger *self, const ro_checkpoint *bundle, const ro_record *whole,
                          const ro_record *part, const ro_box *box) {
    ro_saving *saving = &self->saving;
    RO_TRY(ro_reserve(&saving->items, &self->capacity, saving->count + 1LL, sizeof(ro_item)));

    ro_item *item = &saving->items[saving->count++];
    *item = (ro_item){.name = (const char *)whole->name.data, .whole = whole->shape};
    if (box) {
        void *room = ro_arena_alloc(&self->boxes, sizeof *box);
        if (!room)
            return ro_failure();
        item->box = memcpy(room, box, sizeof *box);
    }

    item->value = ro_read_box(bundle, part, NULL, self->threads);
    return item->value ? RO_OK : ro_failure();
}

static ro_status add_bundle(merger *self, const ro_checkpoint *bundle) {
    if (bundle->format != RO_TENSOR_BUNDLE)
        return ro_invalid("'%s' is not a tensor bundle", bundle->path);

    for (int32_t i = 0; i < bundle->count; i++) {
        const ro_record *whole = bundle->listing[i], *part;
        ro_message boxes = {.bytes = ro_written(&whole->boxes)};

        if (!whole->is_partitioned)
            RO_TRY(add_item(self, bundle, whole, whole, NULL));
        for (ro_box box; ro_next_part(bundle, whole, &boxes, &box, &part);)
            RO_TRY(add_item(self, bundle, whole, part, &box));
        RO_TRY(boxes.status);
    }
    return RO_OK;
}

/* The merged bundle may have taken the place of this one, under any spelling of its path. */
static void remove_bundle(const ro_checkpoint *bundle, const char *merged, bool removes_folder) {
    char path[RO_PATH_BYTES];
    ro_file_info its, kept;

    if (ro_path(path, "%s.index", bundle->path) || ro_path_info(path, &its) ||
        ro_path(path, "%s.index", merged) || ro_path_info(path, &kept) ||
        ro_is_same_file(&its, &kept))
        return;

    ro_bundle_remove(bundle);
    if (removes_folder && !ro_path(path, "%.*s", ro_folder_length(bundle->path), bundle->path))
        ro_path_remove_empty_folder(path);
}

ro_status ro_merge_bundles(ro_checkpoint *const *bundles, int64_t count, const char *prefix,
                           bool removes_folders, int32_t threads) {
    merger self = {{.path = prefix, .syncs = true, .sums = true}, .threads = threads};
    ro_status status = ro_reserve(&self.saving.items, &self.capacity, 1, sizeof(ro_item));

    for (int64_t i = 0; !status && i < count; i++)
        status = add_bundle(&self, bundles[i]);
    if (!status)
        status = ro_make_folders_for(prefix);
    if (!status)
        status = ro_bundle_save(&self.saving);
    for (int64_t i = 0; !status && i < count; i++)
        remove_bundle(bundles[i], prefix, removes_folders);

    for (int32_t i = 0; i < self.saving.count; i++)
        ro_unref(self.saving.items[i].value);
    ro_free(self.saving.items);
    ro_arena_free(self.boxes);
    return status;
}
