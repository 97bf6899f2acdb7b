#include "state/store/catalog.h"

#include <string.h>

/* ---- Blocks --------------------------------------------------------------------------------- */

/* The least class whose blocks have this many bytes. */
static uint32_t size_class_for(int64_t bytes) {
    uint64_t last_unit = (uint64_t)(bytes - 1) / RO_BLOCK_UNIT;
    if (last_unit < 16)
        return (uint32_t)last_unit;

    int32_t shift = 60 - __builtin_clzll(last_unit);
    return 8 * shift + (uint32_t)(last_unit >> shift);
}

static int64_t append_block(ro_workspace *workspace, uint32_t size_class) {
    ro_block block = {.size_class = size_class};
    int64_t offset = workspace->header->end, end = offset + ro_block_bytes(&block);

    if (end > workspace->size && ro_workspace_grow(workspace, end))
        return 0;

    *(ro_block *)ro_at(workspace, offset) = block;
    ro_publish(&workspace->header->end, end);
    return offset;
}

int64_t ro_block_new(ro_workspace *workspace, int64_t bytes) {
    uint32_t size_class = size_class_for(bytes);
    if (size_class >= RO_SIZE_CLASSES) {
        ro_error_format(RO_RESOURCE_EXHAUSTED, "a store has no room for %" PRId64 " bytes", bytes);
        return 0;
    }

    for (int64_t *link = &workspace->header->free_blocks[size_class]; *link;) {
        int64_t offset = *link;
        ro_block *block = ro_at(workspace, offset);

        if (!ro_is_pinned(workspace, offset)) {
            *link = block->next;
            return offset;
        }
        link = &block->next;
    }
    return append_block(workspace, size_class);
}

void ro_block_free(ro_workspace *workspace, int64_t offset) {
    if (!offset)
        return;

    ro_block *block = ro_at(workspace, offset);
    int64_t *list = &workspace->header->free_blocks[block->size_class];

    block->next = *list;
    *list = offset;
}

int64_t ro_extent_new(ro_workspace *workspace, ro_dtype dtype, ro_shape shape) {
    int64_t bytes = ro_shape_size(shape) * ro_sizeof(dtype);
    int64_t offset = ro_block_new(workspace, ro_bytes_before_elements(shape.rank, bytes) + bytes);
    if (!offset)
        return 0;

    ro_extent *extent = ro_at(workspace, offset);
    extent->bytes = bytes;
    extent->changed = RO_ALL_CHANGED;
    extent->rank = shape.rank;
    for (int32_t i = 0; i < shape.rank; i++)
        extent->dims[i] = shape.dims[i];
    return offset;
}

/* ---- Entries -------------------------------------------------------------------------------- */

/* The hash is FNV-1a. It is part of the format, which that of core/table.h is not. */
static int64_t *link_to(const ro_workspace *workspace, const char *name) {
    uint32_t hash = 2166136261U;
    for (const char *letter = name; *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 16777619U;

    int64_t *link = &workspace->header->buckets[hash % RO_BUCKETS];
    while (*link) {
        ro_catalog_entry *entry = ro_at(workspace, *link);
        if (strcmp(entry->name, name) == 0)
            break;
        link = &entry->block.next;
    }
    return link;
}

int64_t ro_catalog_find(const ro_workspace *workspace, const char *name) {
    return *link_to(workspace, name);
}

int64_t ro_catalog_enter(ro_workspace *workspace, const char *name) {
    int64_t *link = link_to(workspace, name);
    if (*link)
        return *link;

    size_t name_bytes = strlen(name) + 1;
    int64_t offset = ro_block_new(workspace, (int64_t)(sizeof(ro_catalog_entry) + name_bytes));
    if (!offset)
        return 0;

    ro_catalog_entry *entry = ro_at(workspace, offset);
    memset(&entry->id, 0, offsetof(ro_catalog_entry, name) - offsetof(ro_catalog_entry, id));
    memcpy(entry->name, name, name_bytes);
    entry->block.next = 0;
    ro_publish(link, offset);
    return offset;
}

void ro_catalog_drop(ro_workspace *workspace, int64_t offset) {
    ro_catalog_entry *entry = ro_at(workspace, offset);
    int64_t *link = link_to(workspace, entry->name);

    entry->id = 0;
    if (*link == offset) {
        ro_publish(link, entry->block.next);
        ro_block_free(workspace, offset);
    }
}

ro_catalog_entry *ro_catalog_next(const ro_workspace *workspace, ro_catalog_cursor *cursor) {
    while (!cursor->next && cursor->bucket < RO_BUCKETS)
        cursor->next = workspace->header->buckets[cursor->bucket++];
    if (!cursor->next)
        return NULL;

    ro_catalog_entry *entry = ro_at(workspace, cursor->next);
    cursor->offset = cursor->next;
    cursor->next = entry->block.next;
    return entry;
}
