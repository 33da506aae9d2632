"""The common choices of a plan, as a form that writes the plan's file."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from ingest.workbench.lobby import LEVELS
from sandboxes.case import Case

PURPOSES = {
    "development": "Development: variants that are open for practice",
    "acceptance": "Acceptance: held-back variants, and scores withheld until it closes",
}
BASELINES = {
    "nothing": "Changes nothing",
    "literal": "Does exactly what the sponsor asked for",
    "play": "Asks the right people, and delivers",
}


def _toml(value: object) -> str:
    """Texts, whole numbers and lists of them are written as in JSON."""
    return json.dumps(value, ensure_ascii=False)


class _Names(forms.CharField):
    def __init__(self, label: str, help_text: str, example: str) -> None:
        widget = forms.TextInput({"placeholder": f"Such as {example}", "spellcheck": "false"})
        super().__init__(label=label, help_text=help_text, widget=widget, required=False)

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(",") if name.strip()]


class PlanForm(forms.Form):
    name = forms.CharField(max_length=200)
    purpose = forms.ChoiceField(choices=PURPOSES, initial="development", widget=forms.RadioSelect)
    vendors = _Names(
        "Vendors' agents", "Separate names with commas. Each connects with a token.", "acme, globex"
    )
    people = _Names("People", "Each plays at the workbench, under this name.", "pat")
    models = _Names("Models", "Their keys are in the server's environment.", "openai/gpt-4o-mini")
    baselines = forms.MultipleChoiceField(
        label="Scripted baselines",
        choices={name: f"{name}: {does.lower()}" for name, does in BASELINES.items()},
        initial=["literal"],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    levels = forms.MultipleChoiceField(
        label="What the brief says",
        choices={level: f"{level}: {says.lower()}" for level, says in LEVELS.items()},
        initial=["L3"],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one level."},
    )
    repeats = forms.IntegerField(min_value=1, initial=1)
    cases = forms.MultipleChoiceField(required=False)

    def __init__(self, cases: Mapping[str, Case], data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.fields["cases"].choices = [(name, name) for name in cases]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if not any(map(self.cleaned_data.get, ("vendors", "people", "models", "baselines"))):
            raise forms.ValidationError("Name at least one agent, person, model or baseline.")

    def plan(self) -> str:
        given = self.cleaned_data
        top = {name: given[name] for name in ("name", "purpose", "levels", "repeats")}
        top |= {"split": given["purpose"]} | ({"tasks": given["cases"]} if given["cases"] else {})
        agents = [
            *({"name": name, "kind": "remote"} for name in given["vendors"]),
            *({"name": name, "kind": "person"} for name in given["people"]),
            *({"model": name} for name in given["models"]),
            *({"solution": name} for name in given["baselines"]),
        ]
        return "\n[[agents]]\n".join(
            "".join(f"{name} = {_toml(value)}\n" for name, value in table.items())
            for table in (top, *agents)
        )
