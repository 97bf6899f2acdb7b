#include "catalog.h"

void tf_catalog_init(tf_catalog *catalog) {
    catalog->functions = (tf_list){0};
    tf_mutex_init(&catalog->mutex, TF_RANK_CATALOG);
}

static void drop_function(void *function) {
    TF_DeleteFunction(function);
}

void tf_catalog_destroy(tf_catalog *catalog) {
    tf_clear(&catalog->functions, drop_function);
    tf_mutex_destroy(&catalog->mutex);
}

/* Where the catalog holds a function. The caller has the lock. */
static void **place_of(const tf_catalog *catalog, const char *name, size_t length) {
    for (int32_t i = 0; name && i < catalog->functions.count; i++) {
        const char *candidate = TF_FunctionName(catalog->functions.items[i]);
        if (strlen(candidate) == length && memcmp(candidate, name, length) == 0)
            return &catalog->functions.items[i];
    }
    return NULL;
}

static bool is_same_text(const ro_tensor *a, const ro_tensor *b) {
    int64_t a_bytes = 0, b_bytes = 0;
    const char *a_text = ro_tensor_string(a, 0, &a_bytes),
               *b_text = ro_tensor_string(b, 0, &b_bytes);

    return a_bytes == b_bytes && memcmp(a_text, b_text, a_bytes) == 0;
}

static ro_status check_equal(const TF_Function *known, const TF_Function *added) {
    if (known->body == added->body)
        return RO_OK;

    ro_tensor *a = tf_function_definition(known), *b = tf_function_definition(added);
    ro_status code = a && b ? RO_OK : tf_failure();

    if (code == RO_OK && !is_same_text(a, b))
        code = tf_invalid("another function is named '%s'", ro_function_name(added->body));
    ro_release(a);
    ro_release(b);
    return code;
}

ro_status tf_catalog_add(tf_catalog *catalog, const TF_Function *function) {
    TF_TRY(tf_need(function, "the function"));

    const char *name = ro_function_name(function->body);
    if (ro_op_find(name))
        return tf_invalid("a function cannot have the name of the op %s", name);

    tf_lock(&catalog->mutex);
    void **place = place_of(catalog, name, strlen(name));
    ro_status code =
        place ? check_equal(*place, function)
              : tf_push_owned(&catalog->functions, tf_function_copy(function), drop_function);
    tf_unlock(&catalog->mutex);
    return code;
}

ro_status tf_catalog_remove(tf_catalog *catalog, const char *name) {
    TF_TRY(tf_need(name, "the name"));

    tf_lock(&catalog->mutex);
    void **place = place_of(catalog, name, strlen(name));
    if (place) {
        TF_DeleteFunction(*place);
        *place = catalog->functions.items[--catalog->functions.count];
    }
    tf_unlock(&catalog->mutex);
    return place ? RO_OK : tf_invalid("no function is named '%s'", name);
}

ro_graph *tf_catalog_find(tf_catalog *catalog, const char *name, size_t length) {
    tf_lock(&catalog->mutex);
    void **place = place_of(catalog, name, length);
    ro_graph *body = place ? ro_retain(((TF_Function *)*place)->body) : NULL;
    tf_unlock(&catalog->mutex);

    if (!body)
        tf_record(RO_NOT_FOUND, "'%.*s' is neither a function nor an op that rawops supports",
                  name ? (int)length : 0, name ? name : "");
    return body;
}

ro_status tf_catalog_bodies(tf_catalog *catalog, tf_list *bodies) {
    ro_status code = RO_OK;

    tf_lock(&catalog->mutex);
    for (int32_t i = 0; code == RO_OK && i < catalog->functions.count; i++) {
        const TF_Function *function = catalog->functions.items[i];
        code = tf_push_owned(bodies, ro_retain(function->body), ro_release);
    }
    tf_unlock(&catalog->mutex);
    return code;
}

int32_t tf_catalog_count(tf_catalog *catalog) {
    tf_lock(&catalog->mutex);
    int32_t count = catalog->functions.count;
    tf_unlock(&catalog->mutex);
    return count;
}

TF_Function *tf_catalog_at(tf_catalog *catalog, int32_t index) {
    tf_lock(&catalog->mutex);
    TF_Function *function =
        tf_function_copy(index < catalog->functions.count ? catalog->functions.items[index] : NULL);
    tf_unlock(&catalog->mutex);
    return function;
}
