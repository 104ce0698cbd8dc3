import errno
import json

import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.candidates import read_concepts
from dreamwalking.session.engine.events import Noted
from dreamwalking.session.store.log import LogWriter, read_log
from dreamwalking.session.store.participant import Participant
from dreamwalking.tests.lab import CATALOGUE, CONCEPT, calibrate

NOTES = [Noted(text=f"note {number}\nè") for number in range(3)]


def write(path, notes):
    writer = LogWriter(path)
    for note in notes:
        writer.append(note)
    writer.close()


def test_a_log_cut_at_any_byte_keeps_its_whole_lines_and_can_be_added_to(tmp_path):
    path = tmp_path / "log.jsonl"
    write(path, NOTES[:2])
    whole = path.read_bytes()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        kept = NOTES[: whole[:length].count(b"\n")]
        assert read_log(path) == kept
        write(path, NOTES[2:])
        assert read_log(path) == [*kept, NOTES[2]]


def test_a_full_disk_holds_the_log_back_until_there_is_room(tmp_path):
    class Cramped:
        room = 10

        def write(self, data):
            if not self.room:
                raise OSError(errno.ENOSPC, "No space left on device")
            self.room -= (written := real.write(data[: self.room]))
            return written

        def __getattr__(self, name):
            return getattr(real, name)

    writer = LogWriter(tmp_path / "log.jsonl")
    real, writer._file = writer._file, Cramped()
    for note in NOTES:
        writer.append(note)
    assert "No space left" in writer.problem
    writer._file.room = 1000
    writer.close()
    assert (read_log(tmp_path / "log.jsonl"), writer.problem) == (NOTES, None)


def test_a_new_calibration_leaves_the_old_one_and_a_newer_format_is_refused():
    first = calibrate(blocks=3).calibration
    before = (first.folder / "examples.npz").read_bytes()
    second = calibrate(blocks=3, noise_seed=1).calibration
    assert (Participant("P01").calibration().number, (first.folder / "examples.npz").read_bytes()) == (2, before)
    path = second.folder / "calibration.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(InputError, match="newer DreamWalking"):
        Participant("P01").calibration()


@pytest.mark.parametrize("pseudonym", ["", "..", "a/b", "a\\b", "-x", "=1+1", "x" * 41, "P01\n"])
def test_a_participant_id_cannot_leave_its_folder(pseudonym):
    with pytest.raises(InputError, match="cannot be a participant id"):
        Participant(pseudonym)


@pytest.mark.parametrize(
    "text", ["dog\ncup", "\ufeffDog\r\n\r\ncup \r\n", '"dog";;\n"cup";;\n;;\n', f"# mine\n{CONCEPT['dog']}\ncups\ndog"]
)
def test_a_list_of_candidates_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert read_concepts(tmp_path / "list.csv", Vocabulary(CATALOGUE)) == (CONCEPT["dog"], CONCEPT["cup"])
