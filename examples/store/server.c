/*
 * What server.py does, in C.
 *
 *     cc server.c $(rawops config --cflags --libs) -o server && ./server FOLDER
 */
#include <inttypes.h>
#include <rawops.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int succeeded) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", ro_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(int count, char **arguments) {
    ro_store *store = ro_store_open(count > 1 ? arguments[1] : NULL, RO_STORE_READ_ONLY, -1);
    ro_tensor *model[2], *values[2];

    check(store != NULL);
    check((model[0] = ro_store_variable(store, "weights", NULL)) != NULL);
    check((model[1] = ro_store_variable(store, "optimizer._iterations", NULL)) != NULL);

    for (double x; scanf("%lf", &x) == 1;) {
        double weights[3];
        int64_t steps;

        check(ro_snapshot(model, 2, values) == RO_OK);
        for (int i = 0; i < 3; i++)
            check(ro_tensor_get_float(values[0], i, &weights[i]) == RO_OK);
        check(ro_tensor_get_int(values[1], 0, &steps) == RO_OK);

        printf("%.6f %" PRId64 "\n", weights[0] + weights[1] * x + weights[2] * x * x, steps);
        fflush(stdout);
        ro_release(values[0]);
        ro_release(values[1]);
    }

    check(ro_store_close(store) == RO_OK);
    ro_release(model[0]);
    ro_release(model[1]);
    ro_release(store);
    return 0;
}
