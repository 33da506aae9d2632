import json

import jsonschema
import pytest

from fdeledger.errors import Conflict, Invalid
from sandboxes import authoring
from sandboxes.case import LIBRARY
from tests.support import cli, cli_json


@pytest.mark.slow
def test_a_new_case_passes_validation(tmp_path):
    made = cli_json("cases", "new", tmp_path / "our_case")

    assert made["case"] == "our_case"
    assert "Checks failed: 0." in cli("cases", "validate", made["folder"]).stdout


def test_a_new_case_points_to_schemas_that_accept_it(tmp_path):
    folder = tmp_path / "our_case"
    authoring.create(folder)

    for name in authoring.DOCUMENTS:
        path = folder / name
        document = json.loads(path.read_text())
        # Every key of variants.json is a variant, so that file cannot name its schema.
        pointer = "schemas/variants.schema.json" if name == "variants.json" else document["$schema"]
        jsonschema.validate(document, json.loads((path.parent / pointer).read_text()))


@pytest.mark.parametrize("name", authoring.DOCUMENTS)
def test_the_schemas_accept_the_library(name):
    validator = jsonschema.Draft202012Validator(authoring.schema(name))
    paths = list(LIBRARY.glob(f"*/{name}"))

    assert paths
    for path in paths:
        validator.validate(json.loads(path.read_text()))


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("npcs.json", {"npcs": [{"id": "ada", "name": "Ada"}]}),
        ("npcs.json", {"npcs": [], "clock": {"start": "Monday"}}),
        ("npcs.json", {"npcs": [], "pilot": {"cost": [-1]}}),
        ("variants.json", {"base": {"split": "test"}}),
        ("solutions/play.json", {"steps": [{"do": "guess"}]}),
    ],
)
def test_the_schemas_refuse_mistakes(name, document):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, authoring.schema(name))


def test_existing_work_is_never_overwritten(tmp_path):
    grader = tmp_path / "our_case/grader.py"
    grader.parent.mkdir()
    grader.write_text("mine")

    with pytest.raises(Conflict, match="already exists"):
        authoring.create(grader.parent)

    assert list(grader.parent.iterdir()) == [grader]
    assert grader.read_text() == "mine"


@pytest.mark.parametrize(("name", "error"), [("Our Case", Invalid), ("tile_kiln", Conflict)])
def test_an_unusable_name_is_refused_before_anything_is_written(tmp_path, name, error):
    with pytest.raises(error, match="name"):
        authoring.create(tmp_path / name)

    assert not (tmp_path / name).exists()
