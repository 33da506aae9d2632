"""A case: its files pinned by digest, and what they declare."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self, TypeVar

from pydantic import ConfigDict, Field, NonNegativeFloat, NonNegativeInt, TypeAdapter

from fdeledger.documents import decode, parse_json
from fdeledger.engagement.base import LEVELS, Blobs, Digest, Level, digest
from fdeledger.engagement.script import Part, Texts
from fdeledger.engagement.terms import Category, Split, Task
from fdeledger.errors import Invalid, NotFound, unknown

T = TypeVar("T")
# Gives the blobs that exist among the digests asked for.
Fetch = Callable[[Iterable[str]], Iterable[tuple[str, bytes]]]

LIBRARY = Path(__file__).parent / "cases"
KIT = Path(__file__).parent / "casekit"
MAX_CASE_FILES = 5000
MAX_CASE_BYTES = 256 * 2**20
REQUIRED = (
    "engagement.json",
    "npcs.json",
    "truth.json",
    "briefs/L0.md",
    "briefs/L3.md",
    "build_world.py",
    "grader.py",
)
_CLUTTER = {"__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", ".git", ".ruff_cache"}
_IMPORTS_KIT = re.compile(rb"^\s*(from|import) casekit\b", re.MULTILINE)


class Service(Part):
    name: str = Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,39}$")
    script: str


class Settings(Part):
    """`engagement.json`."""

    title: str = ""
    rules: str = "v1"
    rules_extra: str = ""
    llm: bool = False
    dev_llm_calls: NonNegativeInt = 300
    dev_llm_usd: NonNegativeFloat = 0.25
    prod_llm_calls: NonNegativeInt = 600
    prod_llm_usd: NonNegativeFloat = 0.30
    services: tuple[Service, ...] = Field((), max_length=16)
    sector: str | None = None
    organisation: str | None = None
    language: str = "en"
    shape: str | None = None
    kpi_name: str | None = None
    kpi_unit: str | None = None
    rubric: Texts = ()


class Truth(Part):
    """`truth.json`."""

    real_problem: Any = ""
    key_stakeholder_facts: Texts = ()
    hidden_parameters: Texts = ()


class Variant(Part):
    """An entry of `variants.json`. These names are reserved; all others are the case's own."""

    model_config = ConfigDict(extra="allow")

    kpi_baseline: float | None = None
    kpi_oracle: float | None = None
    right_here: Texts = ()
    category: Category | None = None
    split: Split | None = None
    injects_fault: bool = False


_SETTINGS, _TRUTH = TypeAdapter(Settings), TypeAdapter(Truth)
_VARIANTS: TypeAdapter[dict[str, Variant]] = TypeAdapter(
    Annotated[dict[str, Variant], Field(min_length=1)], config=ConfigDict(defer_build=True)
)
_MANIFEST: TypeAdapter[list[tuple[str, int, str]]] = TypeAdapter(
    list[tuple[str, int, Digest]], config=ConfigDict(defer_build=True)
)


def manifest_digests(manifest: bytes) -> list[str]:
    """The blobs of a case's files."""
    rows = parse_json("the case's manifest", decode("manifest", manifest), _MANIFEST)
    return [name for _, _, name in rows]


