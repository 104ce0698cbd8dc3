import pylsl

from dreamwalking.acquisition.live.discovery import is_eeg, search


def test_a_stream_is_found_among_many_on_one_machine():
    names = [f"crowd-{number}" for number in range(8)]
    outlets = [pylsl.StreamOutlet(pylsl.StreamInfo("crowd", "EEG", 4, 128, source_id=name)) for name in names]
    found, others = search(is_eeg, names[3], wait_s=5)
    assert {info.source_id() for info in (found, *others)} >= set(names)
    assert found.source_id() == names[3]
    outlets.clear()
