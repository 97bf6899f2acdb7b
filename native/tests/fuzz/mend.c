#include "mend.h"

#include <stdlib.h>

#include "core/dtype.h"

static int32_t blamed_input(const step *failed, const char *error) {
    const char *reason = strstr(error, ": ");
    int32_t start = draw(failed->num_inputs);

    for (int32_t i = 0; reason && i < failed->num_inputs; i++) {
        int32_t input = (start + i) % failed->num_inputs;
        size_t length = strlen(failed->names[input]);

        if (strncmp(reason + 2, failed->names[input], length) == 0 &&
            strchr(" [", reason[2 + length]))
            return input;
    }
    return start;
}

static char *after(const char *text, const char *words) {
    char *found = strstr(text, words);
    return found ? found + strlen(words) : NULL;
}

/* The shape or rank that an error asks for. Without one, the old shape may do with other values. */
static shape wanted_shape(const char *error, shape old) {
    char *rank = after(error, "must have rank "), *dims = after(error, "must have the shape [");
    shape wanted = {0};

    if (dims) {
        for (; *dims && *dims != ']' && wanted.rank < RO_MAX_RANK; dims += strspn(dims, "?,."))
            wanted.dims[wanted.rank++] = *dims == '?' ? 2 : strtoll(dims, &dims, 10);
    } else if (rank) {
        for (int64_t count = atoll(rank + strcspn(rank, "0123456789")); wanted.rank < count;)
            wanted.dims[wanted.rank++] = 1 + draw(3);
    } else {
        wanted = one_in(2) && old.rank >= 0 ? old : draw_shape();
    }
    return wanted;
}

bool mend(step *failed) {
    if (failed->num_inputs == 0)
        return false;

    const char *error = ro_error_message();
    ro_tensor **blamed = &failed->inputs[blamed_input(failed, error)];
    ro_dtype dtype = ro_tensor_dtype(*blamed);

    if (strstr(error, "vectors of one length")) {
        shape bounds = {1, {draw(4)}};

        for (int32_t i = 1; i < failed->num_inputs; i++) {
            if (strstr("begin end strides bounds", failed->names[i]))
                failed->inputs[i] = draw_elements(ro_tensor_dtype(failed->inputs[i]), bounds);
        }
    } else if (ro_dtype_in(dtype, RO_DATA)) {
        *blamed = draw_elements(dtype, wanted_shape(error, shape_of(*blamed)));
    } else {
        *blamed = draw_value(dtype);
    }
    return true;
}
