"""The cells of tables in text, as Markdown and database shells draw them."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, repeat, zip_longest

BAR = re.compile(r"([|│])")
RULE = re.compile(r"\s*+[|+├:]?[ :]*+[-─][-─:|+┼┤\s]*+")

Replace = Callable[[str, str, str], str]


def replace_cells(text: str, replace: Replace) -> str:
    """Call `replace` with each cell and its labels: the heading above, and the cell to the left."""
    return "\n".join(_replaced(text.split("\n"), replace)) if BAR.search(text) else text


def _replaced(lines: list[str], replace: Replace) -> Iterator[str]:
    heading: list[str] = []
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        pieces = BAR.split(line)
        cells = [cell.strip(" \t\r*`") for cell in pieces[::2]]
        if RULE.fullmatch(line):
            pass
        elif len(cells) == 1:
            heading = []
        elif not heading and RULE.fullmatch(following):
            heading = cells
        # With neither a heading nor a bar in front, it is more likely a shell's pipeline.
        elif heading or not cells[0]:
            pieces[::2] = map(replace, pieces[::2], chain(heading, repeat("")), ["", *cells])
        yield "".join(pieces)
