#include "kernels/panels.h"

#include "core/derived.h"
#include "core/pool.h"
#include "kernels/matmul_plan.h"

enum { DEPTH, COLUMNS, ROW_STRIDE, COLUMN_STRIDE }; /* The terms of the recipe. */

static void pack_panels(void *argument, int64_t begin, int64_t end) {
    const ro_derivation *job = argument;
    const int64_t *terms = job->recipe->terms;
    const ro_multiplier *multiplier = ro_multiplier_for(job->result->dtype);
    int64_t width = multiplier->tile_columns, size = ro_sizeof(job->result->dtype);

    for (int64_t column = begin * width; column < end * width; column += width) {
        ro_matrix b = {(char *)job->source->data + column * terms[COLUMN_STRIDE] * size,
                       terms[ROW_STRIDE], terms[COLUMN_STRIDE]};

        multiplier->pack((char *)job->result->data + column * terms[DEPTH] * size, &b, terms[DEPTH],
                         ro_min(width, terms[COLUMNS] - column));
    }
}

const char *ro_kept_panels(const ro_tensor *tensor, const ro_product *whole, int32_t threads) {
    enum { SMALL = 1 << 16 };
    if (!ro_is_settled(tensor) || tensor->size == 0)
        return NULL;

    int64_t width = ro_multiplier_for(tensor->dtype)->tile_columns;
    ro_recipe recipe = {
        .task = pack_panels,
        .dtype = tensor->dtype,
        .items = ro_ceil_div(whole->columns, width),
        .item_size = whole->depth * width,
        .terms = {whole->depth, whole->columns, whole->b.row_stride, whole->b.column_stride},
    };
    if (recipe.item_size > ro_max(2 * tensor->size, SMALL))
        return NULL; /* It would be mostly zeros. */

    const ro_tensor *panels = ro_derived(tensor, &recipe, threads);
    return panels ? panels->data : NULL;
}

int64_t ro_use_panels(ro_product *slice, const char *panels, const ro_product *whole,
                      ro_dtype dtype, int64_t k, int64_t column) {
    int64_t width = ro_multiplier_for(dtype)->tile_columns, size = ro_sizeof(dtype);
    const char *first = panels + (column * whole->depth + k * width) * size;

    /* After the last slice, the thread is likely to take the patch to the right. */
    slice->b = (ro_matrix){(char *)first, width, 1};
    slice->next_panel = k + slice->depth < whole->depth ? first + slice->depth * width * size
                        : column + slice->columns < whole->columns
                            ? panels + (column + slice->columns) * whole->depth * size
                            : panels;
    return whole->depth * width;
}
