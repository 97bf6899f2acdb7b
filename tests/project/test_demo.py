"""The demo reads text as people save it, and learns from it."""

import random
import unicodedata
from pathlib import Path

import pytest

from examples import demo

TEXT = "Café déjà-vu isn’t “naïve”.\nStraße 42"
WORDS = ["café", "déjà", "vu", "isn't", "naïve", "straße"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding, tmp_path):
    path = tmp_path / "text"
    path.write_text(TEXT, encoding, newline="\r\n")
    assert demo.split_words(demo.read_text(path)) == WORDS


def test_words_keep_their_marks():
    assert demo.split_words(unicodedata.normalize("NFD", TEXT)) == WORDS
    assert demo.split_words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_invisible_characters_are_dropped():
    assert demo.split_words("\x1b[1;31mHy\u00adphen\x1b[0m") == ["hyphen"]


@pytest.mark.parametrize(
    "content, cause", [(None, "No such file"), (b"", "too short"), (b"PK\3\4\0", "not plain text")]
)
def test_unusable_files(content, cause, tmp_path, run_python):
    if content is not None:
        (tmp_path / "text").write_bytes(content)
    message = run_python(Path(demo.__file__), "text", status=1).stderr
    assert cause in message and "Traceback" not in message


def test_words_of_one_topic_end_up_near_each_other(tmp_path, run_python):
    choose = random.Random(0).choice
    topics = [[topic + letter for letter in "abcdefgh"] for topic in ("cat", "dog", "owl", "élk")]
    lines = [" ".join(choose(topic) for _ in range(200)) for topic in topics * 20]
    (tmp_path / "text").write_text("\n".join(lines), "utf-8")

    arguments = ["text", "--words", "élka cata"]
    output = run_python(Path(demo.__file__), *arguments, PYTHONIOENCODING="ascii").stdout
    assert "updates per second" in output
    assert output.split("cata:")[1].count("cat") == 5


def test_a_text_that_is_mostly_one_word_does_not_diverge():
    corpus = demo.Corpus(("the " * 200 + "b c d e f g h i j ") * 500)
    assert abs(demo.train(corpus, epochs=3).vectors.numpy()).max() < 10
