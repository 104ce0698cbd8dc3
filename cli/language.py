"""`dreamwalking language`: start a table for a language, or check it."""

import json
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder

if TYPE_CHECKING:
    from ..retrieval.catalogue import Catalogue

Table = dict[str, dict[str, str]]
HEADINGS = {
    "prompts": "What the participant is told. Name no button.",
    "captions": "The scene's own words. Keep each word in braces as it is.",
    "speech": "Lists of single words, with commas between them.",
    "kinds": "What a cloud is called when only its kind is known.",
    "words": "Each concept's name, and then any other words for it, with commas between them.",
}
SPEECH = {
    "carriers": "What may come before a name, such as: a, the, it, was, I, imagined",
    "refusals": "What denies or doubts, such as: no, not, maybe, or",
}


def language(
    code: Annotated[str, typer.Argument(help="Its two-letter code, such as de, as for `speech.language`.")],
    catalogue_folder: CatalogueFolder = None,
) -> None:
    """Start a table in which to translate all that a participant reads and says, or check one that is there."""
    from ..base.languages import CODE, own_table, table_path
    from ..retrieval.catalogue import STARTER, Catalogue

    if not re.fullmatch(CODE, code):
        raise InputError(f"{code!r} is no language's code. Give two small letters, such as de.")
    path, english = table_path(code), _english(Catalogue.open(catalogue_folder or STARTER))
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(_template(english), encoding="utf-8")
        print(f"Fill in {path}, and run this again to check it. Then set `speech.language` to {code}.")
        return
    table = own_table(code)
    for name, entries in english.items():
        print(f"{name}: {len(entries.keys() & table[name].keys())} of {len(entries)} are filled in.")
    if faults := _faults(table, english):
        raise InputError(f"In {path}: {' '.join(faults)}")


def _english(catalogue: "Catalogue") -> Table:
    from ..protocol.wording import TABLES
    from ..retrieval.language.kinds import english_names

    categories = (concept.category for concept in catalogue.manifest.concepts if concept.category)
    kinds = {name: name for name in (*categories, *english_names())}
    words = {concept: catalogue.name(concept) for concept in sorted(catalogue.ids, key=catalogue.name)}
    return TABLES["en"] | {"speech": SPEECH, "kinds": kinds, "words": words}


def _template(english: Table) -> str:
    lines = ["# Write between the empty quotes. Whatever stays empty keeps DreamWalking's own wording."]
    for name, heading in HEADINGS.items():
        lines += ["", f"# {heading}", f"[{name}]"]
        for key, text in english[name].items():
            quoted = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
            lines.append(f'{quoted} = ""' + f"  # {text}" * (text != key or name != "kinds"))
    return "\n".join([*lines, ""])


def _faults(table: Table, english: Table) -> list[str]:
    """Kinds and words may belong to another catalogue, so only those of the other sections can be unknown."""
    from ..retrieval.language.everyday import spelling

    faults, meant = [], defaultdict[str, list[str]](list)
    for name, key, text in ((name, key, text) for name, entries in table.items() for key, text in entries.items()):
        if key not in english[name]:
            faults += [f"[{name}] has no entry `{key}`."] * (name not in ("kinds", "words"))
        elif {*re.findall(r"{\w*}", text)} != {*(blanks := re.findall(r"{\w*}", english[name][key]))}:
            faults.append(f"`{key}` must have {' and '.join(blanks) or 'nothing in braces'}.")
        elif name == "words":
            meant[spelling(text.partition(",")[0])].append(english[name][key])
    return faults + [f"{' and '.join(names)} have the same name. Change one." for names in meant.values() if names[1:]]
