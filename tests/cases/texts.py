"""Joining, cutting, formatting and reading strings."""

import numpy as np
from case_table import FLOATS, INTEGERS, Case, Random, refusal, strings

TEXT = ("string",)
MATRIX, VECTOR = Random((3, 4)), Random((4,))
ACCENTED = strings(["é€a".encode(), b"abcd", "😀😀😀".encode()])
ODD_FLOATS = np.array([1.5, -2.25e-7, 1e20, np.inf, 1234567, -0.0])
LINES = [b" a  b,c ", b"", b",", b"a,,b;;c", b"\t"]


def each(function, dtype=object):
    return lambda *arrays: np.array(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype)


def on_text(name, run, numpy, *inputs, **options):
    return Case(name, run, inputs, numpy, TEXT, **options)


def refuses(name, run, match, value=VECTOR, **options):
    return refusal(name, run, value, dtypes=TEXT, match=match, **options)


def gives(name, run, value, expected, **options):
    return Case(name, run, (value,), lambda _: expected, **options)


def as_rows(rows):
    """The three parts of a sparse tensor with these rows."""
    indices = [(i, j) for i, row in enumerate(rows) for j in range(len(row))]
    values = strings([token for row in rows for token in row])
    return np.int64(indices).reshape(-1, 2), values, np.int64([len(rows), max(map(len, rows))])


def splits(name, function, tokens):
    def run(tf, x):
        result = function(tf.compat.v1, x)
        return result.indices, result.values, result.dense_shape

    return on_text(f"split {name}", run, lambda x: as_rows(list(map(tokens, x))), strings(LINES))


def ngrams(widths, padding, preserve=False, splits=(0, 3, 3, 4)):
    return lambda tf, x: tf.raw_ops.StringNGrams(
        data=x,
        data_splits=np.int64(splits),
        separator="|",
        ngram_widths=widths,
        left_pad="<",
        right_pad=">",
        pad_width=padding,
        preserve_short_sequences=preserve,
    )


def makes_ngrams(grams, ends, *arguments):
    expected = strings(grams.encode().split()), np.array(ends)
    return gives(
        f"ngrams {arguments}", ngrams(*arguments), strings([b"a", b"b", b"c", b"d"]), expected
    )


def written(spelling, dtypes, value=VECTOR, **options):
    return Case(
        f"as_string {spelling}",
        lambda tf, x: tf.strings.as_string(x, **options),
        (value,),
        each(lambda number: (spelling % number).encode()),
        dtypes,
    )


def formatted(value, expected, summarize=3):
    def run(tf, x):
        return tf.strings.format("<{}>", x, summarize=summarize)

    return gives(f"format {expected!r}", run, value, b"<" + expected + b">")


def reads(dtype, text, numbers):
    value = strings(text.encode().split(b","))
    return gives(
        f"to_number {dtype}",
        lambda tf, x: tf.strings.to_number(x, dtype),
        value,
        np.array(numbers, dtype),
    )


def is_no_number(text, dtype):
    return refuses(
        f"{text!r} as {dtype}",
        lambda tf, x: tf.strings.to_number(x, dtype),
        "not a number",
        strings(text),
    )


def csv(records, defaults, expected, **options):
    def run(tf, x):
        return tf.io.decode_csv(x, defaults, **options)

    return gives(f"csv {records}", run, strings(records), expected)


def bad_csv(record, match, defaults=([0], ["x"]), **options):
    return refuses(
        f"csv {match}",
        lambda tf, x: tf.io.decode_csv(x, defaults, **options),
        match,
        strings([record]),
    )


def raw(dtype, order):
    value = strings([[bytes(range(i, i + 16))] for i in (1, 40)])
    return on_text(
        f"decode_raw {order}{dtype}",
        lambda tf, x: tf.io.decode_raw(x, dtype, order == "<"),
        lambda x: np.frombuffer(b"".join(x.flat), np.dtype(dtype).newbyteorder(order)).reshape(
            2, 1, -1
        ),
        value,
    )


