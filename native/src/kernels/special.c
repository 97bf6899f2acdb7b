/* The series and continued fractions are those of the NIST Digital Library (DLMF). */
#include "kernels/special.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* A sum that has not settled after this many terms gives NaN. */
#ifndef RO_MOST_TERMS
#define RO_MOST_TERMS 200000
#endif

/* From here on, the asymptotic series of the gamma family are exact to a double. */
enum { ASYMPTOTIC = 16 };

/* B2, B4, B6 and so on. */
static const double bernoulli[] = {
    1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510,
};

static bool is_whole(double x) {
    return x == floor(x);
}

/* ---- Inverse error functions ---------------------------------------------------------------- */

/* Newton's method settles within so many steps from the starts below. */
enum { NEWTON_STEPS = 6 };

/* For y up to a half. The logarithm of erfc is concave, so the steps come down from above. */
static double inverse_erfc(double y) {
    double x = sqrt(-log(y));

    for (int32_t i = 0; i < NEWTON_STEPS && erfc(x) > 0; i++)
        x += log(erfc(x) / y) * erfc(x) / (M_2_SQRTPI * exp(-x * x));
    return x;
}

static double inverse_erf(double y) {
    double x = y / M_2_SQRTPI;

    if (fabs(y) > 0.5)
        return copysign(inverse_erfc(1 - fabs(y)), y);
    for (int32_t i = 0; i < NEWTON_STEPS && x != 0; i++)
        x -= (erf(x) - y) / (M_2_SQRTPI * exp(-x * x));
    return x;
}

static double normal_quantile(double p) {
    return M_SQRT2 * (p < 0.25 ? -inverse_erfc(2 * p) : inverse_erf(2 * p - 1));
}

/* ---- Gamma and zeta ------------------------------------------------------------------------- */

static double log_gamma(double x) {
    return ro_log_gamma(x);
}

/* DLMF 5.5.4, 5.5.2 and 5.11.2. */
static double digamma(double x) {
    double sum = 0, power = 1;

    if (x <= 0) {
        if (is_whole(x))
            return x == 0 ? -1 / x : NAN;
        sum = -M_PI / tan(M_PI * (x - round(x)));
        x = 1 - x;
    }
    while (x < ASYMPTOTIC)
        sum -= 1 / x++;

    for (int32_t k = 0; k < RO_COUNT(bernoulli); k++) {
        power /= x * x;
        sum -= bernoulli[k] * power / (2 * k + 2);
    }
    return sum + log(x) - 0.5 / x;
}

/* The first terms, and the Euler-Maclaurin formula for the rest. q is positive. */
static double zeta_sum(double x, double q) {
    double sum = 0;

    for (int32_t i = 0; i < ASYMPTOTIC; i++)
        sum += pow(q++, -x);

    double last = pow(q, -x), term = last * x / (2 * q);
    if (last == 0)
        return sum + pow(q, 1 - x) / (x - 1);

    sum += last * (q / (x - 1) + 0.5);
    for (int32_t k = 0; k < RO_COUNT(bernoulli); k++) {
        sum += bernoulli[k] * term;
        term *= (x + 2 * k + 1) * (x + 2 * k + 2) / ((2 * k + 3) * (2 * k + 4) * q * q);
    }
    return sum;
}

static double zeta(double x, double q) {
    if (x <= 1)
        return x == 1 ? INFINITY : NAN;
    if (q > 0)
        return zeta_sum(x, q);
    if (is_whole(q))
        return is_whole(x / 2) ? INFINITY : NAN;
    if (!is_whole(x))
        return NAN;

    /* The terms with a negative base are the start of a mirrored sum. */
    double fraction = q - floor(q), mirrored = zeta_sum(x, 1 - fraction) - zeta_sum(x, 1 - q);
    return zeta_sum(x, fraction) + (is_whole(x / 2) ? mirrored : -mirrored);
}

static double polygamma(double n, double x) {
    if (n < 0 || !is_whole(n))
        return NAN;
    if (n == 0)
        return digamma(x);
    return (is_whole(n / 2) ? -1 : 1) * tgamma(n + 1) * zeta(n + 1, x);
}

/* ---- Incomplete gamma and beta functions ---------------------------------------------------- */

/* DLMF 8.7.1, without its leading factor. */
static double complex gamma_series(double complex a, double x) {
    double complex term = 1 / a, sum = term;

    for (int32_t n = 1; n < RO_MOST_TERMS; n++) {
        term *= x / (a + n);
        sum += term;
        if (creal(term) <= DBL_EPSILON / 4 * creal(sum))
            return sum;
    }
    return NAN;
}

/* The even part of DLMF 8.9.2, by Lentz's method. */
static double complex gamma_fraction(double complex a, double x) {
    double complex b = x + 1 - a, ahead = b, behind = 0, value = b;

    for (int32_t n = 1; n < RO_MOST_TERMS; n++) {
        b += 2;
        behind = 1 / (b + n * (a - n) * behind);
        ahead = b + n * (a - n) / ahead;

        double complex change = ahead * behind;
        value *= change;
        if (fabs(creal(change) - 1) <= DBL_EPSILON &&
            fabs(cimag(change)) <= 4 * DBL_EPSILON * cimag(a))
            return 1 / value;
    }
    return NAN;
}

typedef struct gamma_parts {
    double lower, upper;
    double slope; /* Of `lower`, by a. */
} gamma_parts;

