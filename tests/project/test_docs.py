"""Every ```python block of the manual runs. The blocks of one page share a namespace."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def pages(wanted):
    chosen = [page for page in PAGES if wanted(page.read_text())]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def script(text):
    """The blocks, each on the lines that it has in the page, so a traceback points there."""
    code = ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


@pages(BLOCK.search)
def test_code_runs(page, tmp_path, run_python):
    path = tmp_path / f"{page.stem}_page.py"
    path.write_text(script(page.read_text()))
    run_python(path)


@pages(lambda text: "](" in text)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
