#include "state/items.h"

#include <string.h>

#include "core/memory.h"

enum { PAGE_BITS = 5, PAGE_ITEMS = 1 << PAGE_BITS, LARGEST_PAGED_BYTES = 128 };

typedef struct page {
    ro_object object;
    uint64_t filled; /* A bit for each item. */
    char elements[];
} page;

static const ro_class page_class = {.name = "a part of a list", .destroy = ro_free};

static int64_t place_in_page(int64_t index) {
    return index & (PAGE_ITEMS - 1);
}

/* The page that has this item, or NULL. */
static const page *page_with(const ro_items *items, int64_t index) {
    const page *found = ro_trie_get(&items->pages, index >> PAGE_BITS);
    return found && found->filled >> place_in_page(index) & 1 ? found : NULL;
}

ro_items ro_items_copy(const ro_items *items) {
    ro_ref(items->held.root);
    ro_ref(items->pages.root);
    ro_ref(items->model);
    return *items;
}

void ro_items_drop(ro_items *items) {
    ro_unref(items->held.root);
    ro_unref(items->pages.root);
    ro_unref(items->model);
}

const ro_tensor *ro_items_peek(const ro_items *items, int64_t index, ro_tensor *room) {
    const page *found = page_with(items, index);
    if (!found)
        return ro_trie_get(&items->held, index);

    const ro_tensor *model = items->model;
    const char *elements = found->elements + place_in_page(index) * ro_tensor_bytes(model);
    ro_stack_view(room, model->dtype, model->shape, model->size, elements);
    return room;
}

int64_t ro_items_adjacent(const ro_items *items, int64_t index) {
    return __builtin_ctzll(~(page_with(items, index)->filled >> place_in_page(index)));
}

int64_t ro_items_next(const ro_items *items, int64_t first) {
    int64_t held = ro_trie_next(&items->held, first);

    for (int64_t number = first >> PAGE_BITS; (number = ro_trie_next(&items->pages, number)) >= 0;
         number++) {
        int64_t start = ro_max(first, number << PAGE_BITS);
        const page *found = ro_trie_get(&items->pages, number);
        uint64_t rest = found->filled >> place_in_page(start);

        if (held >= 0 && held < start)
            break;
        if (rest) {
            int64_t paged = start + __builtin_ctzll(rest);
            return held >= 0 ? ro_min(held, paged) : paged;
        }
    }
    return held;
}

/* ---- Changes -------------------------------------------------------------------------------- */

/* Replaces a missing or shared page by one that nobody else holds. */
static page *renew_page(const ro_items *items, void **place) {
    int64_t bytes = PAGE_ITEMS * ro_tensor_bytes(items->model);
    page *old = *place, *fresh = ro_alloc(sizeof *fresh + bytes);
    if (!fresh)
        return NULL;

    ro_object_init(&fresh->object, &page_class);
    fresh->filled = old ? old->filled : 0;
    if (old)
        memcpy(fresh->elements, old->elements, bytes);
    ro_unref(old);
    return *place = fresh;
}

RO_INLINE page *own_page(ro_items *items, int64_t index) {
    void **place = ro_trie_open(&items->pages, index >> PAGE_BITS);
    if (!place)
        return NULL;
    return *place && ro_is_unique(*place) ? *place : renew_page(items, place);
}

/* Keeps, of the page for an index, only the items whose bits are given. */
static ro_status keep_in_page(ro_items *items, int64_t index, uint64_t kept) {
    const page *found = ro_trie_get(&items->pages, index >> PAGE_BITS);
    if (!found || !(found->filled & ~kept))
        return RO_OK;

    page *own = own_page(items, index);
    if (!own)
        return ro_failure();

    own->filled &= kept;
    return RO_OK;
}

static ro_status hold(ro_items *items, int64_t index, const ro_tensor *item) {
    ro_tensor *held = ro_is_stack_view(item) ? ro_tensor_clone(item, 1) : ro_ref(item);

    RO_TRY(held ? ro_trie_put(&items->held, index, held) : ro_failure());
    return keep_in_page(items, index, ~(UINT64_C(1) << place_in_page(index)));
}

static ro_status copy_to_page(ro_items *items, int64_t index, const ro_tensor *item) {
    int64_t bytes = ro_tensor_bytes(item);
    page *own = own_page(items, index);
    if (!own)
        return ro_failure();

    memcpy(own->elements + place_in_page(index) * bytes, item->data, bytes);
    own->filled |= UINT64_C(1) << place_in_page(index);
    return ro_trie_get(&items->held, index) ? ro_trie_put(&items->held, index, NULL) : RO_OK;
}

ro_status ro_items_put(ro_items *items, int64_t index, const ro_tensor *item) {
    /* Many lists get just one item, which is not worth a page. */
    bool sets_model = items->puts++ > 0 && !items->model && ro_dtype_in(item->dtype, RO_PLAIN) &&
                      ro_tensor_bytes(item) <= LARGEST_PAGED_BYTES;
    if (sets_model && !(items->model = ro_tensor_clone(item, 1)))
        return ro_failure();

    const ro_tensor *model = items->model;
    if (model && model->dtype == item->dtype && ro_shape_equal(model->shape, item->shape))
        return copy_to_page(items, index, item);
    return hold(items, index, item);
}

ro_status ro_items_truncate(ro_items *items, int64_t first) {
    RO_TRY(ro_trie_truncate(&items->held, first));
    RO_TRY(ro_trie_truncate(&items->pages, ro_ceil_div(first, PAGE_ITEMS)));
    return keep_in_page(items, first, (UINT64_C(1) << place_in_page(first)) - 1);
}
