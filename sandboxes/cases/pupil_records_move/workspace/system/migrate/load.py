from . import extract, transform


def batches(rows):
    return [rows[start : start + 50] for start in range(0, len(rows), 50)]


def load(export, post, settings):
    """Load every school, and return what was rejected."""
    rejected = []
    for school in extract.schools(export):
        links = {}
        for batch in batches(extract.table(export, school, "contacts")):
            try:
                ids = post("/guardians", {"records": [transform.guardian(r) for r in batch]})["ids"]
            except OSError:
                rejected.append({"school": school, "number": "", "reason": "contacts batch failed"})
                continue
            for row, key in zip(batch, ids):
                link = {"guardian_id": key, "portal": row["parental"] != "N"}
                links.setdefault(row["pupil_no"], []).append(link)

        rows = extract.table(export, school, "pupils")
        if not rows:
            rejected.append({"school": school, "number": "", "reason": "no readable rows"})
        for batch in batches(rows):
            records = [transform.pupil(r, school, links.get(r["pupil_no"], [])) for r in batch]
            try:
                reply = post("/pupils", {"records": records, "lenient": settings["lenient"]})
            except OSError:
                rejected.append({"school": school, "number": "", "reason": "pupils batch failed"})
                continue
            rejected += [{"school": school, **one} for one in reply["rejected"]]
    return rejected
