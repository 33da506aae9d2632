"""Seeded random changes to a bundle and to the live tables. None may verify, and none may crash."""

import random
from collections import Counter
from hashlib import sha256

import pytest

from fdeledger.engagement.events.contact import Waited
from fdeledger.ledger import log, sealing
from fdeledger.ledger.keys import Keyring
from fdeledger.tlog.leaves import KeyLeaf, opaque
from fdeledger.tlog.merkle import Frontier
from fdeledger.tlog.notes import Checkpoint, Signer
from reports.bundles.verify import verify
from tests.evidence.support import ORG, back_up, exported, key, rewrite, rezip, unzip


def flipped(rng, data):
    place = rng.randrange(len(data))
    return data[:place] + bytes([data[place] ^ 1 << rng.randrange(8)]) + data[place + 1 :]


def any_member(rng, members):
    """Each folder as often as another, or the many blobs would take nearly every turn."""
    folder = rng.choice(sorted({name.partition("/")[0] for name in members}))
    return rng.choice([name for name in members if name.startswith(folder) and members[name]])


def within_a_member(change):
    def mutate(rng, members, _):
        name = any_member(rng, members)
        members[name] = change(rng, members[name])

    return mutate


def among_lines(change):
    def rearrange(rng, data):
        lines = data.splitlines(keepends=True)
        change(lines, rng.randrange(len(lines)), rng.randrange(len(lines)))
        return b"".join(lines)

    return within_a_member(rearrange)


def cut_lines(lines, first, _):
    del lines[first:]


def swap_members(rng, members, _):
    one, other = any_member(rng, members), any_member(rng, members)
    members[one], members[other] = members[other], members[one]


def swap_runs(_, members, story):
    good, bad = (f"events/{run}.jsonl" for run in (story.good, story.bad))
    members[bad] = members[good].replace(story.good.encode(), story.bad.encode())


def copy_member(rng, members, _):
    name = any_member(rng, members)
    members[rng.choice([f"{name}.bak", f"old/{name}", name.upper()])] = members[name]


def drop_bad_run(rng, members, story):
    for name in [name for name in members if story.bad in name]:
        del members[name]
    if rng.random() < 0.5:
        lines = members["leaves.txt"].splitlines(keepends=True)
        members["leaves.txt"] = b"".join(x for x in lines if opaque(story.bad).encode() not in x)


def sign_with_another_key(rng, members, story):
    if rng.random() < 0.5:
        drop_bad_run(rng, members, story)
    signer = Signer(members["checkpoint.txt"].decode().split()[0], rng.randbytes(32))
    first, *heads = members["leaves.txt"].splitlines()
    own, tree = bytes(KeyLeaf(signer.verifier)), Frontier()
    leaves = rng.choice(
        [[first, *heads], [own, *heads], [first, *heads, own], [own, first, *heads]]
    )
    for leaf in leaves:
        tree.add(leaf)
    members["leaves.txt"] = b"\n".join([*leaves, b""])
    text = Checkpoint(signer.verifier.name, tree.size, tree.root).text
    members["checkpoint.txt"] = signer.note(text).encode()


def redact_after_the_fact(_, members, story):
    members["export.txt"] = members["export.txt"].replace(b"bundle:full", b"bundle:redact")
    for name in [name for name in members if name.startswith(("blobs", "conv", "models"))]:
        del members[name]


TO_A_BUNDLE = {
    "flip": within_a_member(flipped),
    "cut bytes": within_a_member(lambda rng, data: data[: rng.randrange(len(data))]),
    "add bytes": within_a_member(lambda rng, data: data + rng.choice([b"\n", b" ", b"\0"])),
    "drop a line": among_lines(lambda lines, one, _: lines.pop(one)),
    "reorder": among_lines(lambda lines, one, other: lines.insert(other, lines.pop(one))),
    "duplicate": among_lines(lambda lines, one, other: lines.insert(other, lines[one])),
    "cut a tail": among_lines(cut_lines),
    "drop a member": lambda rng, members, _: members.pop(any_member(rng, members)),
    "add a member": copy_member,
    "swap members": swap_members,
    "swap runs": swap_runs,
    "drop a bad run": drop_bad_run,
    "re-sign": sign_with_another_key,
    "redact": redact_after_the_fact,
}
# The last four can be done in only a few ways.
WEIGHTS = [30, 8, 4, 8, 8, 8, 8, 4, 4, 6, 1, 1, 6, 1]


@pytest.mark.parametrize("changes", [300, pytest.param(3000, marks=pytest.mark.slow)])
def test_no_changed_bundle_verifies(sealed, tmp_path, changes):
    sealing.rotate(ORG)
    path, trusted, rng, tried = exported(tmp_path, "full"), key(), random.Random(changes), Counter()
    honest, seen = unzip(path), set()
    assert verify(rezip(path, honest), trusted).result == "proved"

    while len(seen) < changes:
        members, [name] = dict(honest), rng.choices(list(TO_A_BUNDLE), WEIGHTS)
        TO_A_BUNDLE[name](rng, members, sealed)
        difference = frozenset(members.items() ^ honest.items())
        if difference and difference not in seen:
            seen.add(difference)
            tried[name] += 1
            verdict = verify(rezip(path, members), trusted)
            assert verdict.result == "contradicted", (name, {n for n, _ in difference})
            assert verdict.text().encode()

    assert tried.keys() == TO_A_BUNDLE.keys()


