"""What a collection holds, as byte ranges: folders of photos, class tars, a tar of class tars, or WebDataset shards."""

import json
import stat
import tarfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from ...base.errors import InputError
from ..language.wordnet import WNID
from .categories import FILE as CATEGORIES

LAYOUT = (
    "Give each concept a subfolder of photos, named by its wnid or a plain word, as in PHOTOS/dog/1.jpg, "
    "or give a folder of class tars or of WebDataset shards, or a table of stimuli as .csv or .xlsx."
)
LARGEST_FILE = 200_000_000
COMPRESSED = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst")
SIDECARS = (".json", ".cls", ".txt")
EXAMPLES = 3
ENTRY = np.dtype([("label", "<u4"), ("file", "<u4"), ("offset", "<u8"), ("size", "<u4"), ("changed_ns", "<i8")])


@dataclass
class Skipped:
    """Files that were left out, by reason: how many, and the first few."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def add(self, reason: str, *names: str, count: int = 1) -> None:
        if count:
            self.counts[reason] += count
            self.examples[reason] = list(dict.fromkeys([*self.examples.get(reason, ()), *names]))[:EXAMPLES]

    def include(self, other: "Skipped") -> None:
        for reason, count in other.counts.items():
            self.add(reason, *other.examples[reason], count=count)


@dataclass(frozen=True)
class PhotoSource:
    """A folder or a tar below the collection's root, or a class tar that starts at `offset` in another tar."""

    path: str
    label: str
    offset: int = 0


@dataclass(frozen=True)
class Listing:
    """`entries` is an `ENTRY` a photo, which counts in `labels` and `files`."""

    labels: list[str]
    files: list[str]
    entries: np.ndarray
    skipped: Skipped


Found = tuple[str, str, int, int, int]
"""A photo's label, file, offset and size, and when the file was last changed."""


def survey(photos: Path, skipped: Skipped) -> tuple[Path, list[PhotoSource]]:
    """Return the collection's root folder and its sources."""
    paths = sorted(photos.iterdir(), key=lambda path: path.name) if photos.is_dir() else [photos]
    sources = []
    for path in paths:
        if path.name.startswith((".", "__MACOSX")) and path != photos:
            if not path.is_dir():
                skipped.add("hidden", path.name)
        elif path.is_dir():
            sources.append(PhotoSource(path.name, path.name))
        elif path.suffix.lower() == ".tar" and path.is_file():
            sources += _sources_in(path, skipped)
        elif path.name == CATEGORIES and path != photos:
            continue
        elif path != photos:
            skipped.add(_why_no_photo(path.name) or "not in a subfolder", path.name)
        elif path.name.lower().endswith(COMPRESSED):
            raise InputError(
                f"{path} is compressed as a whole, so a photo cannot be fetched from it by offset. "
                f"Unpack it once with `tar -xf {path.name}`, and build from the folder that this makes."
            )
        else:
            raise InputError(f"{path} is not a folder or a tar. {LAYOUT}")
    return photos if photos.is_dir() else photos.parent, sources


def list_source(root: Path, source: PhotoSource) -> Listing:
    """A job for the pool. It reads names and sidecars, and no picture."""
    skipped = Skipped()
    found = _in_folder if (root / source.path).is_dir() else _in_tar
    labels: dict[str, int] = {}
    files: dict[str, int] = {}
    rows = [
        (labels.setdefault(label, len(labels)), files.setdefault(file, len(files)), *rest)
        for label, file, *rest in found(root, source, skipped)
    ]
    if found is _in_folder and not rows:
        labels[source.label] = 0  # so that the build can say that it is empty
    return Listing(list(labels), list(files), np.array(rows, ENTRY), skipped)


def _sources_in(path: Path, skipped: Skipped) -> list[PhotoSource]:
    """Return the class tars inside a tar, so that each is a job of its own, or else the tar itself."""
    if not any(map(_is_tar, islice(_members(path, 0, Skipped()), 5))):
        return [PhotoSource(path.name, path.stem)]
    sources = []
    for member in _members(path, 0, skipped):
        if _is_tar(member):
            sources.append(PhotoSource(path.name, PurePosixPath(member.name).stem, member.offset_data))
        else:
            skipped.add("not in a class tar", f"{path.name}: {member.name}")
    return sources


