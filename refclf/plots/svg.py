"""Axes, marks and a legend, written as SVG."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from math import ceil, floor, inf, log10
from textwrap import wrap

from ..errors import InputError
from ..tables.files import FilePath, file_name, write_text

XY = Sequence[float]

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
INK = "#222222"
DASHES = ("", "7 3", "2 3", "9 3 2 3")
_SHAPES = (  # circle, triangle, square, diamond, triangle down, cross
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "m0-4.6l4.4 7.6h-8.8z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "m0 4.6l4.4-7.6h-8.8z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
)
_RING = "m-7.5 0a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0"
_CROSS = "m-7-7l14 14m0-14l-14 14"
_LEFT, _TOP, WIDTH, HEIGHT, _LEGEND = 84, 44, 480, 400, 200


def check_figure_name(path: FilePath) -> None:
    name = file_name(path)
    if re.search(r"(?i)\.(png|jpe?g|gif|bmp|tiff?|webp|pdf|e?ps|svgz)$", name):
        raise InputError(f"a figure is SVG, and {name!r} would say otherwise; end it in .svg")


@dataclass(frozen=True)
class Figure:
    """A finished picture, which shows itself in a notebook.

    Attributes:
        svg: The picture as SVG text.
    """

    svg: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Write the picture to an SVG file.

        Args:
            path: The name of the file.
        """
        check_figure_name(path)
        write_text(path, self.svg)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_log: bool = False
    names: Sequence[str] = ()  # of the places 0, 1, 2, ..., in place of numbers

    @classmethod
    def around(cls, label: str, values: Iterable[float], padding: float = 0.07) -> Axis:
        values = list(values)
        low, high = min(values), max(values)
        room = max((high - low) * padding, abs(low) * 1e-12) if high > low else abs(low) / 10 or 1
        if not (high + room) - (low - room) < inf:
            raise InputError(
                f"the values of {label!r} are too far apart to draw; change their units"
            )
        return cls(label, low - room, high + room)

    def position(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if self.is_log:
            return (log10(value) - log10(self.low)) / (log10(self.high) - log10(self.low))
        return (value - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        if self.names:
            return list(enumerate(self.names))
        if self.is_log:
            powers = range(ceil(log10(self.low)), floor(log10(self.high)) + 1)
            return [
                (10.0**k, f"{10.0**k:g}" if -4 < k < 5 else f"1e{k}")
                for k in powers[:: len(powers) // 9 + 1]
            ]
        span = self.high - self.low
        size = max(abs(self.low), abs(self.high))
        most = 8 if size < 1e4 * span else 4  # long labels need more room
        unit = 10.0 ** floor(log10(span / most))
        step = next(m * unit for m in (1, 2, 5, 10) if span / (m * unit) <= most)
        digits = max(6 if size < 1e4 * span else 11, ceil(log10(size / step)) + 1)
        return [
            (k * step, f"{k * step:.{digits}g}")
            for k in range(ceil(self.low / step), floor(self.high / step) + 1)
        ]


def text(x: float, y: float, words: object, attributes: str = "", longest: int = 90) -> str:
    """An SVG text element. The words are escaped, since they may be a user's."""
    clean = re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(words))
    clean = clean if len(clean) <= longest else f"{clean[: longest - 3]}..."
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(clean)}</text>'


class Canvas:
    """One pair of axes. What is drawn is cut off at their frame."""

    def __init__(
        self, title: str, x: Axis, y: Axis, size: tuple[int, int] = (WIDTH, HEIGHT)
    ) -> None:
        self.title, self.x, self.y = title, x, y
        self.width, self.height = size
        self.notes: list[str] = []
        self._marks: list[str] = []
        self.legend: list[tuple[str, str]] = []

    def line(
        self,
        paths: Iterable[Iterable[XY]],
        colour: str = INK,
        dashes: str = "",
        width: float = 1.8,
        label: str = "",
    ) -> None:
        style = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"'
        if dashes:
            style += f' stroke-dasharray="{dashes}"'
        self._draw(self._path(paths), style, label, "M-12 0h24")

    def area(
        self, loops: Iterable[Iterable[XY]], colour: str, opacity: float = 0.13, label: str = ""
    ) -> None:
        style = f'fill="{colour}" fill-opacity="{opacity:.2f}" fill-rule="evenodd"'
        self._draw(self._path(loops), style, label, "M-9-6h18v12h-18z")

    def points(self, points: Iterable[XY], k: int, label: str) -> None:
        """Markers in the colour and shape of class k."""
        shape = _SHAPES[k % len(_SHAPES)]
        style = f'fill="{colour_of(k)}" stroke="#fff" paint-order="stroke"'
        self._stamp(points, shape, style, label)

    def rings(self, points: Iterable[XY], label: str) -> None:
        style = f'fill="none" stroke="{INK}" stroke-width="1"'
        self._stamp(points, _RING, style, label)

    def cross(self, point: XY, label: str) -> None:
        self._stamp([point], _CROSS, f'stroke="{INK}" stroke-width="2.5"', label)

    def write(self, point: XY, words: str, attributes: str = "") -> None:
        x, y = map(float, self._place(point).split())
        self._marks.append(text(x, y + 4, words, f'text-anchor="middle" {attributes}'))

    def figure(self, title: str | None = None) -> Figure:
        width = _LEFT + WIDTH + (_LEGEND if self.legend else 40)
        parts = [*self._axes(), *self.framed(_LEFT, _TOP), *_key(self.legend, _LEFT + WIDTH + 24)]
        return _card(
            self.title if title is None else title, parts, width, _TOP + HEIGHT + 56, self.notes
        )

    def framed(self, left: float, top: float) -> list[str]:
        frame = f'x="{left}" y="{top}" width="{self.width}" height="{self.height}"'
        border = f'<rect {frame} fill="none" stroke="#777"/>'
        return [f'<svg {frame} overflow="hidden">', *self._marks, f"</svg>{border}"]

    def _axes(self) -> list[str]:
        parts, bottom, middle = [], _TOP + HEIGHT, 'text-anchor="middle"'
        for value, label in self.x.ticks():
            x = _LEFT + WIDTH * self.x.position(value)
            parts += [
                f'<path d="M{x:.1f} {_TOP}v{HEIGHT + 4}" stroke="#e4e4e4"/>',
                text(x, bottom + 18, label, middle, 16),
            ]
        squeeze = ' font-size="9"' if any(len(label) > 7 for _, label in self.y.ticks()) else ""
        for value, label in self.y.ticks():
            y = bottom - HEIGHT * self.y.position(value)
            parts += [
                f'<path d="M{_LEFT - 4} {y:.1f}h{WIDTH + 4}" stroke="#e4e4e4"/>',
                text(_LEFT - 7, y + 4, label, f'text-anchor="end"{squeeze}', 12),
            ]
        style = f'{middle} font-size="13"'
        return [
            *parts,
            text(_LEFT + WIDTH / 2, bottom + 40, self.x.label, style, 60),
            text(-_TOP - HEIGHT / 2, 18, self.y.label, f'{style} transform="rotate(-90)"', 54),
        ]

    def _stamp(self, points: Iterable[XY], shape: str, style: str, label: str) -> None:
        path = "".join(f"M{self._place(point)}{shape}" for point in points)
        self._draw(path, style, label, f"M0 0{shape}")

    def _draw(self, path: str, style: str, label: str, sample: str) -> None:
        if path:
            self._marks.append(f'<path d="{path}" {style}/>')
            if label:
                self.legend.append((f'<path d="{sample}" {style}/>', label))

    def _path(self, paths: Iterable[Iterable[XY]]) -> str:
        return "".join("M" + "L".join(map(self._place, points)) for points in paths)

    def _place(self, point: XY) -> str:
        across = self.width * self.x.position(point[0])
        down = self.height * (1 - self.y.position(point[1]))
        return f"{across:.1f} {down:.1f}"


def colour_of(k: int) -> str:
    return COLOURS[k % len(COLOURS)]


def strip(title: str, panels: Sequence[Canvas], notes: Sequence[str]) -> Figure:
    """Small canvases with the same axes, four to a row, each under its title."""
    across, down = panels[0].width + 14, panels[0].height + 44
    parts = []
    for i, panel in enumerate(panels):
        left, top = 20 + across * (i % 4), _TOP + 34 + down * (i // 4)
        for line, words in enumerate(panel.title.split("\n")):
            parts.append(text(left, top - 20 + 14 * line, words, 'font-size="11"', 32))
        parts += panel.framed(left, top)
    legend = list(dict.fromkeys(entry for panel in panels for entry in panel.legend))
    right = 20 + across * min(len(panels), 4)
    height = _TOP + down * ceil(len(panels) / 4) + 12
    return _card(title, parts + _key(legend, right + 14), right + _LEGEND - 20, height, notes)


def _key(legend: list[tuple[str, str]], left: float) -> list[str]:
    if len(legend) > 19:
        legend = [*legend[:14], ("", "and more"), *legend[-4:]]
    return [
        f'<g transform="translate({left} '
        f'{_TOP + 10 + 21 * i})">{sample}{text(19, 4, label, longest=22)}</g>'
        for i, (sample, label) in enumerate(legend)
    ]


def _card(title: str, parts: list[str], width: int, height: int, notes: Sequence[str]) -> Figure:
    """The whole picture, on a white background so that it can be read on light and dark pages."""
    lines = [line for note in notes for line in wrap(note, width // 7)]
    whole = height + 17 * len(lines)
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{whole}" '
        f'viewBox="0 0 {width} {whole}" role="img" font-family="sans-serif" font-size="12" '
        f'fill="{INK}">',
        f'<rect width="{width}" height="{whole}" rx="6" fill="#fff"/>',
        text(20, 28, title, 'font-size="15" font-weight="bold"', width // 9),
    ]
    foot = [text(20, height + 6 + 17 * i, line, 'fill="#444"', 200) for i, line in enumerate(lines)]
    return Figure("\n".join([*head, *parts, *foot, "</svg>\n"]))
