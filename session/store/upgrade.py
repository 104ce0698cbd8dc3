"""The one step that every stored manifest, log line and file of examples passes on reading.

It goes by what a record holds and not by its format number, since a resumed session's log has lines of two releases.
Nothing on disk is rewritten.
"""

from typing import Any

Json = dict[str, Any]

ADDED: Json = {
    "amplifier": {"manufacturer": None, "wired_reference": None, "range_mv": None},
    "calibration": {"viewing_blocks": 0, "start_from": []},
    "channels": {"include": [], "trigger": "", "rules": 1},
    "events": {"sample_column": ""},
    "study": {"authors": []},
    "mesh": {"python": None, "clone": None, "weights": None, "steps": None, "resolution": None, "seed": 1234},
    "remote": {"port": None, "token_file": None, "patience_s": 0.25},
}
"""For each setting that a stored file may lack, the value that does what was done then. It is seldom the default."""
RETIRED: dict[str, set[str]] = {}
"""For each section, the settings that a stored file may hold and that no longer exist."""


def upgraded(record: Json) -> Json:
    """Return a manifest or a log line as this release would have written it."""
    if "lineage" in record:
        record["spec"] = record.pop("lineage")
    if "settings" in record:
        record["settings"] = _sections({name: {} for name in ADDED} | record["settings"])
    if "spec" in record:
        record["spec"] |= _sections({name: record["spec"][name] for name in ("decoder", "adaptation")})
    if (guess := record.get("guess")) and "claim" not in guess:
        guess["claim"] = _claim_of(guess)
    return record


def upgraded_examples(header: Json) -> Json:
    """In format 1 a file of examples had a header of its own, and named its arrays by convention."""
    if "kind" in header:
        return header
    samples = [{"array": f"arr_{index}"} for index in range(len(header["labels"]))]
    targets = {"ids": header["concepts"], "cls": {"array": "cls"}, "middle": {"array": "middle"}}
    return {"kind": "examples", "content": header | {"samples_uv": samples, "targets": targets}}


def _claim_of(guess: Json) -> Json | None:
    """A cloud of release 0.1 stood for its first hypothesis, unless it had no coherence at all."""
    (first, *rivals), coherence = guess["hypotheses"], guess["coherence"]
    if coherence < 1e-6:
        return None
    chance = max(first["probability"] - coherence, 0) / max(1 - coherence, 1e-15)
    return first | {"chance": min(chance, 1), "example": None, "rivals": rivals}


def _sections(tree: Json) -> Json:
    for name in tree.keys() & {*ADDED, *RETIRED}:
        values = ADDED.get(name, {}) | tree[name]
        tree[name] = {key: value for key, value in values.items() if key not in RETIRED.get(name, ())}
    return tree
