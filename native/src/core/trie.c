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

void **ro_trie_open(ro_trie *trie, int64_t index) {
    for (; index >> trie->bits; trie->bits += RO_TRIE_BITS) {
        void *top = NULL;

        if (trie->root) {
            if (own_node(&top))
                return NULL;
            ((ro_trie_node *)top)->children[0] = trie->root;
            trie->root = top;
        }
    }

    void **at = &trie->root;
    for (int32_t bits = trie->bits; bits > 0;) {
        if ((!*at || !ro_is_unique(*at)) && own_node(at))
            return NULL;
        bits -= RO_TRIE_BITS;
        at = &((ro_trie_node *)*at)->children[index >> bits & (RO_TRIE_WIDTH - 1)];
    }
    return at;
}

ro_status ro_trie_put(ro_trie *trie, int64_t index, void *object) {
    void **place = ro_trie_open(trie, index);
    if (!place) {
        ro_unref(object);
        return ro_failure();
    }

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

static void drop(void **place) {
    ro_unref(*place);
    *place = NULL;
}

/* Goes down to the part that starts at `first`, and drops all that is to the right on the way. */
ro_status ro_trie_truncate(ro_trie *trie, int64_t first) {
    void **at = &trie->root;
    if (first >> trie->bits)
        return RO_OK;

    for (int32_t bits = trie->bits; *at && first & ((1LL << bits) - 1);) {
        RO_TRY(ro_is_unique(*at) ? RO_OK : own_node(at));

        void **children = ((ro_trie_node *)*at)->children;
        bits -= RO_TRIE_BITS;
        at = &children[first >> bits & (RO_TRIE_WIDTH - 1)];
        for (void **later = at + 1; later < children + RO_TRIE_WIDTH; later++)
            drop(later);
    }
    drop(at);
    return RO_OK;
}
