/* Blocks, strings and growing lists. */
#include "base.h"

static void *checked(void *block) {
    if (!block)
        ro_error_set(RO_RESOURCE_EXHAUSTED, "out of memory");
    return block;
}

void *tf_alloc(size_t count, size_t item_bytes) {
    return checked(tf_calloc(count ? count : 1, item_bytes));
}

char *tf_copy_text(const char *text, size_t bytes) {
    if (tf_need_array(text, (int64_t)bytes, "a string"))
        return NULL;

    char *copy = tf_alloc(bytes + 1, 1);
    if (copy && bytes > 0)
        memcpy(copy, text, bytes);
    return copy;
}

char *tf_join(const char *first, const char *separator, const char *second) {
    size_t bytes = strlen(first) + strlen(separator) + strlen(second) + 1;
    char *joined = tf_alloc(bytes, 1);

    if (joined)
        snprintf(joined, bytes, "%s%s%s", first, *first ? separator : "", second);
    return joined;
}

ro_status tf_replace_text(char **place, const char *text) {
    TF_TRY(tf_need(text, "a string"));

    char *copy = tf_copy_text(text, strlen(text));
    TF_TRY(tf_made(copy));
    tf_free(*place);
    *place = copy;
    return RO_OK;
}

ro_status tf_push(tf_list *list, void *item) {
    if (list->count == list->capacity) {
        int64_t capacity = list->capacity ? list->capacity * 2LL : 4;
        void **items = checked(
            capacity <= INT32_MAX ? tf_realloc(list->items, capacity * sizeof *items) : NULL);

        TF_TRY(tf_made(items));
        list->items = items;
        list->capacity = (int32_t)capacity;
    }
    list->items[list->count++] = item;
    return RO_OK;
}

ro_status tf_push_owned(tf_list *list, void *item, void (*drop)(void *)) {
    TF_TRY(tf_made(item));

    ro_status code = tf_push(list, item);
    if (code != RO_OK)
        drop(item);
    return code;
}

bool tf_contains(const tf_list *list, const void *item) {
    for (int32_t i = 0; i < list->count; i++) {
        if (list->items[i] == item)
            return true;
    }
    return false;
}

void tf_clear(tf_list *list, void (*drop)(void *)) {
    for (int32_t i = 0; drop && i < list->count; i++)
        drop(list->items[i]);
    tf_free(list->items);
    *list = (tf_list){0};
}
