#include "kernels/text.h"

#include "core/table.h"
#include "kernels/walk.h"

RO_INLINE const ro_string *operand(char *const *data, const int64_t *steps, int32_t which,
                                   int64_t i) {
    return *(ro_string *const *)(data[which] + i * steps[which]);
}

void ro_copy_strings(char *const *data, const int64_t *steps, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ro_replace_object(data[0] + i * steps[0], operand(data, steps, 1, i));
}

void ro_replace_strings(char *const *data, const int64_t *steps, int64_t count) {
    ro_copy_strings((char *[]){data[0], data[2]}, (const int64_t[]){steps[0], steps[2]}, count);
}

void ro_select_strings(char *const *data, const int64_t *steps, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        int32_t chosen = data[1][i * steps[1]] ? 2 : 3;
        ro_replace_object(data[0] + i * steps[0], operand(data, steps, chosen, i));
    }
}

static void compare(char *const *data, const int64_t *steps, int64_t count, bool if_equal) {
    for (int64_t i = 0; i < count; i++) {
        ro_bytes x = ro_string_bytes(operand(data, steps, 1, i));
        ro_bytes y = ro_string_bytes(operand(data, steps, 2, i));
        bool equal = x.size == y.size && memcmp(x.data, y.data, x.size) == 0;

        data[0][i * steps[0]] = (char)(equal == if_equal);
    }
}

void ro_equal_strings(char *const *data, const int64_t *steps, int64_t count) {
    compare(data, steps, count, true);
}

void ro_unequal_strings(char *const *data, const int64_t *steps, int64_t count) {
    compare(data, steps, count, false);
}

/* A loop cannot fail, so this one makes even an empty string, and NULL marks a lack of memory. */
static void join_pairs(char *const *data, const int64_t *steps, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        ro_bytes x = ro_string_bytes(operand(data, steps, 1, i));
        ro_bytes y = ro_string_bytes(operand(data, steps, 2, i));
        ro_string *joined = ro_string_alloc(x.size + y.size);

        if (joined) {
            memcpy(joined->text, x.data, x.size);
            memcpy(joined->text + x.size, y.data, y.size);
        }
        ro_replace_object(data[0] + i * steps[0], joined);
        ro_unref(joined);
    }
}

ro_status ro_add_strings(ro_tensor *joined, const ro_tensor *x, const ro_tensor *y) {
    ro_map(join_pairs, (const ro_tensor *[]){joined, x, y}, 3, 1);

    for (int64_t i = 0; i < joined->size; i++) {
        if (!((ro_string **)joined->data)[i])
            return ro_failure();
    }
    return RO_OK;
}

/* The table leads from a string to the number of its first copy. */
ro_status ro_number_distinct_strings(ro_tensor *numbers, const ro_tensor *input, int64_t *count) {
    int64_t size = ro_sizeof(numbers->dtype);
    ro_status status = RO_OK;
    ro_table seen = {0};

    for (int64_t i = 0; i < input->size && status == RO_OK; i++) {
        ro_bytes text = ro_text_at(input, i);
        const void *first = ro_table_get(&seen, text.data, text.size);
        char *number = (char *)numbers->data + i * size;

        if (first)
            memcpy(number, first, size);
        else if ((status = ro_store_int(numbers->dtype, number, 0, seen.count)) == RO_OK)
            status = ro_table_put(&seen, text.data, text.size, number);
    }

    *count = seen.count;
    ro_table_clear(&seen);
    return status;
}
