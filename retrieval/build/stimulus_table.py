"""A lab's table of stimuli, one a row, as a spreadsheet saves it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...base.spreadsheet import Rows, readings_of
from ..language import wordnet
from ..language.everyday import spelling
from ..language.kinds import NO_CATEGORY, category_of, with_article
from ..store import Concept

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
HEADINGS = {
    "id": r"(stimulus |stim )?(id|code)",
    "name": r"(stimulus |stim )?(name|label)",
    "words": r"(other ?)?(words|names)|synonyms",
    "category": r"category|kind",
    "pictures": r"(picture|image|photo)s?( files?| ?\d+)?",
    "model": r"(3d )?(model|glb|mesh)( file)?",
    "wnid": r"wnid|word ?net( ?id)?|synset",
}
TRANSLATED = re.compile(r"(name|words|other words) ([a-z]{2})")
"""Such as `name_de`."""
LAYOUT = "Give it a row of headings with `name`, and `pictures` or `model`, and then a row for each stimulus."
BETWEEN = re.compile(r"[,;|\n]")
LONGEST_NAME = 60


@dataclass(frozen=True)
class Stimulus:
    line: int
    concept: Concept
    pictures: tuple[str, ...]
    """Its cells under `pictures`, as written."""
    model: str


def read_stimuli(path: Path, notes: list[str]) -> list[Stimulus]:
    tables = [table for rows, _ in readings_of(path, LAYOUT) if (table := _from_headings(rows))]
    if len(tables) != 1:
        many = f"{path} holds {len(tables)} tables of stimuli. Save the one that you want by itself."
        raise InputError(many if tables else f"No table of stimuli was found in {path}. {LAYOUT}")
    (top, headings), *rows = tables[0]
    roles, stimuli = [_role(heading) for heading in headings], list[Stimulus]()
    if twice := next((role for role in roles if role not in (None, "pictures") and roles.count(role) > 1), None):
        raise fault(path, top, f"two columns could each be the {twice}. Rename one.")
    if unread := [
        heading.strip() for heading, role in zip(headings, roles, strict=True) if heading.strip() and not role
    ]:
        notes.append(f"These columns are not read: {', '.join(unread)}.")
    for line, cells in rows:
        by_role = defaultdict[str, list[str]](list)
        for role, cell in zip(roles, cells, strict=False):
            if role and cell.strip():
                by_role[role].append(cell.strip())
        if by_role and cells != headings and not _is_remark(cells):
            try:
                if "".join(cells[len(headings) :]).strip():
                    raise InputError("it has more cells than headings. Put quotes round a cell that holds a list.")
                stimuli.append(_stimulus(line, by_role))
            except InputError as error:
                raise fault(path, line, str(error)) from None
    if not stimuli:
        raise InputError(f"{path} lists no stimulus. {LAYOUT}")
    _check_distinct(path, stimuli)
    return stimuli


def fault(path: Path, line: int, message: str) -> InputError:
    return InputError(f"Line {line} of {path}: {message}")


def _from_headings(rows: Rows) -> Rows | None:
    """Whatever stands above the headings is a title."""
    for place, (_, cells) in enumerate(rows):
        roles = set(map(_role, cells))
        if roles & {"id", "name"} and roles & {"pictures", "model"}:
            return rows[place:]
    return None


def _role(heading: str) -> str | None:
    if translated := TRANSLATED.fullmatch(spelt := spelling(heading)):
        return f"{translated[1].removeprefix('other ')} {translated[2]}".removesuffix(" en")
    return next((role for role, pattern in HEADINGS.items() if re.fullmatch(pattern, spelt)), None)


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not "".join(cells[1:]).strip()


def _stimulus(line: int, by_role: dict[str, list[str]]) -> Stimulus:
    cell = defaultdict(str, {role: " ".join(cells[0].split()) for role, cells in by_role.items()})
    id_, name = cell["id"] or cell["name"], cell["name"] or cell["id"]
    if re.search(r"[\x00-\x1f\x7f]", "".join(cell.values())):
        raise InputError("a cell holds an unseen control character. Type it again.")
    if not id_:
        raise InputError("it has no name. Give it one, or delete the row.")
    if re.search(r'[/,"]|^!', id_):
        raise InputError(f'{id_!r} cannot be an id. Give it one under `id`, with no / , or " and no ! in front.')
    words = {"en": [name]}
    for role in sorted(by_role):  # each name comes before its other words
        kind, _, language = role.partition(" ")
        if kind == "name" and language:
            words[language] = [cell[role]]
        elif kind == "words":
            others = (" ".join(word.split()) for word in BETWEEN.split(by_role[role][0]))
            words.setdefault(language or "en", [name]).extend(filter(None, others))
    if max(map(len, [id_, cell["category"], *(word for each in words.values() for word in each)])) > LONGEST_NAME:
        raise InputError(f"an id, a word or a category is over {LONGEST_NAME} characters. Is a quote left open?")
    if not (by_role["pictures"] or cell["model"]):
        raise InputError(f"{name} has neither a picture nor a model. Give it one, or delete the row.")
    wnid = _wnid(cell["wnid"]) if cell["wnid"] else id_ if wordnet.synset(id_) else None
    known = category_of(wnid) if wnid else NO_CATEGORY
    category = cell["category"] or (None if known == NO_CATEGORY else with_article(known, "en"))
    concept = Concept(id=id_, name=name, photos=0, category=category, words=words, wnid=wnid)
    return Stimulus(line, concept, tuple(by_role["pictures"]), "".join(by_role["model"]))


def _wnid(text: str) -> str:
    """A spreadsheet drops the zeros in front of a bare offset."""
    offset = re.fullmatch(r"n?(\d{1,8})(-?n)?", text.lower())
    if not offset or not wordnet.synset(wnid := f"n{offset[1]:0>8}"):
        raise InputError(f"{text!r} is no noun's id in WordNet 3.0, as n02084071 is the dog's. Correct or delete it.")
    return wnid


def _check_distinct(path: Path, stimuli: list[Stimulus]) -> None:
    lines: dict[tuple[str, str], int] = {}
    categories: dict[str, str] = {}
    for each in stimuli:
        concept = each.concept
        names = ((f"name{f' in {code}' * (code != 'en')}", words[0]) for code, words in concept.words.items())
        for what, text in (("id", concept.id), *names):
            if (first := lines.setdefault((what, text), each.line)) != each.line:
                cure = "Give each stimulus its own, and list all of one stimulus's pictures in one cell."
                raise fault(path, each.line, f"line {first} has the {what} {text!r} too. {cure}")
        if concept.category:  # "Faces" and "faces" are one category
            concept.category = categories.setdefault(concept.category.casefold(), concept.category)
