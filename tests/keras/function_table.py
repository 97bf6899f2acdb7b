"""Calls of `keras.ops`. `record.py` keeps what TensorFlow's backend gives for them."""

import numpy as np

_random = np.random.RandomState(0)


def _floats(*shape, low=-2, high=2):
    return _random.uniform(low, high, shape).astype("float32")


# The names that a call may use. When it is traced, the first length of each is unknown.
INPUTS = {
    "x": _floats(2, 3),
    "y": _floats(2, 3),
    "p": _floats(2, 3, low=0.1, high=0.9),
    "v": _floats(5),
    "t": _floats(2, 3, 2),
    "m": _floats(2, 3, 3) + 3 * np.eye(3, dtype="float32"),
    "odd": np.float32([[np.nan, np.inf, -0.0], [-np.inf, 1.5, 2.5]]),
    "i": np.int32([[3, -4, 0], [6, 2, 2]]),
    "j": np.int32([2, 0]),
    "u": np.uint8([[1, 200, 0], [7, 7, 90]]),
    "b": np.array([[True, False, True], [False, False, True]]),
    "row": _floats(1, 6, 2),
    "img": _floats(1, 4, 5, 3, low=0, high=1),
    "vol": _floats(1, 3, 2, 3, 2),
    "heads": _floats(1, 3, 2, 2),
    "logits": _floats(2, 5, 3),
}
CONSTANTS = {
    "np": np,
    "k1": _floats(3, 2, 2),
    "k2": _floats(2, 3, 3, 1),
    "k3": _floats(2, 2, 2, 2, 1),
    "corners": np.float32([[0, 0], [4, 0], [0, 3], [4, 3]]),
}


def _each(names, *arguments):
    return [f"{name}({each})" for name in names.split() for each in arguments]


