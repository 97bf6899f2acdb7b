#include "ops/host.h"

#include "core/memory.h"

static _Atomic(ro_kernel_fn) host_kernel;

void ro_set_host_kernel(ro_kernel_fn kernel) {
    atomic_store(&host_kernel, kernel);
}

static ro_status accept_output(ro_run *run, int32_t index, const ro_tensor *given) {
    const ro_tensor *declared = run->out[index];
    ro_dtype dtype = ro_output_dtype(run, index);

    RO_TRY(ro_expect_tensor(given, "an output of the host's"));
    if (given->dtype != dtype || (declared && !ro_shape_equal(given->shape, declared->shape)))
        return ro_invalid("output %d must be %s of shape %s, but the host gave %s of shape %s",
                          index, ro_dtype_name(dtype),
                          ro_shape_text(declared ? declared->shape : RO_ANY_SHAPE),
                          ro_dtype_name(given->dtype), ro_shape_text(given->shape));
    return ro_output_same(run, index, given);
}

ro_status ro_run_by_host(ro_run *run) {
    ro_kernel_fn kernel = atomic_load(&host_kernel);
    if (!kernel)
        return ro_fail(RO_UNIMPLEMENTED, "the library leaves this op to its host, such as Python: "
                                         "see ro_set_host_kernel");

    ro_call *call = ro_call_with(run->op, run->attrs);
    ro_tensor **outputs = call ? ro_calloc(run->num_outputs, sizeof(ro_tensor *)) : NULL;
    ro_status status =
        outputs ? kernel(run->context, call, run->in, run->num_inputs, outputs, run->num_outputs)
                : ro_failure();
    if (status != RO_OK && status != ro_error_code())
        ro_error_format(status, "the host's kernel failed");

    for (int32_t i = 0; outputs && i < run->num_outputs; i++) {
        if (status == RO_OK)
            status = accept_output(run, i, outputs[i]);
        ro_unref(outputs[i]);
    }
    ro_free(outputs);
    ro_unref(call);
    return status;
}

/* ---- The host's objects as tensors ---------------------------------------------------------- */

typedef struct host_object {
    ro_object object;
    void *user;
    void (*release)(void *user);
} host_object;

static void destroy_host_object(void *object) {
    host_object *held = object;

    if (held->release)
        held->release(held->user);
    ro_free(held);
}

static const ro_class host_class = {.name = "an object of the host's",
                                    .destroy = destroy_host_object};

ro_tensor *ro_tensor_from_host(void *user, void (*release)(void *user)) {
    host_object *held = ro_object_new(&host_class, sizeof *held);

    if (held) {
        held->user = user;
        held->release = release;
    } else if (release) {
        release(user);
    }
    return ro_tensor_wrap(RO_VARIANT, held);
}

void *ro_tensor_host(const ro_tensor *tensor) {
    if (ro_expect_tensor(tensor, "tensor"))
        return NULL;

    const host_object *held = ro_tensor_unwrap(tensor);
    return ro_expect(held, &host_class, "what the tensor holds") ? NULL : held->user;
}
