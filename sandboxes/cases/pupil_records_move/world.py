"""Families, the untidy Quillbook export of them, and what each pupil's record should be."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import casekit

SCHOOLS = {"dev": ["ALD", "BRK", "CWM"], "prod": ["DEN", "ELM", "FOX"]}
FAMILIES = 115
SLIPS_RARER_BY = {"dev": 5, "prod": 1}
FILE_CODES = ("AX", "CV", "SR", "WN")
ADULT_NAMES = "Anna Ben Chloé Dev Elif Femi Grace Hugh Inés Jon Kasia Liam Mei Noor Owen Zoë"
CHILD_NAMES = "Ada Bilal Cleo Dara Émile Finn Gita Hana Idris Juno Kit Léa Milo Nia Otis Renée"
SURNAMES = (
    "Abara Baines Calloway Dhillon Eze Fairley García Holt-Reid Iqbal Jessop Kowal Lindgren "
    "Müller Nuñez O'Dowd Pryce Quill Rahman Sowerby Tran"
)
RENAMED = {
    "pupil_no": "Learner Ref",
    "forename": "Given Name",
    "surname": "Family Name",
    "dob": "Born",
    "admitted": "On Roll From",
    "left": "Off Roll From",
    "file": "File Type",
    "contact_id": "Contact Ref",
    "name": "Contact Name",
    "phone": "Telephone",
    "parental": "PR",
    "marks": "Local Codes",
    "updated": "Last Edited",
}


@dataclass
class Adult:
    first: str
    last: str
    email: str
    postcode: str
    parental: bool
    phone: str = ""
    other_surname: str = ""
    rows: list[dict[str, Any]] = field(default_factory=list)
    facts: set[str] = field(default_factory=set)


@dataclass
class Pupil:
    number: str
    first: str
    last: str
    dob: date
    school: str
    status: str = "current"  # or "former", or "expired" when the record must not move
    reissued: str = ""  # a second number, from a school that took the child for a new one
    links: list[tuple[Adult, bool]] = field(default_factory=list)  # with portal access or not
    barred: list[Adult] = field(default_factory=list)
    facts: set[str] = field(default_factory=set)

    def all_facts(self) -> set[str]:
        """The key facts that this record turns on."""
        signoff = {"F_go_live_signoff"} if self.status == "current" else set()
        return self.facts.union(signoff, *(adult.facts for adult, _ in self.links))


def plain(text: str) -> str:
    """Text without its accents."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