CASES = [
    on_text(
        "join",
        lambda tf, x, y: tf.strings.join([x, "-", y], ", "),
        each(lambda x, y: x + b", -, " + y),
        MATRIX,
        MATRIX,
    ),
    on_text("join nothing", lambda tf: tf.strings.join([]), lambda: b""),
    refuses("join shapes", lambda tf, x: tf.strings.join([x, x[:1]]), "scalars or have the shape"),
    on_text(
        "reduce_join", lambda tf, x: tf.strings.reduce_join(x), lambda x: b"".join(x.flat), MATRIX
    ),
    on_text(
        "reduce_join axes",
        lambda tf, x: tf.strings.reduce_join(x, [0, -1], True, "/"),
        lambda x: strings([[[b"/".join(part.T.flat)] for part in x.swapaxes(0, 1)]]),
        Random((2, 3, 4)),
    ),
    on_text(
        "reduce_join empty",
        lambda tf, x: tf.compat.v1.reduce_join(x, reduction_indices=1),
        lambda x: strings([b"", b""]),
        Random((2, 0)),
    ),
    refuses("join twice", lambda tf, x: tf.strings.reduce_join(x, [0, 0]), "twice"),
    refuses(
        "join axis", lambda tf, x: tf.strings.reduce_join(x, 1), "no axis", raises="OutOfRangeError"
    ),
    on_text("length", lambda tf, x: tf.compat.v1.strings.length(x), each(len, np.int32), MATRIX),
    gives(
        "characters", lambda tf, x: tf.strings.length(x, "UTF8_CHAR"), ACCENTED, np.int32([3, 4, 3])
    ),
    on_text(
        "lower", lambda tf, x: tf.strings.lower(x), each(bytes.lower), strings([b"@AZ[\xc3\x80"])
    ),
    on_text("upper", lambda tf, x: tf.strings.upper(x), each(bytes.upper), MATRIX),
    *(
        on_text(
            f"{how} utf-8",
            lambda tf, x, how=how: getattr(tf.strings, how)(x, "utf-8"),
            each(lambda word, how=how: getattr(word.decode(), how)().encode()),
            each(str.encode)(["ÀßİǅŁłﬃ Жя 𐐀𐐨 €", "ΟΔΟΣ ΣΟΦΟΣ. Σ ΑΣ'Α"]),
        )
        for how in ("lower", "upper")
    ),
    gives(
        "lower broken",
        lambda tf, x: tf.strings.lower(x, "utf-8"),
        strings(b"A\xff\xc3B\xc0\x80"),
        b"a\xff\xc3b\xc0\x80",
        differs="TensorFlow replaces the bytes that are not UTF-8",
    ),
    refuses("encoding", lambda tf, x: tf.strings.lower(x, "latin-1"), "encoding must be"),
    on_text(
        "strip",
        lambda tf, x: tf.strings.strip(x),
        each(bytes.strip),
        strings([*LINES, b"\v\0\f\r"]),
    ),
    on_text("substr", lambda tf, x: tf.compat.v1.substr(x, 0, 3), each(lambda x: x[:3]), MATRIX),
    on_text(
        "substr broadcast",
        lambda tf, x: tf.strings.substr(x, np.int64([[1], [-4], [4]]), np.int64([[2], [-1], [9]])),
        lambda x: np.stack([each(lambda w, s=s: w[s])(x) for s in np.s_[1:3, -4:, 4:13]]),
        ACCENTED,
    ),
    gives(
        "substr characters",
        lambda tf, x: tf.strings.substr(x, [1, 2, -1], [1, -1, 5], "UTF8_CHAR"),
        ACCENTED,
        strings(["€".encode(), b"", "😀".encode()]),
    ),
    refuses("substr pos", lambda tf, x: tf.strings.substr(x, 5, 1), "pos 5 is outside", ACCENTED),
    refuses(
        "substr len", lambda tf, x: tf.strings.substr(x, [0] * 4, 1), "len must have the shape"
    ),
    # Splitting.
    splits("spaces", lambda v1, x: v1.string_split(x), lambda x: list(filter(None, x.split(b" ")))),
    splits(
        "any byte",
        lambda v1, x: v1.string_split(x, delimiter=",;", skip_empty=False),
        lambda x: x.replace(b";", b",").split(b",") if x else [],
    ),
    splits("bytes", lambda v1, x: v1.string_split(x, ""), lambda x: [bytes([byte]) for byte in x]),
    splits("white space", lambda v1, x: v1.strings.split(x), bytes.split),
    splits(
        "once",
        lambda v1, x: v1.strings.split(x, maxsplit=1),
        lambda x: [*x.split(None, 1), b""][:2] if x.strip() else [],
    ),
    splits("separator", lambda v1, x: v1.strings.split(x, ";;"), lambda x: x.split(b";;")),
    *(
        splits(
            f"{most} times",
            lambda v1, x, most=most: v1.strings.split(x, ",", most),
            lambda x, most=most: x.split(b",", most),
        )
        for most in (0, 1)
    ),
    on_text(
        "split overlapping",
        lambda tf, x: tf.strings.split(tf.reshape(x, []), "aabaac"),
        lambda x: strings(x.item().split(b"aabaac")),
        strings(b"aaabaabaacaabaacaabaa"),
    ),
    makes_ngrams("a|b b|c a b c d", [0, 5, 5, 6], [2, 1], 0),
    makes_ngrams("<|a a|b b|c c|> <|> <|d d|>", [0, 4, 5, 7], [2], 3),
    makes_ngrams(
        "<|<|a <|a|b a|b|c b|c|> c|>|> <|<|> <|>|> <|<|d <|d|> d|>|>", [0, 5, 7, 10], [3], -1
    ),
    makes_ngrams("<|a|b|c|> <|d|>", [0, 1, 1, 2], [5], 1, True),
    refuses("ngram width", ngrams([0], 0), "ngram_widths must be in"),
    refuses("ngram splits", ngrams([1], 0, splits=[0, 3]), "must rise from 0 to 4"),
    refuses("ngram padding", ngrams([], -1, True), "must not be negative"),
    refuses("ngram limit", ngrams([2], 2000), "at most 1024", differs="TensorFlow has no limit"),
    # Writing.
    written("%d", INTEGERS),
    written("%+4d", ("int32",), width=4, fill="+"),
    written("%f", FLOATS),
    written("%010.2f", ("float64",), ODD_FLOATS[:3], width=10, precision=2, fill="0"),
    written("%-14e", ("float64",), ODD_FLOATS, width=14, scientific=True, fill="-"),
    written("%g", ("float64",), ODD_FLOATS, shortest=True),
    gives(
        "as_string bool", lambda tf, x: tf.as_string(x), [True, False], strings([b"true", b"false"])
    ),
    on_text(
        "pad left", lambda tf, x: tf.as_string(x, width=5), each(lambda x: x.rjust(5)), ACCENTED
    ),
    on_text(
        "pad right",
        lambda tf, x: tf.as_string(x, width=5, fill="-"),
        each(lambda x: x.ljust(5)),
        ACCENTED,
    ),
    refusal("fill", lambda tf, x: tf.as_string(x, fill="n"), VECTOR, match="fill must be"),
    refusal("notations", lambda tf, x: tf.as_string(x, -1, True, True), VECTOR, match="both"),
    refusal("precision", lambda tf, x: tf.as_string(x, 2), np.int32(1), match="for floats"),
    formatted(
        np.float32([1 / 3, *ODD_FLOATS]), b"[0.333333343 1.5 -2.25e-07 1e+20 inf 1234567 -0]", -1
    ),
    formatted(np.float64([0.1, 1 / 3]), b"[0.1 0.33333333333333331]"),
    formatted(np.uint64(2**64 - 1), b"18446744073709551615"),
    formatted(np.array([True, False]), b"[1 0]"),
    formatted(strings([b'a"\n\x01\xff']), b'["a\\"\\n\\001\xff"]'),
    formatted(np.arange(7), b"[0 1 2 ... 4 5 6]"),
    formatted(
        np.arange(18).reshape(3, 2, 3),
        b"[[[0 ... 2]\n  [3 ... 5]]\n\n ...\n\n [[12 ... 14]\n  [15 ... 17]]]",
        1,
    ),
    formatted(np.zeros((0, 2)), b"[]"),
    refuses(
        "format", lambda tf, x: tf.strings.format("{} {}", x), "2 placeholders", raises="ValueError"
    ),
    refuses("template", lambda tf, x: tf.raw_ops.StringFormat(inputs=[x, x]), "1 placeholders"),
    # Reading.
    reads("float32", " 1 ,-.5,1e3,0x10,-Infinity,1e99", [1, -0.5, 1e3, 16, -np.inf, np.inf]),
    reads("float64", "0.1,1e-300,nan", [0.1, 1e-300, np.nan]),
    reads("int32", "+7,\t-0\n,2147483647,-2147483648", [7, 0, 2**31 - 1, -(2**31)]),
    reads("int64", "-9223372036854775808,007", [-(2**63), 7]),
    reads("uint64", "18446744073709551615", [2**64 - 1]),
    *(is_no_number(text, "float32") for text in (b"", b"1f", b"1\0", b"1 2")),
    *(is_no_number(text, "int32") for text in (b"-", b"1.0", b"2147483648", b"+-1")),
    *(is_no_number(text, "uint64") for text in (b"-1", b"18446744073709551616")),
    *(raw(dtype, order) for dtype in ("uint8", "int16", "float32", "int64") for order in "<>"),
    gives(
        "raw bool",
        lambda tf, x: tf.compat.v1.decode_raw(x, tf.bool),
        strings(b"\0\1"),
        np.array([0, 1]),
    ),
    gives(
        "raw padded",
        lambda tf, x: tf.io.decode_raw(x, tf.int16, False, 4),
        strings([b"\1\2\3", b"\0\1\0\2\0\3"]),
        np.array([[258, 768], [1, 2]]),
    ),
    refuses("raw lengths", lambda tf, x: tf.io.decode_raw(x, tf.uint8), "one length", ACCENTED),
    refuses(
        "raw size", lambda tf, x: tf.io.decode_raw(x, tf.int16), "whole number", strings(b"abc")
    ),
    refuses("raw fixed", lambda tf, x: tf.io.decode_raw(x, tf.uint8, fixed_length=0), "positive"),
    csv(
        [b'1,"a""b,\n",', b" 2 ,,3.5"],
        [[0], ["x"], 1.0],
        [np.array([1, 2]), strings([b'a"b,\n', b"x"]), np.array([1, 3.5])],
    ),
    csv(
        b'NA;a"b',
        [np.int64([7]), [""]],
        [7, b'a"b'],
        field_delim=";",
        na_value="NA",
        use_quote_delim=False,
    ),
    csv([[b'1,2,3,"']], [np.zeros(0), [0]], [np.array([[1]]), np.array([[3]])], select_cols=[0, 2]),
    bad_csv(b"1", "has 1 fields"),
    bad_csv(b"1,a,b", "has 3 fields"),
    bad_csv(b"x,a", "record 0, 'x,a': field 0: 'x' is not a number"),
    bad_csv(b"1;a", "if ';' separates the fields"),
    bad_csv(b'1,"a', "no closing quote"),
    bad_csv(b'1,"a"b', "must be doubled"),
    bad_csv(b'1,a"b', "holds a quote"),
    bad_csv(b"1,a\nb", "holds a line end"),
    refuses(
        "utf-16",
        lambda tf, x: tf.io.decode_csv(x, [0]),
        "UTF-16",
        strings("1".encode("utf-16")),
        differs="TensorFlow cannot decode its own message",
    ),
    bad_csv(b"1,", "has no default", [[0], []]),
    bad_csv(b"1", "one default or none", [[0, 1]]),
    bad_csv(b"1,a", "one byte", field_delim=";;"),
    refuses(
        "select_cols",
        lambda tf, x: tf.compat.v1.decode_csv(x, [0, 0], select_cols=[1, 0]),
        "rising",
        raises="ValueError",
    ),
    *(
        refuses(
            f"columns {columns}",
            lambda tf, x, c=columns: tf.raw_ops.DecodeCSV(
                records=x, record_defaults=[0], select_cols=c
            ),
            "select_cols",
        )
        for columns in ([-1], [0, 1])
    ),
    refuses(
        "no file",
        lambda tf, x: tf.io.read_file(x),
        "cannot read",
        strings(b"/no/such"),
        raises="NotFoundError",
    ),
    refuses(
        "folder",
        lambda tf, x: tf.io.read_file(x),
        "a folder",
        strings(b"."),
        raises="FailedPreconditionError",
    ),
]