/* DLMF 8.12, for a large a and an x near it, where those two would take some sqrt(a) terms. */
static gamma_parts uniform_gamma(double a, double x) {
    static const double first[] = {1.0 / 25515, -139.0 / 777600, 1.0 / 2835, 1.0 / 864,
                                   -2.0 / 135,  1.0 / 12,        -1.0 / 3};
    double mu = (x - a) / a, square = 0, c0 = 0;

    /* The series of 2 (mu - log(1 + mu)) / mu^2, since the difference itself would cancel. */
    for (int32_t k = 20; k >= 0; k--)
        square = 2.0 / (k + 2) - mu * square;

    double eta = mu * sqrt(square), log_over_eta = 1 / sqrt(square) - eta / 2;
    for (int32_t k = 0; k < RO_COUNT(first); k++)
        c0 = c0 * eta + first[k];

    double c = c0 + (-1.0 / 540 + eta * (-1.0 / 288 + eta / 378)) / a;
    double c_slope = -(1.0 / 12 - 4 * eta / 135) * (log_over_eta + eta / 2) / a;
    double density = exp(-a * eta * eta / 2) / sqrt(2 * M_PI * a), s = eta * sqrt(a / 2);

    return (gamma_parts){erfc(-s) / 2 - density * c, erfc(s) / 2 + density * c,
                         -density * (log_over_eta + c * (log1p(mu) - 0.5 / a) + c_slope)};
}

/* A tiny imaginary step in a carries the derivative through either expansion. */
static gamma_parts incomplete_gamma(double a, double x) {
    const double step = 0x1p-200;

    if (!(a > 0 && x >= 0))
        return (gamma_parts){NAN, NAN, NAN};
    if (x == 0 || isinf(x))
        return (gamma_parts){x > 0, x == 0, 0};
    if (a >= 1e5 && fabs(x - a) < 0.15 * a)
        return uniform_gamma(a, x);

    bool is_lower = x < a + 1;
    double complex sum = (is_lower ? gamma_series : gamma_fraction)(a + step * I, x);
    double part = exp(a * log(x) - x - log_gamma(a)) * creal(sum);
    double slope = part * (log(x) - digamma(a) + cimag(sum) / step / creal(sum));

    return is_lower ? (gamma_parts){part, 1 - part, slope} : (gamma_parts){1 - part, part, -slope};
}

static double lower_gamma(double a, double x) {
    return incomplete_gamma(a, x).lower;
}

static double upper_gamma(double a, double x) {
    return incomplete_gamma(a, x).upper;
}

static double lower_gamma_slope(double a, double x) {
    return incomplete_gamma(a, x).slope;
}

/* DLMF 8.17.22, by Lentz's method. */
static double beta_fraction(double a, double b, double x) {
    double ahead = 1, behind = 0, value = 1;

    for (int32_t n = 1; n < RO_MOST_TERMS; n++) {
        double m = floor(n / 2.0), top = n % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        double d = top * x / ((a + n - 1) * (a + n));

        behind = 1 / (1 + d * behind);
        ahead = 1 + d / ahead;
        value *= ahead * behind;
        if (!(fabs(ahead * behind - 1) > DBL_EPSILON)) {
            double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
            return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * value);
        }
    }
    return NAN;
}

static double incomplete_beta(double a, double b, double x) {
    if (!(a >= 0 && b >= 0 && a + b > 0 && x >= 0 && x <= 1))
        return NAN;
    if (a == 0 || b == 0) /* All of the distribution is at one end. */
        return a == 0;
    if (x == 0 || x == 1)
        return x;
    return x < (a + 1) / (a + b + 2) ? beta_fraction(a, b, x) : 1 - beta_fraction(b, a, 1 - x);
}

/* ---- Bessel functions ----------------------------------------------------------------------- */

/* exp(-x) I(x) of order 0 or 1, where x is not negative: DLMF 10.25.2, and far out 10.40.1. */
static double scaled_bessel(int32_t order, double x) {
    bool is_far = x > 25;
    double term = is_far ? 1 / sqrt(2 * M_PI * x) : exp(-x) * (order ? x / 2 : 1), sum = term;

    for (int32_t k = 1; fabs(term) > DBL_EPSILON / 4 * sum; k++) {
        term *= is_far ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x)
                       : x * x / (4 * k * (k + order));
        sum += term;
    }
    return sum;
}

static double bessel_i0e(double x) {
    return scaled_bessel(0, fabs(x));
}

static double bessel_i1e(double x) {
    return copysign(scaled_bessel(1, fabs(x)), x);
}

/* ---- Loops ---------------------------------------------------------------------------------- */

#define AT(operand) (*(double *)(data[operand] + i * steps[operand]))
#define LOOP(name, ...)                                                                            \
    void ro_##name##_loop(char *const *data, const int64_t *steps, int64_t count) {                \
        for (int64_t i = 0; i < count; i++)                                                        \
            AT(0) = name(__VA_ARGS__);                                                             \
    }

LOOP(tan, AT(1))
LOOP(asin, AT(1))
LOOP(acos, AT(1))
LOOP(atan, AT(1))
LOOP(sinh, AT(1))
LOOP(cosh, AT(1))
LOOP(asinh, AT(1))
LOOP(acosh, AT(1))
LOOP(atanh, AT(1))
LOOP(log_gamma, AT(1))
LOOP(digamma, AT(1))
LOOP(bessel_i0e, AT(1))
LOOP(bessel_i1e, AT(1))
LOOP(inverse_erf, AT(1))
LOOP(normal_quantile, AT(1))
LOOP(nextafter, AT(1), AT(2))
LOOP(atan2, AT(1), AT(2))
LOOP(zeta, AT(1), AT(2))
LOOP(polygamma, AT(1), AT(2))
LOOP(lower_gamma, AT(1), AT(2))
LOOP(upper_gamma, AT(1), AT(2))
LOOP(lower_gamma_slope, AT(1), AT(2))
LOOP(incomplete_beta, AT(1), AT(2), AT(3))

#undef AT
#define AT(operand) (*(float *)(data[operand] + i * steps[operand]))
LOOP(nextafterf, AT(1), AT(2))
