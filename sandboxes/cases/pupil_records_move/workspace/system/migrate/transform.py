def iso_date(text):
    return "-".join(reversed(text.split("/")))


def phone(text):
    digits = "".join(char for char in text if char.isdigit())
    return "+44" + digits[-10:] if digits else ""


def guardian(row):
    # Lanternly has no field for marks, so they stay behind.
    return {
        "legacy_ids": [row["contact_id"]],
        "name": row["name"],
        "email": row["email"],
        "phone": phone(row["phone"]),
    }


def pupil(row, school, contacts):
    return {
        "number": row["pupil_no"],
        "school": school,
        "first_name": row["forename"],
        "last_name": row["surname"],
        "dob": iso_date(row["dob"]),
        "status": "former" if row["left"] else "current",
        "contacts": contacts,
    }
