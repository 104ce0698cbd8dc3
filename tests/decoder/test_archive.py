import subprocess
import sys

import numpy as np
import pytest

from dreamwalking.base import archive
from dreamwalking.base.errors import InputError
from dreamwalking.decoder.fitting.fit import fit
from dreamwalking.decoder.model import Model
from dreamwalking.decoder.settings import DecoderSettings


@pytest.mark.parametrize("recipe", ["default", "plain"])
def test_the_same_trials_refit_to_the_saved_model(person, space, tmp_path, recipe):
    settings = DecoderSettings(recipe=recipe)
    model = fit(person.calibration, space, settings)
    model.save(tmp_path / "model")
    loaded, refitted = Model.load(tmp_path / "model"), fit(person.calibration, space, settings)
    assert loaded.identity == model.identity == refitted.identity
    assert (model.identity == person.model.identity) == (recipe == "default")
    np.testing.assert_allclose(person.results(loaded, person.test), person.results(model, person.test))


def test_a_model_loads_and_decodes_without_the_fitting_libraries(person, tmp_path):
    person.model.save(tmp_path / "model")
    program = (
        "import sys, pathlib, numpy; from dreamwalking.decoder.model import Model;"
        "Model.load(pathlib.Path(sys.argv[1])).decode(numpy.zeros((1, 11, 16, 16)));"
        "sys.exit(bool({'scipy', 'sklearn', 'torch', 'mne', 'pyriemann'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "model"], check=True)


def test_a_failed_save_leaves_the_old_model(person, tmp_path, monkeypatch):
    def fill_the_disk(file, *_, **__):
        file.write(b"PK")
        raise OSError("No space left on device")

    person.model.save(tmp_path / "model")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        person.model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model").identity == person.model.identity


def test_newer_torn_and_foreign_files_are_refused(person, tmp_path, monkeypatch):
    path = tmp_path / "model"
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", 99)
        person.model.save(path)
    with pytest.raises(InputError, match="newer"):
        Model.load(path)
    archive.save(path, "trials", person.calibration)
    with pytest.raises(InputError, match="it holds trials"):
        Model.load(path)
    whole = path.read_bytes()
    for length in (0, 3, len(whole) // 2):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cannot be read"):
            Model.load(path)
    with path.open("wb") as file:
        np.savez(file, header=np.array([{"pickled": True}]))
    with pytest.raises(InputError, match="cannot be read"):
        Model.load(path)
