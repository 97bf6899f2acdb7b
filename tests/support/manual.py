"""The examples in a page of the manual."""

import re
import textwrap

FENCE = re.compile(r"^( *)```(?P<label>.*)\n(?P<code>(?s:.*?))^\1```", re.MULTILINE)


def blocks(text, label):
    """The code of each block that has the label, such as `python`."""
    found = FENCE.finditer(text)
    return [textwrap.dedent(block["code"]) for block in found if block["label"] == label]


def script(text, label):
    """Those blocks as one program. Each is on its lines of the page, so an error points there."""
    code = ""
    for block in FENCE.finditer(text):
        if block["label"] == label:
            code += "\n" * (text.count("\n", 0, block.start("code")) - code.count("\n"))
            code += textwrap.dedent(block["code"])
    return code
