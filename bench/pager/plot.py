"""Draws slowdown against window size as SVG, with a logarithmic scale."""

import math
from collections.abc import Iterator, Mapping

WIDTH, HEIGHT = 640, 360
LEFT, RIGHT, TOP, BOTTOM = 70, 620, 40, 310
COLOURS = ("#1f6fb2", "#c8501e")

Curves = Mapping[str, Mapping[int, float]]
"""For each machine, the slowdown with each number of frames."""


def _text(x: float, y: float, words: object, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{words}</text>'


def _elements(curves: Curves) -> Iterator[str]:
    sizes = sorted({frames for curve in curves.values() for frames in curve})
    slowdowns = [value for curve in curves.values() for value in curve.values()]
    decades = max(1, math.ceil(math.log10(max(slowdowns))))

    def x(frames: int) -> float:
        return LEFT + (RIGHT - LEFT) * frames / (sizes[-1] + 2)

    def y(slowdown: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * math.log10(slowdown) / decades

    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    yield _text(WIDTH / 2, 22, "sqlite3 in a window of SRAM, emulated", extra='font-weight="bold"')
    yield _text((LEFT + RIGHT) / 2, HEIGHT - 10, "Frames of 4 KiB")
    yield _text(-(TOP + BOTTOM) / 2, 18, "Time over unprotected", extra='transform="rotate(-90)"')
    for tick in (10**decade for decade in range(decades + 1)):
        yield f'<path d="M{LEFT} {y(tick):.0f}H{RIGHT}" stroke="#ccc"/>'
        yield _text(LEFT - 8, y(tick) + 4, tick, "end")
    for frames in sizes:
        yield _text(x(frames), BOTTOM + 20, frames)
    for row, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        points = [(f"{x(frames):.0f}", f"{y(value):.0f}") for frames, value in curve.items()]
        line = " ".join(map(",".join, points))
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{a}" cy="{b}" r="4" fill="{colour}"/>' for a, b in points)
        yield _text(RIGHT - 8, TOP + 22 + 20 * row, name, "end", f'fill="{colour}"')


def draw(curves: Curves) -> str:
    size = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
    return "\n".join([start, *_elements(curves), "</svg>\n"])
