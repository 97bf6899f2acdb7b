"""Diagonals, linear systems, determinants and decompositions."""

import numpy as np
from case_table import ALL, Case, Random, refusal, values

WIDE = ("float32", "float64")
ALIGNMENTS = ("LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT")


def flipped(x):
    return np.swapaxes(x, -1, -2)


def solvable(*shape):
    """Square matrices that are far from singular, but need their rows exchanged."""

    def make(dtype):
        rng = np.random.default_rng(shape)
        pivots = 2 * np.sqrt(shape[-1]) * rng.permutation(np.eye(shape[-1]))
        return (rng.uniform(-1, 1, shape) + pivots).astype(dtype)

    return make


def triangular(*shape):
    """Both triangles of each are far from singular."""
    noise = np.random.default_rng(shape).uniform(-1, 1, shape) / np.sqrt(max(shape[-1], 1))
    return values(noise + 2 * np.eye(shape[-1]))


def definite(tf, x):
    return tf.matmul(x, x, transpose_b=True)


def place(k, i, rows, columns, length, align):
    """Where element i of diagonal k lies among those that are stored."""
    own = min(rows + min(k, 0), columns - max(k, 0))
    is_left = (k >= 0 and align.startswith("LEFT")) or (k <= 0 and align.endswith("LEFT"))
    return i if is_left else i + length - own


def band_of(x, low, high, align, padding):
    rows, columns = x.shape[-2:]
    length = min(rows + min(high, 0), columns - max(low, 0))
    stored = np.full((*x.shape[:-2], high - low + 1, length), padding, x.dtype)

    for i, j in np.ndindex(rows, columns):
        if low <= j - i <= high:
            column = place(j - i, min(i, j), rows, columns, length, align)
            stored[..., high - (j - i), column] = x[..., i, j]
    return stored


def kept(x, low, high):
    return np.triu(np.tril(x, high), low)


def there_and_back(align):
    def run(tf, x):
        stored = tf.linalg.diag_part(x, k=(-1, 2), padding_value=9, align=align)
        sizes = {"num_rows": 3, "num_cols": 4}
        whole = tf.linalg.diag(stored, k=(-1, 2), **sizes, align=align)
        return stored, whole, tf.linalg.set_diag(-x, stored, k=(-1, 2), align=align)

    return Case(
        f"band-{align}",
        run,
        (Random((2, 3, 4)),),
        lambda x: (band_of(x, -1, 2, align, 9), kept(x, -1, 2), 2 * kept(x, -1, 2) - x),
        ("float32", "int32"),
    )


def older_versions(tf, x):
    raw, zero = tf.raw_ops, tf.zeros([], x.dtype)
    main = raw.MatrixDiagPart(input=x)
    stored = raw.MatrixDiagPartV2(input=x, k=[-1, 1], padding_value=zero)
    sizes = {"num_rows": -1, "num_cols": -1}
    return (
        raw.MatrixDiag(diagonal=main),
        raw.MatrixSetDiag(input=-x, diagonal=main),
        stored,
        raw.MatrixDiagV2(diagonal=stored, k=[-1, 1], **sizes, padding_value=zero),
        raw.MatrixSetDiagV2(input=-x, diagonal=stored, k=[-1, 1]),
    )


CASES = [there_and_back(align) for align in ALIGNMENTS]
CASES += [
    Case(
        "older diagonals",
        older_versions,
        (Random((2, 3, 3)),),
        lambda x: (
            kept(x, 0, 0),
            2 * kept(x, 0, 0) - x,
            band_of(x, -1, 1, "LEFT_LEFT", 0),
            kept(x, -1, 1),
            2 * kept(x, -1, 1) - x,
        ),
        gradient_differs="its V2 gradients align diagonals as V3 does, which is wrong",
    ),
    Case(
        "main diagonal",
        lambda tf, x: tf.linalg.diag(tf.linalg.diag_part(x)),
        (Random((2, 3, 3)),),
        lambda x: kept(x, 0, 0),
        ALL,
        tf_dtypes=("float32", "float64", "int32", "bool"),
    ),
    Case(
        "tensor_diag",
        lambda tf, x: (y := tf.linalg.tensor_diag(x), tf.linalg.tensor_diag_part(y)),
        (Random((2, 3)),),
        lambda x: (np.diag(x.ravel()).reshape(2, 3, 2, 3), x),
        ("float32", "int64"),
    ),
    Case(
        "trace",
        lambda tf, x: tf.linalg.trace(x),
        (Random((2, 3, 4)),),
        lambda x: np.trace(x, 0, 1, 2),
    ),
    Case("cross", lambda tf, *x: tf.linalg.cross(*x), (Random((2, 3)), Random((2, 3))), np.cross),
    refusal(
        "cross",
        lambda tf, x: tf.linalg.cross(x, x),
        Random((2, 2)),
        match="vectors of 3",
        differs="its class is FailedPreconditionError",
    ),
    Case("adjoint", lambda tf, x: tf.linalg.adjoint(x), (Random((2, 3, 4)),), flipped),
]
CASES += [
    Case(
        f"band_part-{below}-{above}",
        lambda tf, x, band=(below, above): tf.linalg.band_part(x, *band),
        (Random((2, 5, 3)),),
        lambda x, b=below, a=above: kept(x, -9 if b < 0 else -b, 9 if a < 0 else a),
        ("float32", "bool"),
    )
    for below, above in [(0, 0), (-1, 0), (0, -1), (1, 3)]
]

