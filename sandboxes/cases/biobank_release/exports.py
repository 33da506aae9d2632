"""A cohort written out as the registry and the three laboratories send it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from world import ANALYTES, SI_UNIT, Cohort, Run

import casekit

CODES = {"glucose": "GLU", "creatinine": "CREA", "crp": "CRP"}


def _ashby(stem: Path, runs: list[Run], cohort: Cohort) -> None:
    rng = cohort.rng
    rows = [
        {
            "barcode": run.barcode.lstrip("0") if rng.random() < 0.2 else run.barcode,
            "test": CODES[run.analyte],
            "result": run.text,
            "unit": run.unit,
            "run_date": run.day,
            "flag": "HAEM" if run.spoiled else rng.choice(["", "", "", "", "TEL"]),
        }
        for run in runs
    ]
    casekit.write_csv(f"{stem}.csv", rows)


def _ashby_new(stem: Path, runs: list[Run], _: Cohort) -> None:
    lines = ["H|ASHBY|2"]
    for run in runs:
        lines.append(f"S|{run.barcode}|{run.day.replace('-', '')}")
        lines.append(f"R|{CODES[run.analyte]}|{run.text}|{run.unit}")
        if run.spoiled:
            lines.append("C|HAEM")
    casekit.write_text(f"{stem}.txt", "\n".join(lines) + "\n")


def _noorder(stem: Path, runs: list[Run], cohort: Cohort) -> None:
    rng = cohort.rng
    columns = {name: f"{CODES[name]} ({SI_UNIT[name]})" for name in ANALYTES}
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for run in runs:
        year, month, day = run.day.split("-")
        if rng.random() < 3 * cohort.slips:
            month, day = day, month
        blank = {
            "Monster": run.barcode + rng.choice(["", "", "", "-A", "-b "]),
            "Datum": f"{day}.{month}.{year}",
            **dict.fromkeys(columns.values(), rng.choice(["", "n.b."])),
        }
        row = rows.setdefault((run.barcode, run.day), blank)
        row[columns[run.analyte]] = run.text.replace(".", ",")
    casekit.write_csv(f"{stem}.csv", list(rows.values()), ";")


def _kestrel(stem: Path, runs: list[Run], cohort: Cohort) -> None:
    rng = cohort.rng
    rows: list[dict[str, Any]] = []
    for run in runs:
        row = {
            "result_id": f"K{rng.getrandbits(40):010x}",
            "version": 1,
            "status": "final",
            "specimen": run.barcode,
            "analyte": run.analyte,
            "value": run.text,
            "unit": run.unit,
            "analysed": run.day,
        }
        if run.spoiled:
            rows += [row, {**row, "version": 2, "status": "void"}]
        elif rng.random() < 0.1 and run.text[0] != "<":
            slip = f"{float(run.text) * 1.2:.4g}"
            rows += [{**row, "value": slip}, {**row, "version": 2, "status": "amended"}]
        else:
            rows.append(row)
    rng.shuffle(rows)
    casekit.write_jsonl(f"{stem}.jsonl", rows)


def write(cohort: Cohort, folder: Path, new_layout: bool = False) -> None:
    for name, rows in cohort.registry.items():
        casekit.write_csv(folder / "registry" / f"{name}.csv", rows)
    batches: dict[tuple[str, str], list[Run]] = {}
    for run in cohort.runs:
        batches.setdefault((run.lab, run.day[:7]), []).append(run)
    for (lab, month), runs in sorted(batches.items()):
        writer = {"ashby": _ashby, "noorder": _noorder, "kestrel": _kestrel}[lab]
        if lab == "ashby" and new_layout and month >= "2026-03":
            writer = _ashby_new
        writer(folder / "labs" / f"{lab}_{month}", runs, cohort)
        if lab != "kestrel" and month in cohort.params["resent_months"]:
            writer(folder / "labs" / f"{lab}_resend_{month}", runs, cohort)
