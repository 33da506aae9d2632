"""The tree and the notes, against published vectors."""

import base64
import json

import pytest

from fdeledger.errors import Invalid, Tampered
from fdeledger.tlog import merkle
from fdeledger.tlog.notes import Checkpoint, Note, Signer, Verifier, b64

SIGNER = Signer("example.org/log", bytes(range(32)))
TEXT = Checkpoint("example.org/log", 3, bytes(32)).text


def accepts(check, *args):
    try:
        check(*args)
    except Tampered:
        return False
    return True


def decoded(vector, name):
    if name == "proof":
        return [base64.b64decode(one) for one in vector[name] or ()]
    return base64.b64decode(vector[name]) if isinstance(vector[name], str) else vector[name]


@pytest.mark.parametrize(
    ("kind", "check", "fields"),
    [
        ("inclusion", merkle.check_inclusion, "leafIdx treeSize leafHash proof root"),
        ("consistency", merkle.check_consistency, "size1 size2 proof root1 root2"),
    ],
)
def test_every_published_proof_gets_its_verdict(shared, kind, check, fields):
    vectors = {p: json.loads(p.read_text()) for p in (shared / "merkle" / kind).rglob("*.json")}

    wrong = [
        path
        for path, vector in vectors.items()
        if accepts(check, *(decoded(vector, name) for name in fields.split())) == vector["wantErr"]
    ]

    assert (len(vectors), wrong) == (98, [])


def test_tesseras_entries_give_its_hashes_and_its_signed_roots(shared):
    folder = shared / "checkpoint"
    expected = json.loads((folder / "EXPECTED.json").read_text())["tessera"]
    key, tree, hashes = Verifier.parse(expected["verifier_key"]), merkle.Frontier(), b""

    for size in range(16):
        note = (folder / f"tessera/checkpoint.{size}").read_text("utf-8")
        assert Note.parse(note).signed_by(key)
        assert Checkpoint.of(note) == (key.name, size, tree.root)
        if size < 15:
            hashes += tree.add(expected["entries"][size].encode())[0]

    assert hashes == (folder / "tessera/tile/0/000.p/15").read_bytes()


def test_the_specifications_examples_are_read(shared):
    folder = shared / "checkpoint"
    expected = json.loads((folder / "EXPECTED.json").read_text())
    signed, stated = expected["c2sp/signed-note.txt"], expected["c2sp/tlog-checkpoint.txt"]

    note = Note.parse((folder / "c2sp/signed-note.txt").read_text("utf-8"))
    origin, size, root = Checkpoint.of((folder / "c2sp/tlog-checkpoint.txt").read_text("utf-8"))

    assert note.text == signed["text"]
    assert note.signed_by(Verifier.parse(signed["verifier_key"]))
    assert (origin, size, b64(root)) == (stated["origin"], stated["size"], stated["root"])


def test_our_proofs_hold_and_fail_if_any_hash_is_changed():
    tree, rows, roots = merkle.Frontier(), [], [None]
    for index in range(20):
        rows.append(tree.add(bytes([index])))
        roots.append(tree.root)

    def stored(start, end):
        return rows[end - 1][(end - start).bit_length() - 1]

    def spoilt(proof):
        yield from ([*proof[:i], bytes(32), *proof[i + 1 :]] for i in range(len(proof)))
        yield [*proof, bytes(32)]

    for size in range(1, 21):
        assert merkle.Frontier.resume(size, stored).root == roots[size]
        for index in range(size):
            leaf, old, root = rows[index][0], index + 1, roots[size]
            proof = merkle.prove_inclusion(index, size, stored)
            merkle.check_inclusion(index, size, leaf, proof, root)
            for bad in spoilt(proof):
                assert not accepts(merkle.check_inclusion, index, size, leaf, bad, root)
            proof = merkle.prove_consistency(old, size, stored)
            merkle.check_consistency(old, size, proof, roots[old], root)
            for bad in spoilt(proof):
                assert not accepts(merkle.check_consistency, old, size, bad, roots[old], root)


def test_sixteen_unknown_signatures_are_skipped():
    others = [Signer(f"witness{n}", bytes([n]) * 32) for n in range(16)]
    cosigned = SIGNER.note(TEXT) + "".join(one.note(TEXT)[len(TEXT) + 1 :] for one in others)

    assert Note.parse(cosigned).signed_by(SIGNER.verifier)
    assert not Note.parse(others[0].note(TEXT)).signed_by(SIGNER.verifier)


def test_a_known_keys_bad_signature_is_refused():
    with pytest.raises(Tampered, match="does not match its signature"):
        Note.parse(SIGNER.note(TEXT).replace("\n3\n", "\n4\n")).signed_by(SIGNER.verifier)


@pytest.mark.parametrize(
    "text", [TEXT.replace("\n3", "\n03"), TEXT.replace("A=", "B="), "a\n3\nAAAA\n", "a\n3\n"]
)
def test_a_malformed_checkpoint_is_refused(text):
    with pytest.raises(Tampered):
        Checkpoint.of(SIGNER.note(text))


@pytest.mark.parametrize("text", ["", "a+b+c", str(SIGNER.verifier).replace("org", "com")])
def test_a_mistyped_key_is_refused(text):
    with pytest.raises(Invalid, match="not a verifier key"):
        Verifier.parse(text)
