"""Word's equations, which mammoth leaves out, as linear text such as `x=(a+b)/2`."""

from typing import Any

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# What comes before each of these arguments of a fraction, a script or a root.
SIGNS = {"num": "", "den": "/", "sub": "_", "sup": "^", "lim": "_", "deg": ""}


def replace_equations(root: Any) -> None:
    """Turn each equation under an lxml element into a run of text."""
    for equation in [*root.iter(f"{MATH}oMathPara"), *root.iter(f"{MATH}oMath")]:
        text = _linear(equation)
        equation.clear()
        equation.tag = f"{WORD}r"
        equation.append(run_text := equation.makeelement(f"{WORD}t"))
        run_text.text = text


def _linear(element: Any) -> str:
    name = str(element.tag).removeprefix(MATH)
    if name == "t":
        return str(element.text or "")
    parts = [part for part in map(_linear, element) if part]
    text = "".join(parts)
    if name in SIGNS:
        return text and SIGNS[name] + (text if text.isalnum() else f"({text})")
    if name == "d":
        inside = _sign(element, "sepChr", "|").join(parts)
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    if name == "rad":
        return f"{''.join(parts[:-1])}√({''.join(parts[-1:])})"
    if name == "nary":
        return _sign(element, "chr", "∫") + " ".join(parts)
    return " ".join(parts) if name in ("func", "m", "mr", "eqArr", "oMathPara") else text


def _sign(element: Any, name: str, default: str) -> str:
    given = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if given is None else str(given.get(f"{MATH}val", default))