def _in_folder(root: Path, source: PhotoSource, skipped: Skipped) -> Iterator[Found]:
    paths = (root / source.path).rglob("*")
    for file in sorted(path.relative_to(root).as_posix() for path in paths):
        name = PurePosixPath(file)
        # As in train/n02084071/1.jpg, where "train" is no concept.
        label = next(filter(WNID.match, reversed(name.parent.parts)), source.label)
        try:
            status = (root / file).stat()
        except OSError:
            skipped.add("unreadable", file)
            continue
        if stat.S_ISDIR(status.st_mode):
            continue
        if reason := _why_no_photo(file, status.st_size) if stat.S_ISREG(status.st_mode) else "unreadable":
            skipped.add(reason, file)
        elif name.suffix.lower() == ".tar":
            yield from _in_tar(root, PhotoSource(file, name.stem if WNID.match(name.stem) else label), skipped)
        else:
            yield label, file, 0, status.st_size, status.st_mtime_ns


def _in_tar(root: Path, source: PhotoSource, skipped: Skipped) -> Iterator[Found]:
    """A WebDataset sample is a run of members that share a name up to its first dot. Elsewhere a photo is alone."""
    path = root / source.path
    changed_ns = path.stat().st_mtime_ns
    with path.open("rb") as file:
        for _, run in groupby(_members(path, source.offset, skipped), lambda member: _sample_key(member.name)):
            members = list(run)
            sidecars = {
                suffix: member for member in members if (suffix := PurePosixPath(member.name).suffix) in SIDECARS
            }
            fields = _json_in(file, sidecars[".json"]) if ".json" in sidecars else {}
            for member in members:
                if member in sidecars.values():
                    continue
                label = _label(PurePosixPath(member.name), fields, None if ".cls" in sidecars else source.label)
                reason = "a tar too deep inside others" if _is_tar(member) else _why_no_photo(member.name, member.size)
                if reason or not label:
                    skipped.add(reason or "no concept named", f"{source.path}: {member.name}")
                else:
                    yield label, source.path, member.offset_data, member.size, changed_ns


def _label(name: PurePosixPath, fields: dict[str, object], otherwise: str | None) -> str | None:
    """timm's shards give the wnid as `class_name`. ImageNet's own file names start with it."""
    stated = [value for key in ("class_name", "filename") if isinstance(value := fields.get(key), str)]
    if wnid := next(filter(None, map(WNID.match, [*stated, *reversed(name.parts)])), None):
        return wnid[0]
    if isinstance(word := fields.get("class_name"), str):
        return word
    return otherwise if otherwise is None or WNID.match(otherwise) else name.parent.name or otherwise


def _members(path: Path, offset: int, skipped: Skipped) -> Iterator[tarfile.TarInfo]:
    """Yield the files of the tar that starts at `offset`, up to any damage."""
    with path.open("rb") as file:
        file.seek(offset)
        with suppress(tarfile.TarError), tarfile.open(fileobj=file, mode="r:") as tar:
            length = path.stat().st_size
            for member in tar:
                # What is left of a class tar still holds whole photos.
                if member.isfile() and (member.offset_data + member.size <= length or _is_tar(member)):
                    yield member
            # tarfile takes a damaged header for the end.
            file.seek(tar.offset)
            if file.read(tarfile.BLOCKSIZE) == bytes(tarfile.BLOCKSIZE):
                return
    skipped.add("the rest of a damaged tar", f"{path.name} at byte {offset}" if offset else path.name)


def _json_in(file: IO[bytes], member: tarfile.TarInfo) -> dict[str, object]:
    file.seek(member.offset_data)
    with suppress(ValueError):
        if isinstance(fields := json.loads(file.read(min(member.size, LARGEST_FILE))), dict):
            return fields
    return {}


def _sample_key(name: str) -> tuple[str, str]:
    folder, _, base = name.rpartition("/")
    return folder, base.partition(".")[0]


def _is_tar(member: tarfile.TarInfo) -> bool:
    return member.name.lower().endswith(".tar") and not _why_no_photo(member.name)


def _why_no_photo(name: str, size: int = 0) -> str | None:
    if any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts):
        return "hidden"
    if name.lower().endswith(COMPRESSED):
        return "a compressed tar, to be unpacked first"
    return "too large" if size > LARGEST_FILE and not name.lower().endswith(".tar") else None
