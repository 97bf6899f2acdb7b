#include "core/object.h"

#include <string.h>

#include "core/memory.h"

void *ro_retain(void *handle) {
    return ro_ref(handle);
}

void ro_release(void *handle) {
    ro_unref(handle);
}

void *ro_object_new(const ro_class *type, uint64_t bytes) {
    ro_object *object = ro_calloc(1, bytes);
    if (object)
        ro_object_init(object, type);
    return object;
}

void *ro_unless_failed(void *object, ro_status status) {
    if (status == RO_OK)
        return object;
    ro_unref(object);
    return NULL;
}

void ro_refuse_handle(const void *handle, const ro_class *type, const char *name) {
    ro_error_format(RO_INVALID_ARGUMENT, "%s must be %s, but it is %s", name, type->name,
                    handle ? ((const ro_object *)handle)->type->name : "NULL");
}

static const ro_class string_class = {.name = "a string", .destroy = ro_free};

ro_string *ro_string_alloc(int64_t bytes) {
    ro_string *string = ro_alloc(sizeof *string + (uint64_t)bytes + 1);

    if (string) {
        ro_object_init(&string->object, &string_class);
        string->bytes = bytes;
        string->text[bytes] = 0;
    }
    return string;
}

ro_string *ro_string_new(const char *text, int64_t bytes) {
    if (bytes < 0 || (!text && bytes > 0)) {
        ro_error_format(RO_INVALID_ARGUMENT, "a string needs its text and a length of 0 or more");
        return NULL;
    }

    ro_string *string = ro_string_alloc(bytes);
    if (string && bytes > 0)
        memcpy(string->text, text, bytes);
    return string;
}
