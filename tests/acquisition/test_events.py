import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from dreamwalking.acquisition.events import Cue, StreamCues, find_cues, window_of
from dreamwalking.acquisition.file_settings import EventSettings
from dreamwalking.acquisition.recording import Event
from dreamwalking.base.errors import InputError

DOG, CUP = Cue("imagine", "dog"), Cue("imagine", "cup")


def cue_of(marker, settings, path=None):
    return next((cue for _, cue in find_cues([Event(marker, 0, 0)], settings, path)), None)


def trials(markers, *options):
    """`markers` are SOURCE:NAME, ten samples apart."""
    events = [Event(text.partition(":")[2], 0, 10 * n, source=text.partition(":")[0]) for n, text in enumerate(markers)]
    return [(event.sample // 10, cue.label) for event, cue in find_cues(events, EventSettings().with_options(options))]


@pytest.mark.parametrize(
    ("marker", "cue"),
    [
        ("imagine/n02084071", Cue("imagine", "n02084071")),
        ("see/ice cream", Cue("see", "ice cream")),
        ("Comment/imagine/dog", DOG),
        ("imagine", None),
        ("imagine/", None),
        ("heard/dog", None),
        ("T1", None),
    ],
)
def test_only_a_task_with_a_concept_is_a_trial_without_a_map(marker, cue):
    assert cue_of(marker, EventSettings()) == cue


@pytest.mark.parametrize(
    ("key", "matches", "misses"),
    [
        ("T1", ["T1"], ["T10", "T2"]),
        ("Stimulus/S  1", ["Stimulus/S  1"], ["Stimulus/S 11", "Response/R  1"]),
        ("Stimulus/S 1", ["Stimulus/S  1"], ["1"]),
        ("S1", ["Stimulus/S  1", "S  1"], ["Stimulus/S 21"]),
        ("1", ["1", "1.0", "Stimulus/S  1", "stimulus/1"], ["11", "T1", "Response/R  1", "1.5"]),
        ("code=1", ["code=1"], ["1"]),
        ("*cue [a]*", ["0, cue [a]###x"], ["cue a"]),
    ],
)
def test_an_option_maps_its_marker_and_no_other(key, matches, misses):
    settings = EventSettings().with_options([f"{key}=dog"])
    assert [cue_of(marker, settings) for marker in matches + misses] == [DOG] * len(matches) + [None] * len(misses)


def test_a_file_pattern_comes_before_the_general_map_and_an_option_before_both():
    rule = {"pattern": "*task-AVI*", "map": {"1": "see/dog"}, "window_s": (0.5, 2)}
    settings = EventSettings(map={"1": "cup"}, files=[rule])
    inside, outside = Path("data/sub-01_task-avi_eeg.bdf"), Path("task-AVI/other.bdf")
    assert cue_of("1", settings, inside) == Cue("see", "dog")
    assert cue_of("1", settings, outside) == cue_of("1", settings) == Cue("imagine", "cup")
    overruled = settings.with_options(["1=dog"])
    assert cue_of("1", overruled, inside) == cue_of("1", overruled) == DOG
    assert (window_of(overruled, inside), window_of(overruled, outside)) == ((0.5, 2), None)


@pytest.mark.parametrize("options", [["T1"], ["T1="], ["=dog"], ["T1=see/"], ["T1=dog", "T1=cup"]])
def test_a_malformed_or_contradictory_option_is_refused(options):
    with pytest.raises(InputError, match="--event"):
        EventSettings().with_options(options)


def test_a_window_must_run_forwards():
    with pytest.raises(ValidationError, match="stop after it starts"):
        EventSettings(files=[{"pattern": "*", "window_s": (4, 0)}])


@pytest.mark.parametrize(
    "markers",
    [
        ["cues:1", "keys:1", "cues:2", "keys:2"],
        ["cues:1", "keys:2", "cues:2"],
        ["markers:stimulus/1", "markers:response/1", "markers:stimulus/2"],
        ["markers:Stimulus/S  1", "Status:2", "markers:Stimulus/S  2"],
        ["markers:1", "markers:response/1", "markers:2"],
        ["markers:1/stimulus", "markers:1/response", "markers:2/stimulus"],
        ["markers:cue/1/start", "markers:cue/1/end", "markers:cue/2/start"],
    ],
)
def test_a_map_that_matches_several_sources_is_refused_and_the_advice_chooses_one(markers):
    with pytest.raises(InputError, match="2 kinds") as refusal:
        trials(markers, "1=dog", "2=cup")
    advice = re.findall(r'--event "(.*?)"', str(refusal.value).partition(";")[0])
    assert trials(markers, *advice) == [(0, "dog"), (2, "cup")]


def test_a_name_whose_parts_disagree_is_refused_until_whole_names_are_mapped():
    with pytest.raises(InputError, match=r'"2/1" is mapped as cup by 2 and as dog by 1'):
        trials(["markers:2/1"], "1=dog", "2=cup")
    assert trials(["markers:2/1", "markers:1/2"], "1/*=dog", "2/*=cup") == [(0, "cup"), (1, "dog")]


def test_a_key_may_name_a_whole_source_or_a_type():
    assert trials(["DIN1:1", "DIN2:1"], "DIN1=dog", "DIN2=cup") == [(0, "dog"), (1, "cup")]
    assert trials(["markers:left/1", "markers:left/2", "markers:up/1"], "left=dog") == [(0, "dog"), (1, "dog")]


def test_sources_that_give_the_same_trials_count_once():
    events = [Event("1", 0, 5, source="a"), Event("S  1", 0, 6, source="b")]
    assert find_cues(events, EventSettings(map={"1": "dog"})) == [(events[0], DOG)]


def test_a_stream_is_refused_as_its_file_is():
    stream = StreamCues(EventSettings(map={"1": "dog", "2": "cup"}))
    assert [stream.cue_of({"code": code, "block": "7"}) for code in "192"] == [DOG, None, CUP]
    with pytest.raises(InputError, match="code:1=dog"):
        stream.cue_of({"code": "9", "block": "1"})
    assert StreamCues(EventSettings(map={"code:2": "cup"})).cue_of({"code": "2", "block": "2"}) == CUP
