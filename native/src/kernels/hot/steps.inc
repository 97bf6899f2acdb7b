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

static void TYPED(adamax)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *mean = (T *)arrays[RO_MEAN];
    T *peak = (T *)arrays[RO_PEAK];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T rate = (T)step->rate, epsilon = (T)step->epsilon_after_root;
    const T gain = (T)(1 - step->mean_decay), decay = (T)step->square_decay;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], direction = mean[i] += (g - mean[i]) * gain;
        T faded = peak[i] * decay, spread = peak[i] = faded > fabs(g) ? faded : fabs(g);

        weights[i] -= rate * (direction / (spread + epsilon));
    }
}

/* RO_VELOCITY has the moving mean of the squared changes. */
static void TYPED(adadelta)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *square = (T *)arrays[RO_SQUARE];
    T *moved = (T *)arrays[RO_VELOCITY];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T rate = (T)step->rate, epsilon = (T)step->epsilon_in_root;
    const T decay = (T)step->square_decay, gain = (T)(1 - step->square_decay);

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], spread = square[i] = square[i] * decay + g * g * gain;
        T change = sqrt(moved[i] + epsilon) / sqrt(spread + epsilon) * g;

        moved[i] = moved[i] * decay + change * change * gain;
        weights[i] -= change * rate;
    }
}

/* x moved toward 0, and no further. NaN stays. */
static inline T TYPED(shrunk)(T x, T by) {
    return x - (x > by ? by : x < -by ? -by : x);
}

static void TYPED(proximal)(const ro_step *step, char *const *arrays, int64_t count) {
    T *weights = (T *)arrays[RO_WEIGHTS], *square = (T *)arrays[RO_SQUARE];
    const T *gradient = (T *)arrays[RO_GRADIENT];
    const T full_rate = (T)step->rate, l1 = step->l1 > 0 ? (T)step->l1 : 0, l2 = (T)step->l2;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], rate = square ? full_rate / sqrt(square[i] += g * g) : full_rate;

        weights[i] = TYPED(shrunk)(weights[i] - g * rate, rate * l1) / (1 + rate * l2);
    }
}

/* RO_MEAN has the linear term. The usual power is a square root, which vectors can take. */
static inline void TYPED(ftrl_with)(const ro_step *step, char *const *arrays, int64_t count,
                                    bool takes_roots) {
    T *weights = (T *)arrays[RO_WEIGHTS], *square = (T *)arrays[RO_SQUARE];
    T *linear = (T *)arrays[RO_MEAN];
    const T *gradient = (T *)arrays[RO_GRADIENT], *squared = (T *)arrays[RO_GRADIENT_SQUARE];
    const T scale = step->scales_linear ? (T)step->rate : 1;
    const T rate = step->scales_linear ? 1 : (T)step->rate, power = (T)-step->rate_power;
    const T l1 = (T)step->l1 * scale, l2 = 2 * (T)step->l2 * scale, pull = 2 * (T)step->shrinkage;

    RO_INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        T g = gradient[i], w = weights[i], before = square[i];
        T after = square[i] = before + (squared ? squared[i] : g * g);
        T old_size = takes_roots ? sqrt(before) : pow(before, power);
        T size = takes_roots ? sqrt(after) : pow(after, power);
        T sum = linear[i] += (g + pull * w) * scale - (size - old_size) / rate * w;
        T excess = TYPED(shrunk)(-sum, l1), optimum = excess / (size / rate + l2);

        weights[i] = excess == 0 ? 0 : optimum;
    }
}

static void TYPED(ftrl)(const ro_step *step, char *const *arrays, int64_t count) {
    if (step->rate_power == -0.5)
        TYPED(ftrl_with)(step, arrays, count, true);
    else
        TYPED(ftrl_with)(step, arrays, count, false);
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
