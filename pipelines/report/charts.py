"""Line charts as inline SVG."""

from collections.abc import Mapping, Sequence
from html import escape

Points = Sequence[tuple[float, float]]

_COLOURS = ("#1f6fb2", "#d9631e", "#2e8b57", "#8e44ad", "#c0392b", "#7f6000", "#555555", "#00929f")
_LEFT, _TOP, _WIDTH, _HEIGHT, _LEGEND = 48, 28, 360, 170, 170


def line_chart(title: str, series: Mapping[str, Points], unit: str = "step ") -> str:
    """Draw values against a count from 0."""
    last_step = max(x for points in series.values() for x, _ in points) or 1
    values = [y for points in series.values() for _, y in points]
    low, high = min(values), max(values)
    low = 0 if low < high / 4 else low
    high = high if high > low else low + 1

    def place(x: float, y: float) -> tuple[float, float]:
        return _LEFT + x / last_step * _WIDTH, _TOP + (high - y) / (high - low) * _HEIGHT

    parts = [f'<text x="{_LEFT}" y="16" font-weight="bold">{escape(title)}</text>']
    for share in (0, 0.5, 1):
        x, y = place(share * last_step, value := low + share * (high - low))
        parts += [
            f'<path d="M{_LEFT} {y:.1f}h{_WIDTH}" stroke="#ddd"/>',
            f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{value:.3g}</text>',
            f'<text x="{x:.1f}" y="{_TOP + _HEIGHT + 16}" text-anchor="middle">'
            f"{unit * (share == 0)}{share * last_step:.0f}</text>",
        ]
    for index, (name, points) in enumerate(series.items()):
        colour, placed = _COLOURS[index % len(_COLOURS)], [place(*point) for point in points]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        if len(placed) < 20:
            parts += [
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in placed
            ]
        x, y = _LEFT + _WIDTH + 16, _TOP + 8 + 15 * index
        parts.append(f'<text x="{x}" y="{y}" fill="{colour}">{escape(name)}</text>')
    width, height = _LEFT + _WIDTH + _LEGEND, _TOP + max(_HEIGHT, 15 * len(series)) + 26
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="0 0 {width} {height}" '
        f'font-family="sans-serif" font-size="12" style="background:#fff">{"".join(parts)}</svg>'
    )


def smoothed(points: Points, most: int = 60) -> Points:
    """Average neighbours, down to about `most` points."""
    size = max(1, len(points) // most)
    groups = (points[start : start + size] for start in range(0, len(points), size))
    return [(group[-1][0], sum(y for _, y in group) / len(group)) for group in groups]
