"""A broken case names its file, field and line, and starts nothing."""

import pytest

from fdeledger.errors import FdeError
from fdeledger.ledger import store
from sandboxes.case import Case
from tests.support import start


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("npcs.json", '"cost": 0.01,', '"cost": "a lot",', r"npcs.json, line 10: npcs\[1\].cost"),
        ("npcs.json", '["spare",', '["(spare",', r"line 11: npcs\[1\].topics\[0\].triggers\[0\]"),
        ("npcs.json", '"id": "ben"', '"id": "ada"', "person id 'ada' is used twice"),
        ("npcs.json", '"id": "cy",', '"id": "cy"', "npcs.json, line 13: not valid JSON"),
        ("npcs.json", "{{spare}}", "{{spar}}", "npcs.json, line 12: .* no parameter 'spar'"),
        ("npcs.json", '"triggers": ["night"]', '"gate": "polite"', "text gate"),
        ("variants.json", '"risk"', '"risky"', "variants.json, line 3: festival_week.category"),
        ("build_world.py", "def build(", "def build((", r"build_world.py, line \d+: SyntaxError"),
    ],
)
def test_a_broken_case_says_where(caller, case_folder, file, old, new, message):
    path = case_folder / file
    path.write_text(path.read_text().replace(old, new))

    with pytest.raises(FdeError, match=message):
        start(caller, case_folder)

    assert store.streams(caller.org) == []


def test_a_case_saved_on_windows_reads_the_same(caller, case_folder):
    clean = Case.from_folder(case_folder)
    for path in [*case_folder.glob("*.json"), *case_folder.glob("briefs/*")]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")

    saved = Case.from_folder(case_folder)

    assert [saved.text(path) for path in ("npcs.json", "briefs/L3.md")] == [
        clean.text(path) for path in ("npcs.json", "briefs/L3.md")
    ]
    assert saved.variants == clean.variants


def test_the_digest_covers_every_file_and_the_kit_but_no_clutter(case_folder):
    before = Case.from_folder(case_folder)
    (case_folder / ".DS_Store").write_text("x")
    assert Case.from_folder(case_folder).digest == before.digest

    (case_folder / "briefs/L1.md").write_text("changed")

    assert Case.from_folder(case_folder).digest != before.digest
    assert "casekit/results.py" in before.files
