/*
 * Fits a line to points on y = 3x + 2, and saves its slope `w` and its intercept `b`.
 *
 *     cc train.c $(pkg-config --cflags --libs rawops) -o train && ./train line.safetensors
 */
#include <stdio.h>
#include <stdlib.h>

#include <rawops.h>

enum { POINTS = 16, STEPS = 200 };

static ro_context *context;

/* The tensors of the current step. They are released together at its end. */
static ro_tensor *temporaries[16];
static int num_temporaries;

static void check(int failed) {
    if (failed) {
        fprintf(stderr, "train: %s\n", ro_error_message());
        exit(EXIT_FAILURE);
    }
}

static ro_tensor *temporary(ro_tensor *tensor) {
    check(!tensor);
    return temporaries[num_temporaries++] = tensor;
}

/* An op with two inputs. A variable stands for its value. */
static ro_tensor *op(const char *name, ro_tensor *x, ro_tensor *y) {
    ro_call *call = ro_call_new(name);
    check(!call);

    ro_tensor *result = ro_operate(context, call, x, y);
    ro_release(call);
    return temporary(result);
}

static ro_tensor *new_variable(void) {
    ro_tensor *variable = ro_variable_new(context, RO_FLOAT32, NULL);
    ro_tensor *zero = temporary(ro_tensor_from_float(RO_FLOAT32, 0));

    check(!variable || ro_variable_assign(context, variable, zero, 1));
    return variable;
}

/* One step of gradient descent on the mean squared error, which it returns. */
static double step(ro_tensor *const model[2], ro_tensor *x, ro_tensor *y) {
    ro_tape *tape = ro_tape_new(NULL);
    check(!tape || ro_tape_watch(tape, model[0]) || ro_tape_watch(tape, model[1]));

    check(ro_tape_begin(tape));
    ro_tensor *guess = op("AddV2", op("Mul", model[0], x), model[1]);
    ro_tensor *axis = temporary(ro_tensor_from_int(RO_INT32, 0));
    ro_tensor *loss = op("Mean", op("SquaredDifference", guess, y), axis);
    check(ro_tape_end(tape));

    ro_tensor *gradients[2], *rate = temporary(ro_tensor_from_float(RO_FLOAT32, 0.2));
    check(ro_tape_gradient(tape, context, &loss, NULL, 1, model, 2, gradients, NULL));

    ro_call *descend = ro_call_new("ResourceApplyGradientDescent");
    for (int i = 0; i < 2; i++) {
        ro_tensor *inputs[] = {model[i], rate, temporary(gradients[i])};
        check(!descend || ro_execute(context, descend, inputs, 3, NULL, 0));
    }

    double value;
    check(ro_tensor_get_float(loss, 0, &value));

    ro_release(descend);
    ro_release(tape);
    while (num_temporaries > 0)
        ro_release(temporaries[--num_temporaries]);
    return value;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: train FILE.safetensors\n");
        return EXIT_FAILURE;
    }

    float xs[POINTS], ys[POINTS];
    for (int i = 0; i < POINTS; i++) {
        xs[i] = 2.0f * i / POINTS - 1;
        ys[i] = 3 * xs[i] + 2;
    }

    const int64_t dims[] = {POINTS};
    ro_tensor *x = ro_tensor_from_data(RO_FLOAT32, dims, 1, xs, sizeof xs);
    ro_tensor *y = ro_tensor_from_data(RO_FLOAT32, dims, 1, ys, sizeof ys);
    context = ro_context_new();
    check(!x || !y || !context);

    const char *names[] = {"w", "b"};
    ro_tensor *model[] = {new_variable(), new_variable()};
    for (int i = 0; i <= STEPS; i++) {
        double loss = step(model, x, y);
        if (i % 50 == 0)
            printf("step %3d: loss %.6f\n", i, loss);
    }
    check(ro_save(context, argv[1], RO_SAFETENSORS, names, model, 2));

    ro_release(model[0]);
    ro_release(model[1]);
    ro_release(x);
    ro_release(y);
    ro_release(context);
    return EXIT_SUCCESS;
}