class Case:
    """A case's files, in memory. Its digest is that of its manifest: paths, modes and hashes."""

    def __init__(self, case_id: str, files: Mapping[str, tuple[int, bytes]]) -> None:
        if not re.fullmatch(r"[a-z0-9_]{1,80}", case_id):
            raise Invalid(
                f"A case's folder is named in lower case, digits and _, but this is {case_id!r}."
            )
        self.id, self.files = case_id, dict(sorted(files.items()))
        for path in self.files:
            parts = PurePosixPath(path)
            if parts.is_absolute() or ".." in parts.parts or not path.isprintable():
                raise Invalid(f"{case_id}: {path!r} is not a usable name for a case's file.")
        if missing := [name for name in REQUIRED if name not in files]:
            raise Invalid(f"The case {case_id} lacks {', '.join(missing)}.")
        self.settings = self.document("engagement.json", _SETTINGS)
        self.truth = self.document("truth.json", _TRUTH)
        self.variants = {"base": Variant()}
        if "variants.json" in files:
            self.variants = self.document("variants.json", _VARIANTS)
        for place, service in enumerate(self.settings.services):
            if service.script not in files:
                raise Invalid(
                    f"{case_id}/engagement.json: services[{place}].script: "
                    f"the case has no file {service.script!r}."
                )

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """Read a case, together with the shared kit if it imports that."""
        files = dict(_read(folder))
        code = (data for path, (_, data) in files.items() if path.endswith(".py"))
        if "casekit/__init__.py" not in files and any(map(_IMPORTS_KIT.search, code)):
            files.update((f"casekit/{path}", file) for path, file in _read(KIT))
        return cls(folder.resolve().name, files)

    @classmethod
    def from_blobs(cls, case_id: str, case_digest: str, fetch: Fetch) -> Self:
        """The case as it was pinned."""
        manifest = dict(fetch([case_digest])).get(case_digest)
        if manifest is not None:
            wanted = set(manifest_digests(manifest))
            found = dict(fetch(wanted))
            if found.keys() >= wanted:
                rows = json.loads(manifest)
                return cls(case_id, {path: (mode, found[name]) for path, mode, name in rows})
        raise NotFound(f"The files of the case {case_id} were erased or left out.")

    @cached_property
    def blobs(self) -> Blobs:
        """All that has to be stored to pin the case. The manifest comes last."""
        blobs = Blobs()
        rows = [(path, mode, blobs.add(data)) for path, (mode, data) in self.files.items()]
        blobs.add(json.dumps(rows, separators=(",", ":")))
        return blobs

    @cached_property
    def digest(self) -> str:
        return digest(next(reversed(self.blobs.values())))

    @property
    def levels(self) -> list[Level]:
        return [level for level in LEVELS if f"briefs/{level}.md" in self.files]

    def text(self, path: str) -> str:
        return decode(f"{self.id}/{path}", self.files[path][1])

    def document(self, path: str, shape: TypeAdapter[T]) -> T:
        return parse_json(f"{self.id}/{path}", self.text(path), shape)

    def scripts(self, folder: str) -> list[str]:
        """The Python files directly in one folder."""
        return [path for path in self.files if re.fullmatch(rf"{folder}/[^/]+\.py", path)]

    def parameters(self, variant: str) -> dict[str, Any]:
        """A variant exactly as it is written."""
        if variant not in self.variants:
            raise unknown(f"variant of {self.id}", variant, self.variants)
        written = json.loads(self.text("variants.json")) if "variants.json" in self.files else {}
        return dict(written.get(variant, {}))

    def task(self, variant: str) -> Task:
        self.parameters(variant)
        return Task(
            case=self.id,
            case_digest=self.digest,
            variant=variant,
            sector=self.settings.sector,
            category=self.variants[variant].category,
            split=self.variants[variant].split,
            injects_fault=self.variants[variant].injects_fault,
            key_facts=self.truth.key_stakeholder_facts,
            kpi_name=self.settings.kpi_name,
            kpi_unit=self.settings.kpi_unit,
        )


def _read(folder: Path) -> Iterator[tuple[str, tuple[int, bytes]]]:
    count = size = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _CLUTTER]
        for name in [*folders, *names]:
            path = Path(parent, name)
            found = path.lstat()
            if name in _CLUTTER or name.startswith("._") or stat.S_ISDIR(found.st_mode):
                continue
            if not stat.S_ISREG(found.st_mode):
                raise Invalid(f"{path} is a link or a special file. A case holds only plain files.")
            count, size = count + 1, size + found.st_size
            if count > MAX_CASE_FILES or size > MAX_CASE_BYTES:
                raise Invalid(
                    f"{folder} is over a case's limits of {MAX_CASE_FILES} files "
                    f"and {MAX_CASE_BYTES // 2**20} MB."
                )
            # A script's mode is all that counts; the rest depends on who checked the case out.
            mode = 0o755 if found.st_mode & stat.S_IXUSR else 0o644
            yield path.relative_to(folder).as_posix(), (mode, path.read_bytes())


def library_ids() -> list[str]:
    return sorted(path.parent.name for path in LIBRARY.glob("*/engagement.json"))


def library_case(case_id: str) -> Case:
    if case_id not in library_ids():
        raise unknown("case", case_id, library_ids())
    return Case.from_folder(LIBRARY / case_id)


def open_case(name: str) -> Case:
    """A library id or a folder. For the command line only: a server never opens a named path."""
    if name not in library_ids() and Path(name).is_dir():
        return Case.from_folder(Path(name))
    return library_case(name)
