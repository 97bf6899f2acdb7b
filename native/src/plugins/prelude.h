/* All that generated code includes: the kernels' scalar functions, and its own few words. */
#include <tgmath.h>

#include "kernels/activations.h"
#include "kernels/arithmetic.h"
#include "kernels/elementary.h"
#include "kernels/elementwise.h"
#include "plugins/generated.h"
#include "rawops_plugin.h"

#define CAST_LOOP(name, type, expression)                                                          \
    RO_INLINE type TYPED(name)(W x) {                                                              \
        return (type)(expression);                                                                 \
    }

/* Most divisions here are of one integer, or by a constant. */
#define RO_DIVIDES_ONE_BY_ONE

#define RO_TEMPLATE "plugins/prelude.inc"
#include "kernels/each_number.inc"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SHAPE(rank, ...) ((ro_shape){rank, (const int64_t[]){__VA_ARGS__}})

/* A failure goes to the function's end, which empties every box and list. */
#define TRY(call)                                                                                  \
    if (!LIKELY((status = (call)) == RO_OK))                                                       \
    goto done

/* If a guess is wrong, the function starts anew in the executor. */
#define GUESS(condition)                                                                           \
    if (!LIKELY(!(is_surprised = !(condition))))                                                   \
    goto done

/* Each turn of a loop spends this much, and now and then the host may stop the run. */
#define SPEND(amount)                                                                              \
    if (!LIKELY((effort += (amount)) < 1 << 18)) {                                                 \
        effort = 0;                                                                                \
        TRY(ro->poll(machine));                                                                    \
    }

/* A short loop is unrolled, so that its elements stay in registers. A longer one is vectorised. */
#define FEW(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++)
#define EACH(i, count) for (int i = 0; i < (count); i++)
#define LANES(i, count) _Pragma("omp simd") for (int i = 0; i < (count); i++)

/* Whether the variable of an input can be reached in place, at `place`. */
#define VIEW(place, ...) (LIKELY(place) || ro->view(machine, &(place), __VA_ARGS__))

/* Makes a list long enough for an index. */
#define REACH(list, index, item_bytes)                                                             \
    if (!LIKELY((index) < (list).capacity)) {                                                      \
        ro_dense_list grown = (list);                                                              \
        TRY(ro->reach(&grown, index, item_bytes));                                                 \
        (list) = grown;                                                                            \
    }                                                                                              \
    (list).length = (index) < (list).length ? (list).length : (index) + 1

#define CLEAR(list) (ro->free((list).items), (list) = (ro_dense_list){0})

/* The bits that any item has. */
static inline uint8_t states_in(ro_dense_list list) {
    uint8_t states = 0;

    for (int64_t i = 0; i < list.capacity; i++)
        states |= list.states[i];
    return states;
}

/* An index that may count from the end. */
RO_INLINE int64_t wrapped(int64_t index, int64_t length) {
    return LIKELY(index >= 0) ? index : index + length;
}

/* pow(x, halves / 2.0) for a small constant. Doubles keep it within the bound for floats. */
RO_INLINE float half_power(float x, int32_t halves) {
    double base = halves % 2 ? fabs(x) : x, power = halves % 2 ? sqrt(base) : 1;

    for (int32_t i = 0; i < (halves < 0 ? -halves : halves) / 2; i++)
        power *= base;
    power = halves < 0 ? 1 / power : power;
    return (halves % 2 != 0) & (x < 0) & (x > -INFINITY) ? NAN : (float)power;
}

#define GENERATED_OP(op_name, function)                                                            \
    RO_PLUGIN(api, plugin) {                                                                       \
        ro_plugin_op op = {                                                                        \
            .name = (op_name),                                                                     \
            .summary = "Runs a function that was compiled.",                                       \
            .inputs = "args: Tin",                                                                 \
            .outputs = "output: Tout",                                                             \
            .attrs = "Tin: list(type) >= 0; Tout: list(type) >= 0; functions: list(func)",         \
            .flags = RO_PLUGIN_GENERATED | RO_PLUGIN_STATEFUL,                                     \
            .kernel = (ro_plugin_fn *)(function),                                                  \
        };                                                                                         \
        return api->add_op(plugin, &op);                                                           \
    }