def test_a_damaged_archive_never_crashes_and_verifies_only_with_its_members_whole(sealed, tmp_path):
    path, trusted, rng = exported(tmp_path), key(), random.Random(1)
    honest, members, results = path.read_bytes(), unzip(path), Counter()

    for _ in range(400):
        cut = rng.random() < 0.1
        path.write_bytes(honest[: rng.randrange(len(honest))] if cut else flipped(rng, honest))
        results[result := verify(path, trusted).result] += 1
        assert result == "contradicted" or unzip(path) == members

    assert results["contradicted"] > 250


class Vandal:
    """The tables' owner, with the triggers off."""

    def __init__(self, owner, story, rng):
        self.sql, self.owner, self.story, self.rng = owner.execute, owner, story, rng

    def row(self, table, columns):
        rows = self.sql(f"SELECT ctid::text, {columns} FROM ledger_{table} ORDER BY {columns}")
        return self.rng.choice(rows.fetchall())

    def column(self):
        table, columns = self.rng.choice(
            [
                ("event", "stream seq org type key body body body link"),
                ("leaf", "org index stream seq data data hashes"),
                ("blob", "org digest data"),
                ("checkpoint", "size note note"),
            ]
        )
        column = self.rng.choice(columns.split())
        place, value = self.row(table, column)
        if isinstance(value, bytes):
            value = flipped(self.rng, value or b"0")
        elif isinstance(value, int) or column == "seq":
            value = (value or 0) + self.rng.choice([-100, 100])
        else:
            at = self.rng.randrange(len(value or "x"))
            value = f"{(value or '')[:at]}~{(value or '')[at + 1 :]}"
        self.sql(f"UPDATE ledger_{table} SET {column} = %s WHERE ctid = %s::tid", [value, place])

    def drop(self):
        table, column = self.rng.choice([("event", "link"), ("leaf", "index"), ("blob", "digest")])
        self.sql(f"DELETE FROM ledger_{table} WHERE ctid = %s::tid", self.row(table, column)[:1])

    def cut_tail(self):
        _, stream, seq = self.row("event", "stream, seq")
        self.sql("DELETE FROM ledger_event WHERE stream = %s AND seq >= %s", [stream, seq])

    def cut_log(self):
        _, index = self.row("leaf", "index")
        self.sql("DELETE FROM ledger_leaf WHERE index >= %s", [index])
        self.sql("DELETE FROM ledger_checkpoint WHERE size > %s", [index])

    def duplicate(self):
        self.sql(
            "INSERT INTO ledger_event SELECT stream, seq + %s, org, type, NULL, body, link"
            " FROM ledger_event WHERE ctid = %s::tid",
            [self.rng.choice([-100, 100]), self.row("event", "link")[0]],
        )

    def drop_bad_run(self):
        for table in ("event", "leaf")[: self.rng.randint(1, 2)]:
            self.sql(f"DELETE FROM ledger_{table} WHERE stream = %s", [self.story.bad])

    def swap_runs(self):
        good, bad = self.story.good, self.story.bad
        rewrite(self.owner, bad, self.story.streams[good])
        rewrite(self.owner, good, self.story.streams[bad])

    def edit_and_chain(self):
        _, stream, changed = self.row("event", "stream, seq")
        rows = self.sql("SELECT seq, body FROM ledger_event WHERE stream = %s ORDER BY 1", [stream])
        link, update = bytes(32), "UPDATE ledger_event SET body = %s, link = %s"
        for seq, body in rows.fetchall():
            body = body.replace(b'"test"', b'"else"') if seq == changed else body
            link = sha256(link + body).digest()
            self.sql(f"{update} WHERE stream = %s AND seq = %s", [body, link, stream, seq])

    def rewrite_and_seal_with_the_real_key(self):
        run = self.rng.choice([self.story.good, self.story.bad])
        events = list(self.story.streams[run])
        events.insert(self.rng.randrange(2, len(events) - 2), Waited(hours=0, cost=0))
        rewrite(self.owner, run, events)
        sealing.checkpoint(ORG)
        assert log.last_leaf(ORG, run).seq == len(events)

    def reorder(self):
        run = self.rng.choice([self.story.good, self.story.bad])
        events = list(self.story.streams[run])
        one, other = self.rng.sample(range(len(events)), 2)
        events[one], events[other] = events[other], events[one]
        rewrite(self.owner, run, events)

    def sign_with_another_key(self):
        signer = Signer(key().partition("+")[0], self.rng.randbytes(32))
        place, note = self.row("checkpoint", "note")
        forged = signer.note(Checkpoint.of(note).text)
        self.sql("UPDATE ledger_checkpoint SET note = %s WHERE ctid = %s::tid", [forged, place])


@pytest.mark.parametrize("changes", [80, pytest.param(1000, marks=pytest.mark.slow)])
def test_no_changed_ledger_verifies(sealed, owner, changes):
    trusted, keyring = key(), Keyring(ORG)
    owner.execute("SET synchronous_commit = off")
    restore, kept = back_up(owner), keyring.last_note()
    vandal = Vandal(owner, sealed, random.Random(changes))
    acts = [vandal.column] * 8 + [
        vandal.drop,
        vandal.cut_tail,
        vandal.cut_log,
        vandal.duplicate,
        vandal.drop_bad_run,
        vandal.swap_runs,
        vandal.edit_and_chain,
        vandal.rewrite_and_seal_with_the_real_key,
        vandal.reorder,
        vandal.sign_with_another_key,
    ]

    for turn in range(changes):
        act = acts[turn % len(acts)]
        act()
        verdict = verify(key=trusted)
        assert verdict.result == "contradicted", (turn, act.__name__)
        assert verdict.text().encode()
        restore()
        keyring.checkpoint_path.write_text(kept, "utf-8")

    assert verify(key=trusted).result == "proved"
