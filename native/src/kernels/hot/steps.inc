/* No test in these loops changes from one element to the next, so the compiler lifts them out. */
#if IS_FLOAT

static void TYPED(descent)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T rate = (T)step->rate;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        weights[i] -= gradient[i] * rate;
}

static void TYPED(momentum)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *velocity = (T *)arrays[RO_VELOCITY];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T rate = (T)step->rate, momentum = (T)step->momentum;
    const bool nesterov = step->nesterov;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], speed = velocity[i] * momentum + g;

        velocity[i] = speed;
        weights[i] -= nesterov ? g * rate + speed * momentum * rate : speed * rate;
    }
}

static void TYPED(keras_momentum)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *velocity = (T *)arrays[RO_VELOCITY];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T rate = (T)step->rate, momentum = (T)step->momentum;
    const bool nesterov = step->nesterov;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T push = gradient[i] * rate, speed = velocity[i] * momentum - push;

        velocity[i] = speed;
        weights[i] += nesterov ? speed * momentum - push : speed;
    }
}

static void TYPED(adagrad)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *square = (T *)arrays[RO_SQUARE];
    const T *gradient = (T *)arrays[RO_GRADIENT], *squared = (T *)arrays[RO_GRADIENT_SQUARE];
    const T rate = (T)step->rate;
    const T in_root = (T)step->epsilon_in_root, after_root = (T)step->epsilon_after_root;
    const bool keeps_slots = step->keeps_slots;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], total = square[i];

        if (!keeps_slots)
            square[i] = total += squared ? squared[i] : g * g;
        weights[i] -= g * rate / (sqrt(total + in_root) + after_root);
    }
}

static void TYPED(rmsprop)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *velocity = (T *)arrays[RO_VELOCITY];
    T *mean = (T *)arrays[RO_MEAN], *square = (T *)arrays[RO_SQUARE];
    const T *gradient = (T *)arrays[RO_GRADIENT], *squared = (T *)arrays[RO_GRADIENT_SQUARE];
    const T rate = (T)step->rate, momentum = (T)step->momentum, epsilon = (T)step->epsilon_in_root;
    const T decay = (T)step->square_decay, gain = (T)(1 - step->square_decay);

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], spread = square[i] * decay + (squared ? squared[i] : g * g) * gain;

        square[i] = spread;
        if (mean) {
            T center = mean[i] * decay + g * gain;
            mean[i] = center;
            spread -= center * center;
        }

        T change = g * rate / sqrt(spread + epsilon);
        if (velocity)
            velocity[i] = change += velocity[i] * momentum;
        weights[i] -= change;
    }
}

static void TYPED(adam)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *peak = (T *)arrays[RO_PEAK];
    T *mean = (T *)arrays[RO_MEAN], *square = (T *)arrays[RO_SQUARE];
    const T *gradient = (T *)arrays[RO_GRADIENT], *squared = (T *)arrays[RO_GRADIENT_SQUARE];
    const T rate = (T)step->rate, epsilon = (T)step->epsilon_after_root;
    const T mean_decay = (T)step->mean_decay, mean_gain = (T)(1 - step->mean_decay);
    const T square_gain = (T)(1 - step->square_decay);
    const bool nesterov = step->nesterov;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i];
        T direction = mean[i] += (g - mean[i]) * mean_gain;
        T spread = square[i] += ((squared ? squared[i] : g * g) - square[i]) * square_gain;

        if (peak)
            peak[i] = spread = peak[i] > spread ? peak[i] : spread;
        if (nesterov)
            direction = g * mean_gain + direction * mean_decay;
        weights[i] -= direction * rate / (sqrt(spread) + epsilon);
    }
}

static void TYPED(totals)(const ro_step *step, char *const *arrays, int64_t count) {
    T *sum = (T *)arrays[RO_MEAN], *square = (T *)arrays[RO_SQUARE];
    const T *gradient = (T *)arrays[RO_GRADIENT];

    (void)step;
    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        sum[i] += gradient[i];
        square[i] += gradient[i] * gradient[i];
    }
}

#endif
