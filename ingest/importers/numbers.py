"""Numbers as spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

LARGEST = 1e12
_NOISE = re.compile(r"US\$|USD|\$|[\s'\u2019]", re.IGNORECASE)
_DASHES = str.maketrans("\u2212\u2013", "--")
# 1,234 and 1.234: a thousand and more, or just over one.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_FORMS = {
    point: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+|(?=\{point}\d))(\{point}\d*)?([eE][-+]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def _bare(text: str) -> str:
    text = _NOISE.sub("", unicodedata.normalize("NFKC", text)).translate(_DASHES)
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _points(bare: str) -> set[str]:
    """The decimal marks under which this is a number."""
    return {point for point, form in _FORMS.items() if form.fullmatch(bare)}


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that a table's numbers use beyond doubt."""
    found = (_points(_bare(text)) for text in set(texts))
    return {point for points in found if len(points) == 1 for point in points}


def read(text: str, marks: set[str] | None = None) -> float:
    """A number, or ValueError with the cause.

    `marks` are the table's, and settle `1,234`. Without them the value is known to be small, as
    a score is, so its one mark is the decimal one.
    """
    bare = _bare(text)
    percent = marks is None and bare.endswith("%")
    bare = bare.removesuffix("%") if percent else bare
    points = _points(bare)
    if doubt := _AMBIGUOUS.fullmatch(bare):
        points = {doubt[1]} if marks is None or (not marks and doubt[1] == ".") else marks
        if len(points) != 1:
            raise ValueError("could have a decimal mark or a thousands mark. Write it with a point")
    if not points:
        raise ValueError("is not a number")
    point = min(points)
    number = float(bare.replace("," if point == "." else ".", "").replace(",", "."))
    if abs(number) > LARGEST:
        raise ValueError("is too large")
    return round(number / 100, 12) if percent else number