# The orders lie on both sides of where a problem is halved.
for shape in [(0, 0), (0, 3, 3), (1, 1), (2, 3, 3), (9, 9), (2, 21, 21)]:
    sides = Random((*shape[:-1], 2))
    CASES += [
        Case(
            f"cholesky-{shape}",
            lambda tf, x: tf.linalg.cholesky(definite(tf, x)),
            (solvable(*shape),),
            lambda x: np.linalg.cholesky(x @ flipped(x)),
            WIDE,
            slack=10,
        ),
        Case(
            f"solve-{shape}",
            lambda tf, a, b: (tf.linalg.solve(a, b), tf.linalg.solve(a, b, adjoint=True)),
            (solvable(*shape), sides),
            lambda a, b: (np.linalg.solve(a, b), np.linalg.solve(flipped(a), b)),
            WIDE,
            slack=10,
        ),
        Case(
            f"inv-{shape}",
            lambda tf, a: (tf.linalg.inv(a), tf.linalg.inv(a, adjoint=True)),
            (solvable(*shape),),
            lambda a: (np.linalg.inv(a), np.linalg.inv(flipped(a))),
            WIDE,
            slack=10,
        ),
        Case(
            f"det-{shape}",
            lambda tf, a: (tf.linalg.det(a / 8), *tf.linalg.slogdet(a)),
            (solvable(*shape),),
            lambda a: (np.linalg.det(a / 8), *np.linalg.slogdet(a)),
            WIDE,
            slack=10,
        ),
    ]

CASES += [
    Case(
        f"triangular_solve-{lower}-{adjoint}",
        lambda tf, a, b, options=(lower, adjoint): tf.linalg.triangular_solve(a, b, *options),
        (triangular(2, 1, 10, 10), Random((3, 10, 2))),
        lambda a, b, cut=np.tril if lower else np.triu, turn=flipped if adjoint else np.copy: (
            np.linalg.solve(turn(cut(a)), b[None])
        ),
        (*WIDE, "float16"),
        slack=10,
        tf_dtypes=WIDE,
    )
    for lower in (True, False)
    for adjoint in (True, False)
]

CASES += [
    Case(
        "cholesky_solve and logdet",
        lambda tf, x, b: (
            tf.linalg.cholesky_solve(tf.linalg.cholesky(definite(tf, x)), b),
            tf.linalg.logdet(definite(tf, x)),
        ),
        (solvable(2, 4, 4), Random((2, 4, 1))),
        lambda x, b: (np.linalg.solve(x @ flipped(x), b), 2 * np.linalg.slogdet(x)[1]),
        WIDE,
        slack=10,
    ),
    Case(
        "CholeskyGrad",
        lambda tf, x, dy: tf.raw_ops.CholeskyGrad(l=x, grad=dy),
        (values([[2, 0], [0, 1]]), values([[4, 0], [8, 3]])),
        lambda x, dy: np.array([[1, 2], [2, 1.5]]),
        gradient_differs="TensorFlow has no rule",
        no_differences="the expected values are fixed",
    ),
]


def unsigned(tf, basis):
    """Each vector's sign is arbitrary, so make its first element positive."""
    return basis * tf.sign(basis[..., :1, :])


def positive_first(basis):
    return basis * np.sign(basis[..., :1, :])


def run_qr(full):
    def run(tf, x):
        q, r = tf.linalg.qr(x, full)
        return unsigned(tf, q), tf.abs(r) + 1

    return run


def model_qr(x):
    q, r = np.linalg.qr(x)
    return positive_first(q), abs(r) + 1


