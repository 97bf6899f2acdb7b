/* A SavedModel. The samples are two that TensorFlow made, and their folders have the rest. */
#include "core/memory.h"
#include "draw.h"
#include "io/file.h"
#include "mutate.h"

enum { MOST_PORTS = 8, MOST_OBJECTS = 32 };

static const char *const files[] = {FILES "/sessions_model/saved_model.pb",
                                    FILES "/objects_model/saved_model.pb"};

void write_sample(ro_writer *sample) {
    ro_source file;
    uint8_t *data;

    EXPECT(ro_source_open(&file, files[one_in(4)]) == RO_OK);
    EXPECT(ro_source_load(&file, 0, file.size, &data) == RO_OK);
    ro_put(sample, data, file.size);
    ro_free(data);
    ro_source_close(&file);
}

void write_mutant(ro_writer *mutant, ro_bytes input) {
    mutate_message(mutant, input,
                   "serve|train|rawops 2|serving_default|__saved_model_init_op|legacy_init_op|"
                   "table_initializer|saved_model_assets|..|../saved_model.pb|words.txt|x:0|w|^w|"
                   "init|NoOp|Identity|RestoreV2|SaveV2|Const|_create_resource|_initialize|"
                   "/.ATTRIBUTES/|StatefulPartitionedCall");
}

static ro_tensor *input_for(const ro_model *model, const char *signature, int32_t index) {
    int64_t dims[RO_MAX_RANK];
    int32_t rank;

    EXPECT(ro_signature_shape(model, signature, RO_INPUTS, index, dims, &rank) == RO_OK);
    for (int32_t i = 0; i < rank; i++)
        dims[i] = dims[i] == RO_UNKNOWN ? 2 : dims[i];
    return keep(ro_tensor_new(ro_signature_dtype(model, signature, RO_INPUTS, index), dims,
                              (int32_t)ro_max(rank, 0)));
}

static void call(const ro_model *model, const char *signature) {
    ro_tensor *inputs[MOST_PORTS], *outputs[MOST_PORTS];
    int32_t num_inputs = ro_signature_count(model, signature, RO_INPUTS);
    int32_t num_outputs = ro_signature_count(model, signature, RO_OUTPUTS);

    EXPECT(num_inputs >= 0 && num_outputs >= 0);
    keep(ro_signature_missing_ops(model, signature));
    if (num_inputs > MOST_PORTS || num_outputs > MOST_PORTS)
        return;

    for (int32_t i = 0; i < num_inputs; i++)
        inputs[i] = input_for(model, signature, i);
    if (ro_model_call(model, signature, NULL, inputs, num_inputs, NULL, outputs, num_outputs))
        return;
    for (int32_t i = 0; i < num_outputs; i++)
        EXPECT(keep(outputs[i]) != NULL);
}

void fuzz_one(ro_bytes input) {
    enum { LARGEST_OF_SESSIONS = 30000 };

    seed_choices(input.size);
    if (one_in(16))
        fail_allocation(1 + draw(4096));

    const char *file = files[input.size > LARGEST_OF_SESSIONS];
    ro_model *model = keep(ro_model_open(file, NULL, input.data, input.size));
    if (!model || ro_model_start(model, NULL, NULL))
        return;

    for (int32_t i = 0; i < ro_min(ro_model_num_signatures(model), MOST_PORTS); i++)
        call(model, ro_model_signature_name(model, i));
    for (int32_t i = 0; i < ro_min(ro_model_num_variables(model), MOST_PORTS); i++)
        keep(ro_model_variable(model, ro_model_variable_name(model, i)));
    for (int32_t id = 0; id < MOST_OBJECTS; id++)
        keep(ro_model_object(model, id));
}
