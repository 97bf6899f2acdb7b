/* Ops that treat each row as a set of integers or strings, and give a sparse tensor of rows. */
#include <stdlib.h>

#include "core/memory.h"
#include "ops/sparse.h"
#include "ops/texts.h"

/* The sets that a value is in, as bits. An operation keeps some of the combinations. */
enum { IN_A = 1, IN_B = 2, IN_BOTH = 3 };

static ro_status find_operation(const ro_run *run, uint32_t *kept) {
    static const char *const names[] = {"a-b", "b-a", "intersection", "union"};
    static const uint32_t keeps[] = {1 << IN_A, 1 << IN_B, 1 << IN_BOTH,
                                     1 << IN_A | 1 << IN_B | 1 << IN_BOTH};
    ro_bytes name = ro_attr_bytes(run, "set_operation");

    for (int32_t i = 0; i < RO_COUNT(names); i++) {
        bool is_same = name.size == (int64_t)strlen(names[i]);

        for (int64_t j = 0; is_same && j < name.size; j++)
            is_same = (name.data[j] | ('a' ^ 'A')) == names[i][j];
        *kept = keeps[i];
        if (is_same)
            return RO_OK;
    }
    return ro_invalid("set_operation must be a-b, b-a, intersection or union, but it is '%.*s'",
                      RO_BYTES_ARGS(name));
}

static ro_shape batch_of(const ro_tensor *sets) {
    return sets->shape.rank > 0 ? ro_subshape(sets->shape, 0, sets->shape.rank - 1) : RO_ANY_SHAPE;
}

static ro_status sets_rule(ro_run *run) {
    ro_shape a = batch_of(run->in[0]), b = batch_of(run->in[1]);

    RO_TRY(find_operation(run, &(uint32_t){0}));
    RO_TRY(ro_expect_ranks(run, 0, 2, RO_MAX_RANK));
    RO_TRY(ro_expect_ranks(run, 1, 2, RO_MAX_RANK));
    if (!ro_shape_compatible(a, b))
        return ro_invalid("the shapes %s and %s may differ only in their last dimension",
                          ro_shape_text(run->in[0]->shape), ro_shape_text(run->in[1]->shape));
    return ro_is_building(run) ? ro_output_rows(run, 0, 1, a, RO_UNKNOWN, NULL) : RO_OK;
}

typedef struct member {
    const ro_tensor *tensor;
    int64_t place;
    uint32_t sets;
} member;

static int compare_members(const void *left, const void *right) {
    const member *a = left, *b = right;

    if (a->tensor->dtype == RO_STRING)
        return ro_bytes_compare(ro_text_at(a->tensor, a->place), ro_text_at(b->tensor, b->place));

    int64_t x = ro_int_at(a->tensor, a->place), y = ro_int_at(b->tensor, b->place);
    return (x > y) - (x < y);
}

/* Counts the result, or with `rows->values` stores it. `members` can hold a row of each input. */
static void combine_sets(const ro_run *run, uint32_t kept, member *members, ro_sparse_rows *rows) {
    bool has_members = run->in[0]->size > 0 || run->in[1]->size > 0;
    int64_t num_rows = has_members ? ro_shape_size(batch_of(run->in[0])) : 0;

    for (int64_t row = 0; row < num_rows; row++) {
        int64_t count = 0, column = 0;

        for (int32_t input = 0; input < 2; input++) {
            for (int64_t i = 0, width = run->in[input]->size / num_rows; i < width; i++)
                members[count++] = (member){run->in[input], row * width + i, input ? IN_B : IN_A};
        }
        qsort(members, count, sizeof *members, compare_members);

        for (member *each = members; each < members + count; each++) {
            if (each + 1 < members + count && compare_members(each, each + 1) == 0)
                each[1].sets |= each->sets;
            else if (kept >> each->sets & 1 && !rows->values)
                rows->count++;
            else if (kept >> each->sets & 1)
                ro_copy_elements(rows->values, ro_add_to_row(rows, row, column++), each->tensor,
                                 each->place, 1);
        }
    }
}

static ro_status set_operation(ro_run *run) {
    ro_sparse_rows rows = {0};
    uint32_t kept;

    RO_TRY(sets_rule(run));
    RO_TRY(find_operation(run, &kept));

    ro_shape batch = batch_of(run->in[0]);
    int64_t width = (run->in[0]->size + run->in[1]->size) / ro_max(ro_shape_size(batch), 1);
    member *members = ro_calloc(width, sizeof *members);
    if (!members)
        return ro_failure();

    combine_sets(run, kept, members, &rows);
    ro_status status = ro_output_rows(run, 0, 1, batch, rows.count, &rows);
    if (status == RO_OK)
        combine_sets(run, kept, members, &rows);
    ro_free(members);
    return status;
}

const ro_op_spec ro_sparse_set_ops[] = {
    {
        .name = "DenseToDenseSetOperation",
        .summary = "Gives the sorted difference, intersection or union of each pair of rows.",
        .inputs = "set1: T; set2: T",
        .outputs = "result_indices: int64; result_values: T; result_shape: int64",
        .attrs = "set_operation: string; validate_indices: bool = true; "
                 "T: {int8, int16, int32, int64, uint8, uint16, string}",
        .flags = RO_OP_KERNEL_SHAPES,
        .shape = sets_rule,
        .kernel = set_operation,
    },
    {0},
};
