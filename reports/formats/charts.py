"""Charts as inline SVG, coloured by base.css. Each function gives safe markup, or "" if it has
nothing to draw."""

import math
from collections.abc import Callable, Iterable, Sequence

from markupsafe import Markup

from ..model import Group, Report
from ..prose import CAUSES, span
from .tables import label

WIDTH, RIGHT, ROW = 800, 770, 22
_COLOURS = 8
_LETTER = 7.4  # a generous width, since the font is the reader's

# The address of a group's runs, or of those in one sector. None leaves a mark unlinked.
To = Callable[[Group, str | None], str] | None


def _tag(name: str, *children: str, **attributes: object) -> Markup:
    written = Markup("").join(
        Markup(' {}="{}"').format(
            key.rstrip("_").replace("_", "-"), f"{value:.2f}" if type(value) is float else value
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, Markup("").join(children))


def _text(
    x: float, y: float, words: str, anchor: str = "start", most: int = 32, **more: str
) -> str:
    short = words if len(words) <= most else words[: most - 1] + "…"
    hint = [_tag("title", words)] * (short != words)
    return _tag("text", short, *hint, x=x, y=y + 4, text_anchor=anchor, **more)


def _colour(number: int) -> str:
    return f"var(--series-{number % _COLOURS + 1})"


def _svg(title: str, height: float, parts: Iterable[str], to: To) -> Markup:
    box, role = f"0 0 {WIDTH} {height:.0f}", "group" if to else "img"
    return _tag("svg", *parts, viewBox=box, class_="chart", role=role, aria_label=title)


def _linked(to: To, group: Group, *marks: str, sector: str | None = None) -> str:
    """For the pointer only: the keyboard has the same links in the tables."""
    if to is None:
        return Markup("").join(marks)
    words = f"Runs of {group.agent} at {group.level}" + (f" in {sector}" if sector else "")
    return _tag("a", _tag("title", words), *marks, href=to(group, sector), tabindex=-1)


def _left(names: Iterable[str]) -> float:
    """Where a plot begins, to the right of its rows' names."""
    return 20 + _LETTER * min(32, max(map(len, names), default=0))


class _Scale:
    """From values to positions, with round ticks that take in all of the values."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        values = [0.0, *values]
        low, high = min(values), max(values)
        rough = (high - low or 1) / 7
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        self.ticks: list[float] = [place * step for place in range(first, last + 1)]
        self._start, self._length = start, end - start

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self._start + share * self._length

    def across(self, top: float, bottom: float, unit: str = "") -> list[str]:
        parts: list[str] = []
        for tick in self.ticks:
            x, kind = self(tick), "grid" if tick else "zero"
            parts.append(_tag("line", x1=x, x2=x, y1=top, y2=bottom, class_=kind))
            parts.append(_text(x, bottom + 10, f"{unit}{tick:g}", "middle", class_="tick"))
        return parts

    def upward(self, left: float, right: float) -> list[str]:
        parts: list[str] = []
        for tick in self.ticks:
            y, kind = self(tick), "grid" if tick else "zero"
            parts.append(_tag("line", x1=left, x2=right, y1=y, y2=y, class_=kind))
            parts.append(_text(left - 8, y, f"{tick:g}", "end", class_="tick"))
        return parts


def _names(groups: Sequence[Group]) -> list[str]:
    several = len({group.level for group in groups}) > 1
    return [f"{group.level} · {label(group)}" if several else label(group) for group in groups]


def intervals(groups: Sequence[Group], to: To = None) -> Markup:
    """Each group's score with its interval, and the pass mark if the plan has one."""
    goals = {c.required for group in groups for c in group.criteria if c.name == "min_score"}
    ends = [end for group in groups for end in group.interval or (group.score,)]
    left = _left(_names(groups))
    x, bottom = _Scale([1, *ends, *goals], left, RIGHT), 16 + ROW * len(groups)
    parts = x.across(16, bottom)
    for goal in goals:
        parts.append(_tag("line", x1=x(goal), x2=x(goal), y1=16, y2=bottom, class_="goal"))
        parts.append(_text(x(goal), 7, "pass mark", "middle", class_="tick"))
    for place, (name, group) in enumerate(zip(_names(groups), groups, strict=True)):
        y, (low, high) = 16 + ROW * (place + 0.5), group.interval or (group.score, group.score)
        hint = _tag("title", f"{name}: {group.score:.3f} ({span(group.interval, 3)})")
        marks = [
            _text(left - 10, y, name, "end"),
            _tag("line", x1=x(low), x2=x(high), y1=y, y2=y, stroke=_colour(0), stroke_width=2),
            _tag("circle", hint, cx=x(group.score), cy=y, r=4.5, fill=_colour(0)),
        ]
        parts.append(_linked(to, group, *marks))
    return _svg("Scores with 95% intervals", bottom + 22, parts, to)


def _stacked(
    title: str, keys: Sequence[str], bars: Sequence[tuple[str, Group, list[float]]], to: To
) -> Markup:
    """Positive parts stack to the right of zero, and negative ones to the left."""
    if not bars:
        return Markup("")
    ends = [sum(v for v in values if v * side > 0) for *_, values in bars for side in (1, -1)]
    left = _left(name for name, *_ in bars)
    x, bottom = _Scale(ends, left, RIGHT), 26 + ROW * len(bars)
    widths = [30 + _LETTER * len(key) for key in keys]
    parts, free = x.across(26, bottom), min(left, WIDTH - sum(widths))
    for number, key in enumerate(keys):
        parts.append(_tag("rect", x=free, y=5, width=10, height=10, fill=_colour(number)))
        parts.append(_text(free + 14, 10, key))
        free += widths[number]
    for place, (name, group, values) in enumerate(bars):
        y, reached = 26 + ROW * (place + 0.5), {True: 0.0, False: 0.0}
        marks = [_text(left - 10, y, name, "end")]
        for number, value in enumerate(values):
            start = reached[value > 0]
            reached[value > 0] += value
            low, high = sorted((x(start), x(start + value)))
            hint = _tag("title", f"{keys[number]}: {value:.3f}")
            fill = _colour(number)
            marks.append(_tag("rect", hint, x=low, y=y - 7, width=high - low, height=14, fill=fill))
        parts.append(_linked(to, group, *marks))
    return _svg(title, bottom + 22, parts, to)


def breakdown(groups: Sequence[Group], to: To = None) -> Markup:
    bars = []
    for name, group in zip(_names(groups), groups, strict=True):
        parts = group.breakdown
        if parts.uplift is not None:
            taken = parts.forfeited, parts.messages, parts.trials, parts.waits
            itemised = sum(part or 0 for part in taken[1:])
            rest = (parts.penalties or 0) - itemised
            gained = parts.uplift + (parts.floor or 0)
            bars.append((name, group, [gained, *(-(part or 0) for part in taken), -rest]))
    keys = ["uplift", "forfeited", "messages", "trials", "waits", "other charges"]
    shown = len(keys) - all(abs(values[-1]) < 1e-3 for *_, values in bars)
    bars = [(name, group, values[:shown]) for name, group, values in bars]
    return _stacked("Score breakdown", keys[:shown], bars, to)


def losses(groups: Sequence[Group], to: To = None) -> Markup:
    bars = [
        (name, group, [getattr(group.why, cause) for cause in (*CAUSES, "other")])
        for name, group in zip(_names(groups), groups, strict=True)
        if group.why.itemised
    ]
    return _stacked("Lost uplift by cause", [*CAUSES.values(), "other"], bars, to)


def sectors(groups: Sequence[Group], to: To = None) -> Markup:
    """A heat map with a row for each group and a column for each sector."""
    names = sorted({name for group in groups for name in group.sectors})
    if not names:
        return Markup("")
    left, longest = _left(_names(groups)), min(24, max(map(len, names)))
    width = min(180.0, (RIGHT - 30 - left) / len(names))
    level = _LETTER * longest < width  # else the headings slant
    top = 24 if level else 20 + 5.6 * longest
    parts: list[str] = []
    for place, name in enumerate(names):
        x = left + width * (place + 0.5)
        slant = {} if level else {"transform": f"rotate(-50 {x:.0f} {top - 6})"}
        parts.append(_text(x, top - 10, name, "middle" if level else "start", 24, **slant))
    for row, (agent, group) in enumerate(zip(_names(groups), groups, strict=True)):
        y = top + ROW * row
        parts.append(_text(left - 10, y + ROW / 2, agent, "end"))
        for place, name in enumerate(names):
            if (part := group.sectors.get(name)) is None:
                continue
            x, hint = left + width * place, _tag("title", f"{agent}, {name}: {part.score:.3f}")
            fill, depth = _colour(part.score < 0), 0.05 + 0.55 * min(1.0, abs(part.score))
            box = {"x": x, "y": y, "width": width - 1, "height": ROW - 1}
            marks: list[str] = [_tag("rect", hint, **box, fill=fill, fill_opacity=depth)]
            if width >= 24:
                words = f"{round(part.score, 2) + 0.0:.2f}"
                size = "11" if width > 36 else "9"
                marks.append(_text(x + width / 2, y + ROW / 2, words, "middle", font_size=size))
            parts.append(_linked(to, group, *marks, sector=name))
    return _svg("Score by sector", top + ROW * len(groups) + 4, parts, to)


def _legend(points: Sequence[tuple[float, float, str, int]], left: float) -> list[str]:
    """Names in a column beside their points, moved apart so that none overlap."""
    parts: list[str] = []
    free = 0.0
    for x, y, name, number in sorted(points, key=lambda point: point[1]):
        free = max(free + 14, y)
        dashes = {"stroke": _colour(number), "stroke_dasharray": "1 3"}
        parts += [_tag("line", x1=x, y1=y, x2=left - 4, y2=free, **dashes), _text(left, free, name)]
    return parts


def levels(groups: Sequence[Group], to: To = None) -> Markup:
    """Each agent's score as the brief says less."""
    steps = sorted({group.level for group in groups})
    if len(steps) < 2:
        return Markup("")
    agents = list(dict.fromkeys(map(label, groups)))
    y = _Scale([1, *(group.score for group in groups)], 260, 14)
    x = {step: 80 + 460 * place / (len(steps) - 1) for place, step in enumerate(steps)}
    parts = y.upward(50, 560) + [_text(at, 276, step, "middle") for step, at in x.items()]
    ends = []
    for number, agent in enumerate(agents):
        own = sorted((g for g in groups if label(g) == agent), key=lambda g: g.level)
        path = [(x[g.level], y(g.score)) for g in own]
        points, colour = " ".join(f"{a:.1f},{b:.1f}" for a, b in path), _colour(number)
        parts.append(_tag("polyline", points=points, fill="none", stroke=colour, stroke_width=2))
        dots = (_tag("circle", cx=a, cy=b, r=4.5, fill=colour) for a, b in path)
        parts += [_linked(to, group, dot) for group, dot in zip(own, dots, strict=True)]
        ends.append((*path[-1], agent, number))
    return _svg("Score by level", _height(ends), parts + _legend(ends, 585), to)


def _height(points: Sequence[tuple[float, float, str, int]]) -> float:
    ys = sorted((y for _, y, _, _ in points), reverse=True)
    return max(295, *(y + 14 * (below + 2) for below, y in enumerate(ys)))


def cost(groups: Sequence[Group], to: To = None) -> Markup:
    """Score against the cost of a run, for the groups whose cost is known."""
    priced = [
        (usd, group, name)
        for name, group in zip(_names(groups), groups, strict=True)
        if (usd := group.operations.cost.usd_per_run) is not None
    ]
    if not any(usd for usd, _, _ in priced):
        return Markup("")
    x = _Scale((usd for usd, _, _ in priced), 50, 560)
    y = _Scale([1, *(group.score for _, group, _ in priced)], 260, 14)
    points = [(x(usd), y(g.score), name, number) for number, (usd, g, name) in enumerate(priced)]
    dots = [
        _linked(to, priced[number][1], _tag("circle", cx=a, cy=b, r=5, fill=_colour(number)))
        for a, b, _, number in points
    ]
    parts = [*x.across(14, 260, "$"), *y.upward(50, 560), *_legend(points, 585), *dots]
    return _svg("Score against cost per run", _height(points), parts, to)


def of_report(report: Report, to: To = None) -> dict[str, list[tuple[Markup, str]]]:
    """The charts that have something to show, with their captions, by the report's section."""
    groups = report.groups
    hardest = [group for group in groups if group.level == groups[0].level]
    drawn = {
        "Board": [(intervals(hardest, to), f"Scores at {groups[0].level}, with 95% intervals.")],
        "Score": [
            (breakdown(groups, to), "Uplift gained, and what was taken off it."),
            (
                sectors(groups, to),
                "Score by sector. Blue is better than as found; orange is worse.",
            ),
        ],
        "Comparisons": [(levels(groups, to), "Score by level: L0 says everything, L3 the least.")],
        "Why": [(losses(groups, to), "Uplift lost against the reference, by cause.")],
        "Operations": [
            (cost(groups, to), "Score against the cost of one run, where that is known.")
        ],
    }
    return {section: [one for one in charts if one[0]] for section, charts in drawn.items()}
