"""Groups of bars as a small SVG, each group on its own scale."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

LINE, LABELS, LONGEST_BAR, WIDTH = 20, 160, 400, 630


def write_chart(path: Path, title: str, groups: Mapping[str, Mapping[str, float]]) -> None:
    parts, y = [f'<text x="10" y="{LINE}" font-weight="bold">{escape(title)}</text>'], LINE
    for group, bars in groups.items():
        y += LINE * 3 // 2
        parts.append(f'<text x="10" y="{y}" font-style="italic">{escape(group)}</text>')
        for name, value in bars.items():
            y += LINE
            width = max(1, round(LONGEST_BAR * value / max(bars.values())))
            colour = "#1f6feb" if name.startswith("Tagwell") else "#8c959f"
            parts += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{LABELS}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{LABELS + width + 6}" y="{y}">{value:.1f}</text>',
            ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    path.write_text("\n".join([opening, *parts, "</svg>\n"]), encoding="utf-8")
