/* The rules of a TensorArray: one write to an index, and perhaps only one read. */
#include "core/memory.h"
#include "state/tensor_list.h"

typedef struct read_flag {
    ro_object object;
    atomic_bool is_set;
} read_flag;

static const ro_class read_flag_class = {.name = "a flag", .destroy = ro_free};

ro_status ro_tensor_list_claim(ro_tensor_list *list, int64_t index, bool grows, bool clears) {
    ro_tensor room;

    if (index < 0 || (index >= list->length && !grows))
        return ro_invalid("cannot write index %" PRId64 " of a TensorArray of size %" PRId64 "%s",
                          index, list->length,
                          index < 0 ? "" : ": to let it grow, make it with dynamic_size=True");
    if (ro_items_peek(&list->items, index, &room) || ro_trie_get(&list->read_flags, index))
        return ro_invalid("index %" PRId64 " of the TensorArray is written twice: write each index "
                          "once, and keep a value that changes in a loop variable or a Variable",
                          index);

    RO_TRY(ro_tensor_list_resize(list, ro_max(list->length, index + 1)));
    if (!clears)
        return RO_OK;

    read_flag *fresh = ro_object_new(&read_flag_class, sizeof *fresh);
    return fresh ? ro_trie_put(&list->read_flags, index, fresh) : ro_failure();
}

static ro_status admit_one(const ro_tensor_list *list, int64_t index, bool clears) {
    read_flag *held = ro_trie_get(&list->read_flags, index);

    if (held && (clears ? atomic_exchange(&held->is_set, true) : atomic_load(&held->is_set)))
        return ro_invalid("index %" PRId64 " of the TensorArray was cleared by an earlier read: to "
                          "read it again, make the array with clear_after_read=False",
                          index);
    return RO_OK;
}

ro_status ro_tensor_list_admit(const ro_tensor_list *list, const ro_tensor *indices, bool clears) {
    int64_t count = indices ? indices->size : list->length;

    for (int64_t i = 0; list->read_flags.root && i < count; i++)
        RO_TRY(admit_one(list, ro_index_at(indices, i), clears));
    return RO_OK;
}
