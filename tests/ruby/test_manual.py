"""The Ruby blocks of a page run as one program, after its Python blocks and in their folder."""

import re
import shutil
from pathlib import Path

import pytest
from manual import blocks, script

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "bindings/ruby/README.md"])

CHECK = "def check(found, wanted) = found == wanted || raise({ found:, wanted: }.inspect);"


def checked(code):
    """Makes a line that ends in `# => value` fail unless it gives that."""
    return CHECK + re.sub(r"^(.*) # => (.*)$", r"check((\1), \2)", code, flags=re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page.read_text(), "ruby")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_examples_run(page, tmp_path, run_python, run_ruby):
    text = page.read_text()
    shutil.copytree(ROOT / "tests/files/objects_model", tmp_path / "line")

    (tmp_path / "page.py").write_text(script(text, "python"))
    run_python("page.py")
    run_ruby(checked(script(text, "ruby")))


def test_another_value_is_found(run_ruby):
    with pytest.raises(AssertionError, match="wanted"):
        run_ruby(checked("1 + 1 # => 3"))