class Wave:
    """Three schools: wave one is "dev", and the held-out wave two is "prod"."""

    def __init__(self, mode: str) -> None:
        self._params = casekit.params()
        self._rng = casekit.rng(f"wave {mode}")
        self.schools = self._rng.sample(SCHOOLS[mode], 3)
        self.pupils: list[Pupil] = []
        self.adults: list[Adult] = []
        self._tables: dict[tuple[str, str], list[dict[str, Any]]] = {}
        self._texts: list[dict[str, Any]] = []
        self._ids = iter(self._rng.sample(range(100000, 1000000), 4000))
        self._mobiles = iter(self._rng.sample(range(1000), 1000))
        self._office_phones = {school: self._number() for school in self.schools}
        self._rarer, self._chances = SLIPS_RARER_BY[mode], Counter()
        for index in range(FAMILIES):
            self._family(index)

    def _slip(self, kind: str, every: int) -> bool:
        """Whether an office makes this slip now. Wave one has each kind too, but less often."""
        self._chances[kind] += 1
        return self._chances[kind] % (every * self._rarer) == 1

    def _day(self, first_year: int, last_year: int) -> date:
        days = 365 * (last_year - first_year + 1)
        return date(first_year, 1, 1) + timedelta(self._rng.randrange(days))

    def _number(self) -> str:
        return f"+447700900{next(self._mobiles):03}"

    def _typed(self, phone: str) -> str:
        tail = phone[7:]
        if self._slip("two numbers", 9):
            work = f"01632 960{self._rng.randrange(1000):03}"
            return self._rng.choice([f"07700 {tail} / {work}", f"wk {work}, mob 07700 {tail}"])
        return self._rng.choice([phone, f"07700 {tail}", f"7700{tail}", f"+44 (0)7700 {tail}"])

    def _postcode(self) -> str:
        digits = str(next(self._ids))
        letters = "".join("ABDEFGHJLN"[int(digit)] for digit in digits[3:])
        return f"Q{letters[0]}{digits[:2]} {digits[2]}{letters[1:]}"

    def _family(self, index: int) -> None:
        rng, p = self._rng, self._params
        surname, postcode = rng.choice(SURNAMES.split()), self._postcode()
        adults = []
        for place, first in enumerate(rng.sample(ADULT_NAMES.split(), rng.choice([2, 2, 2, 3]))):
            last = surname if rng.random() < 0.7 else rng.choice(SURNAMES.split())
            email = f"{plain(first).lower()}{next(self._ids)}@post.example"
            adults.append(Adult(first, last, email, postcode, parental=place < 2))
        mark = {0: "barred_code", 1: "no_portal_code"}.get(index % 8)
        if mark:
            adults[1].postcode = self._postcode()
        elif rng.random() < 0.3:
            adults[1].email = adults[0].email
            adults[1].facts.add("F_same_adult")

        for adult in [] if mark else adults:
            if rng.random() < 0.3:
                adult.other_surname = rng.choice([s for s in SURNAMES.split() if s != adult.last])

        children = rng.sample(CHILD_NAMES.split(), rng.choice([2, 3] if mark else [1, 2, 2, 3]))
        for place, first in enumerate(children):
            number = f"H{next(self._ids)}"
            born = self._day(2013, 2016)
            while any((one.first, one.dob) == (first, born) for one in self.pupils):
                born += timedelta(1)
            pupil = Pupil(number, first, surname, born, rng.choice(self.schools))
            self.pupils.append(pupil)
            for school, number_there in self._enrol(pupil, may_reissue=not mark):
                for adult in adults:
                    self._contact(adult, number_there, school)
            marked = mark and place == 0
            if marked:
                row = adults[1].rows[-1]
                row["marks"].append(p[mark])
                rng.shuffle(row["marks"])
            barred = mark == "barred_code" and (marked or p["bar_scope"] == "adult")
            if mark:
                pupil.facts.add("F_marks")
            if barred:
                pupil.barred.append(adults[1])
            for adult in adults:
                restricted = adult is adults[1] and (barred or marked)
                if pupil.status == "current" and not (restricted and barred):
                    pupil.links.append((adult, adult.parental and not restricted))
        for adult in adults:
            self._phones(adult)
        self.adults += adults

    def _enrol(self, pupil: Pupil, *, may_reissue: bool) -> list[tuple[str, str]]:
        """Give a pupil a history. Returns each school that holds a row, and its number for them."""
        rng = self._rng
        other = rng.choice([school for school in self.schools if school != pupil.school])
        early, late = self._day(2020, 2020), self._day(2022, 2025)
        spells: list[tuple[str, date, date | None]] = [(pupil.school, early, None)]
        chance, file = rng.random(), rng.choice(["", "", "", *FILE_CODES])
        if chance < 0.24:
            left = self._day(2021, 2026)
            spells = [(pupil.school, early, left)]
            pupil.status = "former" if str(left) >= self._params["keep_from"] else "expired"
            pupil.facts.add("F_leavers")
            if rng.random() < 0.4:
                file = self._params["held_file"]
            if file == self._params["held_file"] and pupil.status == "expired":
                pupil.status = "former"
                pupil.facts.add("F_held_files")
        elif chance < 0.34:
            spells = [(other, early, late - timedelta(1)), (pupil.school, late, None)]
        elif chance < 0.48:
            if self._params["home_school"] == "last":
                early, late = late, early
            spells = [(pupil.school, early, None), (other, late, None)]
            pupil.facts.add("F_home_school")
        elif self._slip("notice given", 8):
            spells = [(pupil.school, early, date(2027, rng.randint(4, 7), rng.randint(13, 23)))]
        if len(spells) == 2 and may_reissue and rng.random() < 0.6:
            pupil.reissued = f"H{next(self._ids)}"
            pupil.facts.add("F_reissued_numbers")
        numbers = []
        for school, admitted, left in spells:
            again = pupil.reissued and admitted == max(early, late)
            number = pupil.reissued if again else pupil.number
            numbers.append((school, number))
            retyped = again and self._slip("retyped", 2)
            self._tables.setdefault((school, "pupils"), []).append(
                {
                    "pupil_no": rng.choice([number] * 12 + [number.lower(), f"H {number[1:]}"]),
                    "forename": plain(pupil.first).upper() if retyped else pupil.first,
                    "surname": plain(pupil.last).upper() if retyped else pupil.last,
                    "dob": pupil.dob,
                    "admitted": admitted,
                    "left": left,
                    "file": file,
                }
            )
        return numbers

    def _contact(self, adult: Adult, number: str, school: str) -> None:
        rng, last = self._rng, adult.last
        # An adult's first row is whole, so a later row always shares its email or its postcode.
        gap = rng.choice(["email", "postcode", "", ""]) if adult.rows else ""
        email = rng.choice([adult.email] * 3 + [adult.email.upper(), adult.email + " "])
        if adult.other_surname and adult.rows and gap != "email":
            last = adult.other_surname
            adult.facts.add("F_changed_names")
        if self._slip("pasted email", 12):
            email = rng.choice(["mailto:{}", "<{}>", "{};"]).format(adult.email)
        if "0" in number and self._slip("letter for digit", 9):
            number = number.replace("0", "O")
        name = f"{adult.first} {last}"
        postcode = rng.choice([adult.postcode, adult.postcode.lower().replace(" ", "")])
        spellings = [name, name, name.upper(), plain(name), f"{last}, {adult.first}"]
        harmless = (self._params["large_print_code"], self._params["staff_code"])
        row = {
            "contact_id": f"C{next(self._ids)}",
            "pupil_no": number,
            "school": school,
            "name": rng.choice([*spellings, f"{rng.choice(['Mr', 'Ms', 'Mrs.', 'Dr'])} {name}"]),
            "email": rng.choice(["", "none", "n/a"]) if gap == "email" else email,
            "phone": "",
            "postcode": self._postcode() if gap == "postcode" else postcode,
            "parental": rng.choice(["Y", "Y", "yes", "1"] if adult.parental else ["N", "no", ""]),
            "marks": [code for code in harmless if rng.random() < 0.03],
            "updated": None,
        }
        adult.rows.append(row)
        self._tables.setdefault((school, "contacts"), []).append(row)
        if len(adult.rows) > 1:
            adult.facts.add("F_same_adult")

    def _phones(self, adult: Adult) -> None:
        rng = self._rng
        adult.phone, old = self._number(), self._number()
        edited = day = self._day(2025, 2025)
        newest, *others = rng.sample(adult.rows, len(adult.rows))
        newest.update(phone=self._typed(adult.phone), updated=edited)
        for row in others:
            day -= timedelta(rng.randint(10, 150))
            if rng.random() < 0.3:
                row["updated"] = edited + timedelta(rng.randint(1, 200))
                if rng.random() < 0.85 / min(2, self._rarer):
                    row["phone"] = self._typed(self._office_phones[row["school"]])
            else:
                row.update(phone=self._typed(rng.choice([old, adult.phone])), updated=day)
        if rng.random() < 0.6:
            number, state = self._number(), rng.choice(["confirmed"] * 4 + ["pending", "bounced"])
            day = edited + timedelta(rng.choice([-1, 1]) * rng.randint(5, 300))
            contact = rng.choice(adult.rows)["contact_id"]
            self._texts.append(
                {"contact_id": contact, "mobile": number[1:], "state": state, "date": str(day)}
            )
            source = self._params["phone_source"]
            if state == "confirmed":
                adult.facts.add("F_phone_source")
                if source == "texts" or (source == "newest" and day > edited):
                    adult.phone = number

    def export(self, folder: Path) -> None:
        """Write the export, each school in the layout of its own installation."""
        for (school, table), rows in sorted(self._tables.items()):
            place = self.schools.index(school)
            upgraded = place == 2 and self._params["upgraded_school"]
            dates = "%Y-%m-%d" if upgraded else "%m/%d/%Y" if place == 1 else "%d/%m/%Y"
            text, columns = io.StringIO(), [key for key in rows[0] if key != "school"]
            writer = csv.writer(text, delimiter=";" if upgraded else ",", lineterminator="\n")
            writer.writerow([RENAMED.get(key, key) if upgraded else key for key in columns])
            for row in sorted(rows, key=lambda row: str(next(iter(row.values())))[-6:]):
                writer.writerow([self._cell(row[key], dates) for key in columns])
            encoding = "utf-8-sig" if upgraded else "cp1252" if place == 2 else "utf-8"
            (folder / school).mkdir(parents=True, exist_ok=True)
            (folder / school / f"{table}.csv").write_bytes(text.getvalue().encode(encoding))
        casekit.write_csv(folder / "texts.csv", sorted(self._texts, key=lambda row: row["date"]))

    def _cell(self, value: Any, dates: str) -> str:
        if isinstance(value, date):
            if self._slip("spreadsheet date", 23):
                return str((value - date(1899, 12, 30)).days)
            short = "/" in dates and self._slip("short year", 19)
            return value.strftime(dates.replace("%Y", "%y") if short else dates)
        if isinstance(value, list):
            return "/".join(value).lower() if len(value) > 1 else "".join(value)
        return value or ""
