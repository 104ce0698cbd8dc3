import json
import shutil
import site
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pylsl
import pytest

from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.gtec.module import find_pygds
from dreamwalking.acquisition.live.connect import open_source
from dreamwalking.acquisition.live.source import SourceError
from dreamwalking.acquisition.settings import AmplifierSettings
from dreamwalking.base.errors import InputError


def install(folder, *serials, faults=(), **settings):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("fake_pygds.py"), folder / "pygds.py")
    (folder / "scene.json").write_text(json.dumps({"serials": serials, "faults": faults}), encoding="utf-8")
    return AmplifierSettings(backend="gtec", pygds=folder, **{"wait_s": 60} | settings)


def take(source, count):
    """Return the first chunks, and what was said between them."""
    chunks, said, deadline = [], [], time.monotonic() + 60
    while len(chunks) < count:
        assert time.monotonic() < deadline
        try:
            chunks += filter(None, [source.pull(0.05)])
        except SourceError as error:
            said.append(str(error))
    return np.concatenate([chunk.samples for chunk in chunks]), chunks[-1].stamps_s, said


def test_a_hiamp_opens_on_the_second_try_sends_raw_eeg_without_gaps_and_is_released(tmp_path):
    settings, before_s = install(tmp_path, "HA-1", faults=["open-fails"]), pylsl.local_clock()
    with closing(open_source(settings, measure_impedances=True)) as source:
        samples, stamps, said = take(source, 8)
    assert (source.description.rate_hz, source.description.types) == (512, ("EEG",) * 4 + ("Trigger",))
    assert source.description.impedances_kohm == (5, None, None, 42, None)
    assert np.array_equal(samples[:, :4].T, [np.arange(8 * 16)] * 4)
    assert before_s < stamps[-1] < pylsl.local_clock()
    assert np.diff(stamps) == pytest.approx(1 / 512)
    assert not said
    assert not (tmp_path / "claimed").exists()


def test_what_a_switched_off_nautilus_repeats_is_not_taken_for_eeg(tmp_path):
    with closing(open_source(install(tmp_path, "HA-1", "NA-2", faults=["switched-off"], serial="NA-2"))) as source:
        samples, _, said = take(source, 7)
    assert source.description.labels == ("Cz", "Fp1", "O1", "O2", "Trigger", "ValidationIndicator")
    assert np.array_equal(samples[:, 0], [*range(75), *range(150, 180)])
    assert "switched off" in said[0]
    assert (tmp_path / "range").read_text(encoding="utf-8") == "187500.0"


@pytest.mark.parametrize(("faults", "shown"), [([], (5, None, None, 42, None, None)), (["kilohms"], ())])
def test_a_nautilus_gives_impedances_only_in_the_documented_ohms(tmp_path, faults, shown):
    with closing(open_source(install(tmp_path, "NA-2", faults=faults, range_mv=562.5), True)) as source:
        assert source.description.impedances_kohm == shown
    assert (tmp_path / "range").read_text(encoding="utf-8") == "562500.0"


@pytest.mark.parametrize(
    ("serial", "readings", "shown"),
    [("NA-2", (4000, -1, 80_000), (4, None, 80)), ("NA-2", (12, -1, 5000), ()), ("UB-1", (900, -1), (0.9, None))],
)
def test_the_same_holds_through_the_vendors_connector(serial, readings, shown):
    channels = "".join(f"<channel><impedance>{reading}</impedance></channel>" for reading in readings)
    maker = f"<acquisition><manufacturer>g.Tec</manufacturer><model>{serial}</model></acquisition>"
    xml = f"<info><channel_count>{len(readings)}</channel_count><desc>{maker}<channels>{channels}</channels></desc>"
    assert StreamDescription.from_xml(xml + "</info>").impedances_kohm == shown


@pytest.mark.parametrize(("fault", "cause"), [("hangs", "has hung"), ("times-out", "No data after 10 s")])
def test_a_driver_that_hangs_or_fails_is_reported_and_reopened(tmp_path, fault, cause):
    with closing(open_source(install(tmp_path, "UB-1", faults=[fault]))) as source:
        samples, _, said = take(source, 7)
    assert np.array_equal(samples[:, 0], [*range(80), *range(32)])
    assert cause in said[0]


@pytest.mark.parametrize(
    ("serials", "options", "message"),
    [
        (["HA-1", "HA-2"], {}, "Several.*HA-1, HA-2.*amplifier.serial"),
        (["HA-1"], {"serial": "HA-9", "wait_s": 0.01}, "HA-9 is not connected, only HA-1"),
        (["NA-1"], {"rate_hz": 512}, r"cannot sample at 512 Hz.*\[250, 500\]"),
        (["NA-1"], {"range_mv": 200}, r"no range of 200 mV.*187\.5, 375"),
        (["HA-1"], {"faults": ["no-dll"]}, "cannot load g.tec's DLL"),
    ],
)
def test_a_wrong_set_up_gets_its_cause_and_leaves_the_device_free(tmp_path, serials, options, message):
    with pytest.raises(InputError, match=message):
        open_source(install(tmp_path, *serials, **options))
    assert not (tmp_path / "claimed").exists()


def test_the_pypi_package_is_recognised_and_the_vendors_copy_is_found_outside_the_environment(tmp_path, monkeypatch):
    (tmp_path / "venv/pygds").mkdir(parents=True)
    (tmp_path / "venv/pygds/__init__.py").write_text("import neo4j\nclass GDS: ...", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path / "venv")
    with pytest.raises(InputError, match="unrelated package"):
        find_pygds(tmp_path / "venv")
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path / "python"))
    parent = Path(site.getsitepackages([sys.base_prefix])[-1])
    install(parent)
    assert find_pygds(None) == parent / "pygds.py"


def test_doctor_reports_every_part_even_when_one_is_broken(cli, tmp_path, monkeypatch):
    install(tmp_path / "Programs/Python/Python312/Lib/site-packages", "HA-2024.01.02")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    (tmp_path / "lab.toml").write_text("[amplifier]\nmains_hz = 55\n", encoding="utf-8")
    report = json.loads(cli("doctor", "--json", "--config", tmp_path / "lab.toml", fails=True).stdout)
    checks = report["checks"]
    assert list(checks) == ["settings", "lsl", "pages", "home", "catalogue", "models", "gpu", "pygds"]
    assert [name for name, check in checks.items() if check["status"] == "fail"] == ["settings"]
    assert "amplifier.mains_hz" in checks["settings"]["detail"]
    assert "sees HA-2024.01.02" in checks["pygds"]["detail"]