CALLS = [
    *_each("add subtract multiply maximum minimum", "x, y[:1]", "i, 2.5", "u, i"),
    *_each("divide divide_no_nan floor_divide mod arctan2 logaddexp logaddexp2", "x, y"),
    *_each("equal not_equal less less_equal greater greater_equal", "i, 2"),
    *_each("bitwise_and bitwise_or bitwise_xor", "i, 6"),
    *_each("left_shift right_shift", "u, 2"),
    *_each("logical_and logical_or logical_xor", "b, i"),
    *_each("sqrt log log1p log2 log10 arcsin arccos arctanh reciprocal rsqrt erfinv", "p"),
    *_each("exp exp2 expm1 sin cos tan sinc sinh cosh tanh arctan arcsinh erf erfc", "x"),
    *_each("ceil floor trunc round square real imag copy i0", "x"),
    *_each("abs negative sign", "x", "i"),
    *_each("isnan isinf isposinf isneginf isfinite signbit nan_to_num isreal", "odd"),
    *_each("relu relu6 sigmoid softplus softsign silu log_sigmoid selu gelu elu celu", "x"),
    *_each("hard_sigmoid hard_silu hard_tanh hard_shrink soft_shrink tanh_shrink", "x"),
    *_each("leaky_relu sparse_plus sparse_sigmoid sparsemax squareplus", "x"),
    *_each("softmax log_softmax", "x", "t, axis=1", "x, axis=None"),
    *_each("sum prod mean max min var std ptp median logsumexp", "x", "t, (0, -1), True"),
    *_each("sum mean max all any count_nonzero cumsum", "b, 1"),
    *_each("argmax argmin", "x", "x, 0, True"),
    *_each("cumsum cumprod sort argsort flip", "x, 1"),
    *_each("zeros_like ones_like ravel nonzero tril triu diagonal trace transpose", "i"),
    *_each("concatenate stack hstack vstack dstack", "[x, i]"),
    *_each("matmul dot", "x, m[0]", "x, m", "v, v", "u, transpose(u)"),
    *_each("inner vdot outer kron cross cdist append", "x, y"),
    *_each("quantile", *(f"t, [0.3, 0.9], 1, '{m}'" for m in ("linear", "midpoint", "nearest"))),
    *_each("pad", *(f"x, [[1, 0], [2, 1]], '{m}'" for m in ("constant", "reflect", "symmetric"))),
    *_each("segment_sum segment_max segment_min segment_prod", "v, array([1, 0, 1, 2, 2])"),
    *_each("det inv slogdet linalg.matrix_rank linalg.pinv", "m"),
    *_each(
        "norm", "x", *(f"t, {o}, 1" for o in (1, 3)), *(f"t, {o}, (1, 2)" for o in (1, "'nuc'"))
    ),
    *_each("max_pool average_pool", "row, 2", "img, 3, 2, 'same'", "vol, 2, 1"),
    *_each("adaptive_max_pool adaptive_average_pool", "row, 4", "img, (3, 2)"),
    *_each("conv depthwise_conv", "row, k1, 2", "img, k2, 2, 'same'", "img, k2, dilation_rate=2"),
    *_each("categorical_crossentropy", "softmax(y), x, True", "softmax(y), softmax(x)", "p, p * p"),
    *_each("sparse_categorical_crossentropy", "j, x, True", "j, softmax(x)", "j, p"),
    *_each("binary_crossentropy", "p, x, True", "p, sigmoid(x)", "p, p * p"),
    *_each("image.rgb_to_grayscale image.rgb_to_hsv image.hsv_to_rgb", "img[:, :2, :2]"),
    *_each("image.resize", *(f"img, (2, 3), '{m}', True" for m in ("nearest", "bicubic"))),
    *_each(
        "image.resize", *(f"img, (2, 1), {way}_to_aspect_ratio=True" for way in ("crop", "pad"))
    ),
    *_each(
        "image.affine_transform",
        "img[..., :1], array([0.9, 0.2, -1.3, 0.1, 1.1, 0.4, 0.01, 0]), fill_value=0.5",
        "img[..., :1], array([1, 0, 2.2, 0, 1, -1.9, 0, 0]), 'nearest', 'reflect'",
    ),
    *_each(
        "image.map_coordinates",
        *(f"x, [[-1.2, 0.5], [1.7, 4.4]], 1, '{m}'" for m in ("nearest", "wrap", "mirror")),
    ),
    *_each("random.normal random.uniform random.truncated_normal", "shape(x), 1.0, 2.0, seed=1"),
    *"""
    power(p, x); power(u, 2); arccosh(p + 1); lcm(i, i + 2); heaviside(i, y); nextafter(x, y)
    ldexp(x, i); logical_not(i); bitwise_not(i); isclose(x, x + p * 3e-5); clip(x, -1, 0.5)
    round(x, 1); round(i * 7, -1); elu(x, 0.5); gelu(x, False); glu(t); threshold(x, 0.5, -3)
    gammainc(p, p + 1); hypot(x, y); gcd(i, i + 2); nanmean(odd[:, ::2], 1)
    arange(shape(x)[0]); arange(0, 1, 0.3); linspace(x[0], y[0], 3, axis=1); bartlett(5)
    linspace(0, 1, 4, False, True); logspace(0.0, 2.0, 3); kaiser(4, 2.0); meshgrid(v[:2], x[0])
    zeros(shape(x)); ones((2,), "int8"); full(shape(x), 1.5); full_like(i, 7); size(x)
    eye(shape(x)[0], 3, 1); tri(2, 3); diag(v[:2], -1); vander(v[:3], 3); triu(t, 1)
    reshape(t, (shape(t)[0], -1)); expand_dims(x, (0, -1)); squeeze(x[:, None], 1)
    broadcast_to(x, (1, shape(x)[0], 3)); moveaxis(t, 0, -1); swapaxes(t, 1, 2); rot90(x, 3)
    roll(x, 1); roll(x, (1, -1), (0, 1)); split(x, [1], 1); split(v, 5); tile(x, 2)
    view(i, "int16")
    repeat(x, 2, 0); repeat(x, [1, 0, 2], 1); take(x, [-1, 0], 1); take(x, j); where(b, x, 0)
    take_along_axis(x, j[:, None], 1); take_along_axis(t, abs(i[:1, :, None]) % 2, -1)
    select([b, x > 0], [x, y], 9.0); unravel_index(j, (2, 2)); diff(x, 2); trapezoid(x, y)
    average(x, 1, p); max(x, 1, initial=1.0); bincount(j, minlength=4); bincount(abs(i), x)
    searchsorted(sort(v), x[0]); digitize(x, [-1.0, 0.0, 1.0]); isin(i, j); percentile(v, 40.0)
    unique(i, True, True, True, True); unique(i % 2, axis=1, size=4, fill_value=9); top_k(x, 2)
    in_top_k(j, x, 2); einsum("ab,abc->ca", x, t); tensordot(t, m[0], [[1], [0]])
    matmul(cast(i, "int8"), cast(m[0], "int8")); solve(m, x); solve_triangular(m, t, True)
    cholesky(m @ swapaxes(m, 1, 2), True); eigh(m + swapaxes(m, 1, 2))[0]; abs(qr(m)[1])
    svd(t, compute_uv=False); lstsq(t[0], x[0]); linalg.matrix_power(m, -3)
    linalg.jvp(lambda a: sin(a) * a, (x,), (y,)); one_hot(j, 3, 0); multi_hot(abs(i), 7)
    fft((x, y)); fft2((t, -t)); ifft2((t, -t)); rfft(x, 4); irfft((x, y)); irfft((x, y), 5)
    extract_sequences(v, 2, 2); stft(x, 2, 1, 2); istft((logits, logits), 4, 2, 4)
    conv(vol, k3); conv(transpose(img, (0, 3, 1, 2)), k2, 2, data_format="channels_first")
    separable_conv(row, k1, ones((1, 4, 1))); conv_transpose(row, k1, 2)
    conv_transpose(row, k1, 2, "same", 1); conv_transpose(img[..., :1], k2, padding="same")[..., 0]
    moments(t, [0, 1]); batch_normalization(t, x[0], p[0], 1, y[0], y[1]); psnr(x, y, 2.0)
    dot_product_attention(heads, heads * 2, heads + 1, is_causal=True)
    dot_product_attention(heads, heads, heads, m[:1, None], m[1:, None] > 0, 0.5)
    ctc_loss([[1, 1], [2, 0]], logits, [2, 1], [5, 3]); ctc_decode(logits, [5, 3])
    ctc_decode(logits, [5, 3], "beam_search", 40, 2)[0]
    unfold(heads, 2, padding=1, stride=2); fold(reshape(t, (-1, 4, 3)), (2, 4), 2)
    space_to_depth(heads, 2, "channels_first"); depth_to_space(reshape(t, (-1, 1, 3, 4)), 2)
    image.gaussian_blur(img[..., :1], (3, 3), (1.0, 2.0))
    image.perspective_transform(img[..., :1], corners, corners * 0.8 + 0.3)
    image.scale_and_translate(t, (2, 2, 2), [0.7], [0.2], (1,), "cubic")
    random.dropout(x, 0.5, seed=1); random.shuffle(v, seed=1); random.randint((4,), 0, 9, seed=1)
    """.strip()
    .replace("\n    ", "; ")
    .split("; "),
]


