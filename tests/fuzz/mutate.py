"""Documents that are nearly right, since noise alone never gets past a parser's first check."""

import copy
import json
import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

# The same examples every time, unless FUZZ_EXAMPLES asks for a longer, random search.
_ASKED = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzzing = settings(
    max_examples=_ASKED or 100,
    derandomize=not _ASKED,
    phases=[Phase.generate],  # shrinking is slow, and a change is only a value or two anyway
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
briefly = settings(fuzzing, max_examples=fuzzing.max_examples // 4)  # where an example is slow

AWKWARD = [
    *(None, True, 0, -1, 2**31, 2**63, 10**400, 1e308, -1e308, 1e-320, float("nan"), float("inf")),
    *("", " ", "\0", "\udc00", "\n", "x" * 300, "x" * 5000, ".", "..", "/", "a/", "../a", "é"),
    *("{{x}}", "(", "'", '"', "=1+1", "1e999", "nan", "٣", "²", "L9", "http://[", "9" * 5000),
    *("0001-01-01T00:00", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59"),
    *([], {}, [[]], [None], {"": None}),
]
values = st.sampled_from(AWKWARD) | st.recursive(
    st.sampled_from(AWKWARD) | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=4,
)
_SPLINTERS = st.binary(max_size=4) | st.sampled_from(
    [
        b"\0",
        b"\r",
        b"\n",
        b'"',
        b",",
        b"\xff",
        b"\xef\xbb\xbf",
        b"[" * 3000,
        b"9" * 5000,
        b"\\udc00",
    ]
)


def _places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


@st.composite
def changed(draw, document, names=()):
    """The document with a value or two replaced, removed, moved, or added under one of `names`."""
    holder = [copy.deepcopy(document)]
    for _ in range(draw(st.integers(1, 2))):
        places = list(_places(holder))
        parent, key = places[draw(st.integers(0, 10**6)) % len(places)]
        act = draw(st.sampled_from(["replace", "replace", "remove", "move", "add"]))
        value = copy.deepcopy(draw(values))
        if act == "remove" and parent is not holder:
            del parent[key]
        elif act == "move":
            other, its_key = draw(st.sampled_from(range(len(places))).map(places.__getitem__))
            parent[key] = copy.deepcopy(other[its_key])
        elif act == "add" and isinstance(parent, dict):
            parent[draw(st.sampled_from([*names, "", "\0", "unknown"]))] = value
        else:
            parent[key] = value
    return holder[0]


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches cut out or replaced."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        splinter = draw(_SPLINTERS)
        cut = draw(st.sampled_from([0, 1, len(splinter), len(splinter), 30]))
        data = data[:at] + splinter + data[at + cut :]
    return data


def json_like(data, names=()):
    return changed(json.loads(data), names).map(lambda one: json.dumps(one).encode()) | damaged(
        data
    )


def fields(*models):
    return [name for model in models for name in model.model_fields]
