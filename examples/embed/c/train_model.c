/*
 * Loads the model that export_model.py saved, trains it on points of y = x * x, and saves it for
 * Python or TensorFlow.
 *
 *     ./train_model untrained trained
 */
#include <stdio.h>
#include <stdlib.h>

#include <rawops.h>

enum { POINTS = 21, STEPS = 1000 };

static void check(int failed) {
    if (failed) {
        fprintf(stderr, "train_model: %s\n", ro_error_message());
        exit(EXIT_FAILURE);
    }
}

static void list_signatures(const ro_model *model) {
    for (int32_t i = 0; i < ro_model_num_signatures(model); i++) {
        const char *name = ro_model_signature_name(model, i);

        printf("%s takes", name);
        for (int32_t input = 0; input < ro_signature_count(model, name, RO_INPUTS); input++)
            printf(" %s (%s)", ro_signature_key(model, name, RO_INPUTS, input),
                   ro_dtype_name(ro_signature_dtype(model, name, RO_INPUTS, input)));
        printf("\n");
    }
}

static void train(const ro_model *model) {
    float xs[POINTS], ys[POINTS];
    for (int i = 0; i < POINTS; i++) {
        xs[i] = (float)i / 10 - 1;
        ys[i] = xs[i] * xs[i];
    }

    const int64_t dims[] = {POINTS, 1};
    const char *keys[] = {"x", "y"};
    ro_tensor *inputs[] = {ro_tensor_from_data(RO_FLOAT32, dims, 2, xs, sizeof xs),
                           ro_tensor_from_data(RO_FLOAT32, dims, 2, ys, sizeof ys)};

    for (int step = 0; step <= STEPS; step++) {
        ro_tensor *loss;
        check(ro_model_call(model, "train", keys, inputs, 2, NULL, &loss, 1));
        if (step % 250 == 0)
            printf("step %4d: loss %.3f\n", step, *(const float *)ro_tensor_data(loss));
        ro_release(loss);
    }
    ro_release(inputs[0]);
    ro_release(inputs[1]);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: train_model MODEL NEW_MODEL\n");
        return EXIT_FAILURE;
    }

    ro_model *model = ro_model_load(argv[1], NULL);
    check(!model);
    list_signatures(model);
    train(model);
    check(ro_model_save(model, argv[2]));

    ro_release(model);
    return EXIT_SUCCESS;
}