# TensorFlow's gradients of these are zero, or only an approximation.
NO_ORACLE = (
    "ctc_decode",
    "image.affine_transform",
    "image.hsv_to_rgb",
    "image.perspective_transform",
)


def function_of(keras, call):
    """The call as a function that gives a list of tensors, and the inputs that it takes."""
    code = compile(call, call, "eval")
    names = [name for name in INPUTS if name in code.co_names]
    scope = {
        **vars(keras.ops),
        **CONSTANTS,
        "random": keras.random,
    }

    def function(*inputs):
        result = eval(code, scope | dict(zip(names, inputs, strict=True)))
        return [keras.ops.convert_to_tensor(part) for part in keras.tree.flatten(result)]

    return function, [INPUTS[name] for name in names]


def _projection(tf, tensors):
    """One number that depends on every element, each with another weight."""
    flat = tf.concat([tf.reshape(tf.cast(x, "float32"), [-1]) for x in tensors], 0)
    return tf.reduce_sum(flat * tf.cos(tf.cast(tf.range(tf.size(flat)), "float32")))


def with_slope(tf, function, inputs):
    """The results, and a projection of their gradient where there is one."""
    sources = [x for x in inputs if x.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(sources)
        results = function(*inputs)
        total = _projection(tf, results)

    gradients = tape.gradient(total, sources, unconnected_gradients="zero") if sources else [0.0]
    return results, _projection(tf, [tf.convert_to_tensor(each) for each in gradients])


def run(tf):
    answers = {}
    for call in CALLS:
        function, arrays = function_of(tf.keras, call)
        inputs = [tf.constant(array) for array in arrays]
        try:
            results, answers[f"{call}'"] = with_slope(tf, function, inputs)
        except (LookupError, NotImplementedError):  # TensorFlow has no gradient for some ops.
            results = function(*inputs)
        if call.startswith(NO_ORACLE):
            answers.pop(f"{call}'", None)
        answers |= {f"{call}:{number}": result for number, result in enumerate(results)}
    return answers
