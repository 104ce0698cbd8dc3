"""Which of a collection's photos a build takes, and how they are cut into shards."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..encoder_spec import EncoderSpec
from ..language import wordnet
from ..store import Concept
from ..words import concept_for_folder, name_of
from .categories import FILE as CATEGORIES
from .categories import read_categories
from .shard import Shard
from .sources import Listing, Skipped
from .subjects import Selection

SHARD = 512
"""Photos. A killed build loses at most this many for each running job."""


@dataclass
class BuildReport:
    """What the builder should know about their collection."""

    skipped: Skipped = field(default_factory=Skipped)
    notes: list[str] = field(default_factory=list)


class BuildPlan:
    """`shards` are arrays of `sources.ENTRY`, whose labels count in `names` and whose files count in `files`."""

    def __init__(
        self,
        root: Path,
        listings: Iterable[Listing],
        selection: Selection,
        report: BuildReport,
        listed: Iterable[Concept] = (),
    ) -> None:
        """`listed` are the stimuli of a table, whose labels are their ids and whose files lie in the new catalogue."""
        self.root, self.selection, self.listed = root, selection, {concept.id: concept for concept in listed}
        self.names: dict[str, str] = {}
        self.files: list[str] = []
        self.shards: list[np.ndarray] = []
        self._report = report
        self._concepts = {id_: (id_, concept.name) for id_, concept in self.listed.items()}
        self._rows: dict[str, int] = {}
        self._taken: Counter[str] = Counter()
        for listing in listings:
            self._add(listing)
        selection.check(concept for concept, _ in self._concepts.values())
        self.categories = read_categories(root, {concept for concept, _ in self._concepts.values()})
        if self.categories and (bare := [name for id_, name in self.names.items() if id_ not in self.categories]):
            report.notes.append(f"{CATEGORIES} gives no category to {len(bare)} of the folders: {', '.join(bare[:8])}.")

    def shard(self, entries: np.ndarray, encoder: EncoderSpec, extended: Path | None) -> Shard:
        """Return the job for `entries` (n_photos,)."""
        ids = list(self.names) if extended else []
        held = (extended, [ids[label] for label in entries["label"]]) if extended else None
        files = [self.files[file] for file in entries["file"]]
        return Shard(
            self.root, files, entries["offset"].tolist(), entries["size"].tolist(), encoder, held, bool(self.listed)
        )

    def fingerprint(self, entries: np.ndarray, context: str) -> str:
        """Name a shard (n_photos,) by all that its result depends on, so that a stale one is never taken up again."""
        files = [self.files[file] for file in entries["file"]]
        facts = (context, str(self.root), files, entries[["offset", "size", "changed_ns"]].tolist())
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]

    def _add(self, listing: Listing) -> None:
        self._report.skipped.include(listing.skipped)
        entries = listing.entries.copy()
        wanted = np.zeros(len(entries), bool)
        order = np.argsort(entries["label"], kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(entries["label"][order])) + 1)
        for label, group in zip(listing.labels, groups, strict=False):
            concept, name = self._concept_of(label)
            if reason := None if self.listed else self.selection.refusal(concept):
                self._report.skipped.add(reason, name, count=len(group))
                continue
            self.names.setdefault(concept, name)
            entries["label"][group] = self._rows.setdefault(concept, len(self._rows))
            room = (
                len(group)
                if (cap := self.selection.per_concept) is None
                else min(len(group), cap - self._taken[concept])
            )
            wanted[group[:room]] = True
            self._taken[concept] += room
            if room < len(group):
                self._report.skipped.add("over the cap", name, count=len(group) - room)
        entries = entries[wanted]
        used, files = np.unique(entries["file"], return_inverse=True)
        entries["file"] = files + len(self.files)
        self.files += [listing.files[file] for file in used]
        self.shards += [entries[start : start + SHARD] for start in range(0, len(entries), SHARD)]

    def _concept_of(self, label: str) -> tuple[str, str]:
        """Return a label's concept and name, and note anything surprising the first time."""
        if label not in self._concepts:
            notes, concept, name = self._report.notes, concept_for_folder(label), label.replace("_", " ")
            if concept is None:
                notes.append(f"WordNet has no object called {label}. It goes by that name.")
            elif wordnet.WNID.match(label):
                name = name_of(concept)
            elif synset := wordnet.synset(concept):
                notes.append(f"The folder {label} is taken as {concept}: {synset.gloss}")
            if concept in self.names:
                notes.append(f"The folder {label} means the same as {self.names[concept]}, and joins it.")
            self._concepts[label] = concept or label, name
        return self._concepts[label]
