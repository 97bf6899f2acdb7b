#include "core/trie.h"

#include "core/memory.h"

static void destroy_node(void *object) {
    ro_trie_node *node = object;

    for (int32_t i = 0; i < RO_TRIE_WIDTH; i++)
        ro_unref(node->children[i]);
    ro_free(node);
}

static const ro_class node_class = {.name = "a part of a list", .destroy = destroy_node};

/* Replaces a missing or shared node by one of the caller's own. */
static ro_status own_node(void **place) {
    ro_trie_node *old = *place, *node = ro_object_new(&node_class, sizeof *node);
    if (!node)
        return ro_failure();

    for (int32_t i = 0; old && i < RO_TRIE_WIDTH; i++)
        node->children[i] = ro_ref(old->children[i]);
    ro_unref(old);
    *place = node;
    return RO_OK;
}

static ro_status open_path(ro_trie *trie, int64_t index, void ***place) {
    for (; index >> trie->bits; trie->bits += RO_TRIE_BITS) {
        void *top = NULL;

        if (trie->root) {
            RO_TRY(own_node(&top));
            ((ro_trie_node *)top)->children[0] = trie->root;
            trie->root = top;
        }
    }

    void **at = &trie->root;
    for (int32_t bits = trie->bits; bits > 0;) {
        if (!*at || !ro_is_unique(*at))
            RO_TRY(own_node(at));
        bits -= RO_TRIE_BITS;
        at = &((ro_trie_node *)*at)->children[index >> bits & (RO_TRIE_WIDTH - 1)];
    }
    *place = at;
    return RO_OK;
}

ro_status ro_trie_put(ro_trie *trie, int64_t index, void *object) {
    void **place;

    if (open_path(trie, index, &place)) {
        ro_unref(object);
        return ro_failure();
    }

    trie->filled += (object != NULL) - (*place != NULL);
    ro_unref(*place);
    *place = object;
    return RO_OK;
}

/* `node` covers the indices of `bits` bits from `base` on. */
static int64_t next_under(const ro_trie_node *node, int32_t bits, int64_t base, int64_t first) {
    if (!node || first >= base + (1LL << bits))
        return -1;
    if (bits == 0)
        return base;

    bits -= RO_TRIE_BITS;
    for (int64_t i = ro_max(first - base, 0) >> bits; i < RO_TRIE_WIDTH; i++) {
        int64_t found = next_under(node->children[i], bits, base + (i << bits), first);
        if (found >= 0)
            return found;
    }
    return -1;
}

int64_t ro_trie_next(const ro_trie *trie, int64_t first) {
    return next_under(trie->root, trie->bits, 0, first);
}

ro_status ro_trie_truncate(ro_trie *trie, int64_t first) {
    for (int64_t i = ro_trie_next(trie, first); i >= 0; i = ro_trie_next(trie, i))
        RO_TRY(ro_trie_put(trie, i, NULL));
    return RO_OK;
}
