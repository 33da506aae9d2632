import csv


def schools(export):
    return sorted(path.name for path in export.iterdir() if path.is_dir())


def table(export, school, name):
    with open(export / school / f"{name}.csv", encoding="utf-8", errors="replace") as file:
        return [row for row in csv.DictReader(file) if "pupil_no" in row]
