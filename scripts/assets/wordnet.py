"""Rebuild the WordNet noun extract in retrieval/data from Debian's wordnet-base."""

import gzip
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...retrieval.language.everyday import DATA, spelling

# WordNet's lexicographer files: animal, artifact, body, food, object, plant and shape.
OBJECT_FILES = {5, 6, 8, 13, 17, 20, 25}
PERSON_FILE = 18
NOUN, VERB, ADJECTIVES = "1", "2", ("3", "5")
TAXONOMIC_GROUP = "n07992450"
# Of a word's uses as a noun in WordNet's tagged corpus, the share that a later sense needs to be its object.
LEAST_SHARE = 0.2


def main(source: Annotated[Path, typer.Argument()] = Path("/usr/share/wordnet")) -> None:
    synsets, parents, files, instances = [], {}, {}, set()
    for line in _lines(source / "data.noun"):
        head, gloss = line.split(" | ", 1)
        fields = head.split()
        wnid = f"n{fields[0]}"
        lemmas = [lemma.replace("_", " ") for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
        parents[wnid] = [f"n{offset}" for offset in re.findall(r" @i? (\d{8}) n", head)]
        files[wnid] = int(fields[1])
        if " @i " in head:
            instances.add(wnid)
        synsets.append((wnid, " ".join(parents[wnid]), ",".join(lemmas), _shorten(gloss)))

    def is_group(wnid: str) -> bool:
        return wnid == TAXONOMIC_GROUP or any(map(is_group, parents[wnid]))

    objects = {wnid for wnid, file in files.items() if file in OBJECT_FILES and not is_group(wnid)}
    people = {wnid for wnid, file in files.items() if file == PERSON_FILE} - instances
    _write("synsets", synsets)
    # "golf-club" and "golf club" are one spelling here. Sorted so, the one that names a thing is read last and wins.
    _write("nouns", sorted(_nouns(source, objects, people, instances)))
    _write("plurals", (map(spelling, line.split()[:2]) for line in _lines(source / "noun.exc")))
    _write("adjectives", ((line.split()[0],) for line in _lines(source / "index.adj") if line.split()[0].isalpha()))
    _write("verbs", ((word,) for word in sorted(_verbs(source))))
    header = (source / "data.noun").read_text(encoding="utf-8").splitlines()
    licence = "".join(re.sub(r"^ +\d+ ", "", line).rstrip() + "\n" for line in header if line.startswith(" "))
    (DATA / "wordnet" / "LICENSE").write_text(licence, encoding="utf-8", newline="\n")


def _nouns(source: Path, objects: set[str], people: set[str], instances: set[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each noun, the thing that it names if it names one, and all its senses, commonest first."""
    uses: Counter[tuple[str, int]] = Counter()
    as_adjective: Counter[str] = Counter()
    for key, sense, count in map(str.split, _lines(source / "cntlist.rev")):
        word, part = key.split(":")[0].split("%")
        if part == NOUN:
            uses[word, int(sense) - 1] = int(count)
        elif part in ADJECTIVES:
            as_adjective[word] += int(count)
    for fields in map(str.split, _lines(source / "index.noun")):
        word, senses = fields[0], [f"n{offset}" for offset in fields[-int(fields[2]) :]]
        counts = [uses[word, rank] for rank in range(len(senses))]
        # Where the corpus hardly has the word, the order of its senses means little, and any may be the one.
        common = [wnid for wnid, count in zip(senses, counts, strict=True) if count + 1 >= LEAST_SHARE * sum(counts)]
        things = [wnid for wnid in [senses[0], *common] if wnid in objects] + [*people.intersection(senses[:1])]
        if as_adjective[word] > sum(counts):  # "red" is seldom the river
            things = []
        # A crane is a bird before it is a constellation.
        yield spelling(word), min(things, key=instances.__contains__, default=""), " ".join(senses)


def _verbs(source: Path) -> set[str]:
    """Return the words that are used more as a verb than as a noun, and irregular forms that may pass for nouns."""
    lead: Counter[str] = Counter()
    for key, _, count in map(str.split, _lines(source / "cntlist.rev")):
        word, part = key.split(":")[0].split("%")
        lead[word] += {VERB: 1, NOUN: -1}.get(part, 0) * int(count)
    forms = {form for form, verb, *_ in map(str.split, _lines(source / "verb.exc")) if lead[verb] + lead[form] > 0}
    return {word for word in {*+lead, *forms} if word.isalpha()}


def _shorten(gloss: str) -> str:
    definition = re.split(r';|: "', re.sub(r" ?\([^)]*\)", "", gloss))[0]
    return textwrap.shorten(definition, 80, placeholder="...")


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" ")]


def _write(name: str, rows: Iterable[Iterable[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows)
    (DATA / "wordnet").mkdir(exist_ok=True)
    (DATA / "wordnet" / f"{name}.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    typer.run(main)
