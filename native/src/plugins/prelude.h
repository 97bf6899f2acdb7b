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

#define RO_TEMPLATE "plugins/prelude.inc"
#include "kernels/each_number.inc"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SHAPE(rank, ...) ((ro_shape){rank, (const int64_t[]){__VA_ARGS__}})

/* A failure goes to the function's end, which empties every box and list. */
#define TRY(call)                                                                                  \
    if (!LIKELY((status = (call)) == RO_OK))                                                       \
    goto done

/* Each turn of a loop spends this much, and now and then the host may stop the run. */
#define SPEND(amount)                                                                              \
    if (!LIKELY((effort += (amount)) < 1 << 18)) {                                                 \
        effort = 0;                                                                                \
        TRY(ro->poll(machine));                                                                    \
    }

static __attribute__((noinline)) void drop(ro_tensor **box) {
    ro_unref(*box);
    *box = NULL;
}

/* The bits that any item has. */
static inline uint8_t states_in(const ro_dense_list *list) {
    uint8_t states = 0;

    for (int64_t i = 0; i < list->capacity; i++)
        states |= list->states[i];
    return states;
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
