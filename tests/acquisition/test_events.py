from pathlib import Path

import pytest
from pydantic import ValidationError

from dreamwalking.acquisition.events import Cue, cue_of, window_of
from dreamwalking.acquisition.file_settings import EventSettings
from dreamwalking.base.errors import InputError

DOG = Cue("imagine", "dog")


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
