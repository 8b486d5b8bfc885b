"""Draws the timed comparisons as an SVG bar chart."""

from html import escape

from .bench import Row

WIDTH, LEFT, UNIT, LINE = 900, 440, 250, 26  # UNIT is the length of the plain script's time


def chart(rows: list[Row]) -> str:
    height = LINE * len(rows) + 50
    parts = [f'<rect width="{WIDTH}" height="{height}" fill="white"/>']
    for index, row in enumerate(rows):
        top, length = 34 + index * LINE, min(row.figure, 1.65) * UNIT
        colour = "#2f6f5e" if row.figure <= 1 else "#b5651d"
        parts += [
            f'<text x="{LEFT - 10}" y="{top + 13}" text-anchor="end">{escape(row.what.replace("`", ""))}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="18" fill="{colour}"/>',
            f'<text x="{LEFT + 6}" y="{top + 13}" fill="white">{row.figure:.2f}</text>',
        ]
    parts += [
        f'<path d="M{LEFT + UNIT} 26V{height - 12}" stroke="#222" stroke-dasharray="4 3"/>',
        f'<text x="{LEFT + UNIT}" y="18" text-anchor="middle">the plain script\'s time = 1</text>',
    ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" style="font: 12px sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
