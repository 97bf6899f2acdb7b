"""The manual's examples run, its links lead somewhere, and its index has every page."""

import re
from pathlib import Path

import pytest
from manual import FENCE, blocks, script

import rawops

ROOT = Path(__file__).parents[2]
INDEX = ROOT / "docs/README.md"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SOURCES = ["benchmarks", "bindings", "examples", "highlevel", "native", "rawops", "tests", "tools"]

# These blocks run here. Those of one page share a folder, and each language runs as one program.
RUN_HERE = {"python", "c", "console"}

# These need more, so the tests of that part run them.
RUN_ELSEWHERE = {"python ray", "python keras", "ruby", "js"}

# Commands that install or build, and text that is not code.
NOT_RUN = {"sh", "text"}


def pages(wanted=bool):
    chosen = [page for page in PAGES if wanted(page.read_text())]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: str(page.relative_to(ROOT)))


# ---- Examples -----------------------------------------------------------------------------------


def commands(text):
    """Each `$ command` of the console blocks, with the output that is shown for it."""
    for block in blocks(text, "console"):
        yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def shows(shown, output):
    """Whether a page shows this output. `...` stands for any text."""
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), output, re.DOTALL)


def check_c(code, folder, run_shell):
    """Runs a whole program, and only compiles anything else. A comment may name the file."""
    named = re.match(r"\s*/\* (\w+\.c) \*/", code)
    name = named[1] if named else "page.c"
    (folder / name).write_text(code)

    library = Path(rawops.__file__).with_name("librawops.so.0")
    cc = f"cc -Wall -Werror -Wno-unused -I{rawops.get_include()} -I{ROOT}/native/src {name}"
    if "int main(" in code:
        run_shell(f"{cc} {library} -Wl,-rpath,{library.parent} -o page && ./page")
    else:
        run_shell(f"{cc} -fsyntax-only")


@pages(lambda text: any(blocks(text, label) for label in RUN_HERE))
def test_examples_run(page, tmp_path, run_python, run_shell):
    text = page.read_text()

    for label in dict.fromkeys(block["label"] for block in FENCE.finditer(text)):
        if label == "python":
            (tmp_path / "page.py").write_text(script(text, label))
            run_python("page.py")
        elif label == "c":
            check_c(script(text, label), tmp_path, run_shell)
        elif label == "console":
            for command, shown in commands(text):
                output = run_shell(command)
                assert shows(shown, output), f"$ {command}\n{output}"


@pages()
def test_no_example_escapes_by_its_label(page):
    labels = {block["label"] for block in FENCE.finditer(page.read_text())}
    assert labels <= RUN_HERE | RUN_ELSEWHERE | NOT_RUN


# ---- Links --------------------------------------------------------------------------------------


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pages()
def test_links_lead_to_files_and_headings(page):
    assert broken_links(page) == []


def test_the_index_has_every_page():
    listed = {INDEX.resolve(), *(file for file, _ in links(INDEX))}
    assert [page for page in INDEX.parent.rglob("*.md") if page.resolve() not in listed] == []


def test_the_pages_that_the_source_names_exist():
    files = [ROOT / "Makefile", *(file for name in SOURCES for file in (ROOT / name).rglob("*.*"))]

    named = set()
    for file in files:
        if file.is_file() and not {"node_modules", "__pycache__"} & set(file.parts):
            named |= {(file, path) for path in re.findall(rb"docs/[\w/-]+\.md", file.read_bytes())}
    assert [(file, path) for file, path in named if not (ROOT / path.decode()).exists()] == []


@pages(lambda text: "make " in text)
def test_the_make_targets_that_a_page_names_exist(page):
    parts = [*ROOT.glob("native/*.mk"), *ROOT.glob("bindings/*/*.mk")]
    makefiles = "".join(file.read_text() for file in [ROOT / "Makefile", *parts])
    targets = re.findall(r"^([\w-]+):", makefiles, re.MULTILINE)

    text = page.read_text()
    named = re.findall(r"`make\s([\w-]+)", text)
    named += re.findall(r"^make ([\w-]+)", script(text, "sh"), re.MULTILINE)
    assert [target for target in named if target not in targets] == []


# ---- The checks themselves ----------------------------------------------------------------------


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# What's `new`?\n```python\n# Comment\nf[0](x)\n```\n"
        "[a](#whats-new) [b](page.md#comment) [c](gone.md) [d](https://example.com/a#b) `f[0](x)`"
    )
    assert broken_links(page) == ["page.md#comment", "gone.md#"]


def test_other_output_is_found():
    (_, first), (_, second) = commands("```console\n$ a\n1 ...\n3\n$ b\n```\n")
    assert shows(first, "1 2\n3\n") and shows(second, "")
    assert not shows(first, "1 2\n4\n") and not shows(second, "3\n")