def run_svd(full):
    def run(tf, x):
        s, u, v = tf.linalg.svd(x, full)
        return s, unsigned(tf, u), unsigned(tf, v), tf.linalg.svd(x, compute_uv=False)

    return run


def model_svd(full):
    def model(x):
        u, s, v = np.linalg.svd(x, full)
        return s, positive_first(u), positive_first(flipped(v)), s

    return model


def run_eigh(tf, x):
    e, v = tf.linalg.eigh(x)
    return e, unsigned(tf, v), tf.linalg.eigvalsh(x)


def model_eigh(x):
    e, v = np.linalg.eigh(x)
    return e, positive_first(v), e


def ridge_solution(a, b, ridge=0.5):
    return np.linalg.solve(flipped(a) @ a + ridge * np.eye(a.shape[-1]), flipped(a) @ b)


def solve_ls(ridge):
    return lambda tf, a, b: tf.raw_ops.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=ridge)


def full_rank(shape, dtype):
    noise = np.random.default_rng(0).uniform(-1, 1, shape)
    return (noise + 4 * np.eye(*shape[-2:])).astype(dtype)


LOOSE = {"dtypes": WIDE, "slack": 100}

for shape in [(2, 3, 3), (4, 3), (3, 4)]:
    given, sides = Random(shape), Random((*shape[:-1], 2))
    CASES += [
        Case(f"sized-qr-{shape}", run_qr(False), (given,), model_qr, **LOOSE),
        Case(f"svd-{shape}", run_svd(False), (given,), model_svd(False), **LOOSE),
        Case(f"sized-svd-full-{shape}", run_svd(True), (given,), model_svd(True), **LOOSE),
        Case(f"pinv-{shape}", lambda tf, x: tf.linalg.pinv(x), (given,), np.linalg.pinv, **LOOSE),
        Case(
            f"lstsq-{shape}",
            lambda tf, a, b: tf.linalg.lstsq(a, b, 0.5),
            (given, sides),
            ridge_solution,
            **LOOSE,
        ),
        Case(f"MatrixSolveLs-{shape}", solve_ls(0.5), (given, sides), ridge_solution, **LOOSE),
        Case(
            f"MatrixSolveLs-unregularized-{shape}",
            solve_ls(0.0),
            (lambda dtype, shape=shape: full_rank(shape, dtype), sides),
            lambda a, b: np.linalg.pinv(a) @ b,
            **LOOSE,
        ),
    ]

RANK_ONE = values(np.outer([1, 2, 3], [1, -1]))

CASES += [
    Case("eigh", run_eigh, (Random((2, 4, 4)),), model_eigh, **LOOSE),
    Case(
        "lstsq of low rank",
        lambda tf, a, b: tf.linalg.lstsq(a, b, fast=False),
        (RANK_ONE, Random((3, 2))),
        lambda a, b: np.linalg.pinv(a, 1e-5) @ b,
        no_gradient="only the fast way has one",
        **LOOSE,
    ),
    Case("matrix_rank", lambda tf, a: tf.linalg.matrix_rank(a), (RANK_ONE,), lambda a: 1, WIDE),
]

SINGULAR, SQUARE, OBLONG = values([[1, 2], [2, 4]]), solvable(2, 2), Random((2, 3))

CASES += [
    refusal(name, run, *inputs, match=match)
    for name, run, inputs, match in [
        ("singular inverse", lambda tf, a: tf.linalg.inv(a), [SINGULAR], "not invertible"),
        ("singular system", lambda tf, a: tf.linalg.solve(a, a), [SINGULAR], "not invertible"),
        ("oblong cholesky", lambda tf, a: tf.linalg.cholesky(a), [OBLONG], "square"),
        ("oblong det", lambda tf, a: tf.linalg.det(a), [OBLONG], "square"),
        ("oblong eigh", lambda tf, a: tf.linalg.eigh(a), [OBLONG], "square"),
        ("eigh of NaN", lambda tf, a: tf.linalg.eigh(a * np.nan), [SQUARE], "finite"),
        ("other rows", lambda tf, a, b: tf.linalg.solve(a, b), [SQUARE, Random((3, 1))], "rhs"),
        ("other batch", lambda tf, a: tf.linalg.solve(a[None], a), [SQUARE], "rhs"),
        ("wide band", lambda tf, a: tf.linalg.band_part(a, 3, 0), [OBLONG], "num_lower"),
        ("no such diagonal", lambda tf, a: tf.linalg.diag_part(a, k=3), [OBLONG], "diagonals"),
        ("uneven halves", lambda tf, a: tf.raw_ops.DiagPart(input=a), [OBLONG], "halves"),
    ]
]
