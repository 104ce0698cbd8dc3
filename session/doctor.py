"""Check the set-up before a participant arrives."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ..acquisition.gtec.module import find_pygds, load_pygds
from ..acquisition.settings import AmplifierSettings
from ..base.errors import InputError
from ..base.files import home
from ..base.process import JobProcess
from ..configs.load import load_settings
from ..configs.settings import Settings
from ..generation.cutout import is_cut_out
from ..generation.settings import FINDERS
from ..retrieval.catalogue import STARTER, Catalogue
from ..retrieval.encoder_spec import EncoderSpec

Finding = tuple[Literal["ok", "note", "fail"], str]

PAGES = Path(__file__).parents[1] / "server" / "static"
PAGE_FILES = ("index.html", "scene.js", "console.html", "console.js")
ENOUGH_GB = 2.0
JOB_S = 120


def examine(config: Path | None, catalogue: Path | None, fetch: bool) -> dict[str, Finding]:
    """With `fetch`, download the models first."""
    findings: dict[str, Finding] = {"settings": ("ok", str(config or "The defaults."))}
    try:
        settings = load_settings(config)
    except InputError as error:
        settings = Settings()
        findings["settings"] = "fail", str(error)
    checks: dict[str, Callable[[], Finding]] = {
        "lsl": _lsl,
        "pages": _pages,
        "home": _home,
        "catalogue": lambda: _catalogue(catalogue),
        "models": lambda: _models(settings, catalogue, fetch),
        "gpu": lambda: _in_process(_gpu),
        "pygds": lambda: _pygds(settings.amplifier),
    }
    return findings | {name: _tried(check) for name, check in checks.items()}


def _tried(check: Callable[[], Finding]) -> Finding:
    """One broken part must not hide the state of the others."""
    try:
        return check()
    except InputError as error:
        return "fail", str(error)
    except Exception as error:
        return "fail", f"{type(error).__name__}: {error}"


def _in_process(job: Callable[..., Finding], *arguments: object) -> Finding:

    with JobProcess() as process:
        try:
            return process.submit(job, *arguments).result(JOB_S)
        except TimeoutError:
            return "fail", f"No answer within {JOB_S} s. Restart the machine, and check the driver."


def _lsl() -> Finding:
    path = os.environ.get("LSLAPICFG")
    if path and not Path(path).is_file():
        return "fail", f"LSLAPICFG names {path}, which is missing, so LSL would search the whole network. Correct it."
    import pylsl

    probe = f"dreamwalking-doctor-{uuid.uuid4().hex}"
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(probe, "Test", source_id=probe))
    found = pylsl.resolve_byprop("source_id", probe, timeout=5)
    del outlet
    version = "liblsl {}.{}".format(*divmod(pylsl.library_version(), 100))
    if not found:
        return "fail", f"{version} cannot find its own stream. Allow UDP and TCP ports 16571 to 16604 in the firewall."
    return "ok", f"{version} finds its own stream."


def _pages() -> Finding:
    if missing := [name for name in PAGE_FILES if not (PAGES / name).is_file()]:
        return "fail", f"{PAGES} lacks {', '.join(missing)}. Install the package again, which builds them."
    return "ok", str(PAGES)


def _home() -> Finding:

    existing = next(folder for folder in (home(), *home().resolve().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        return "fail", f"Cannot write to {home()}: {error.strerror}. Set DREAMWALKING_HOME to another folder."
    free_gb = shutil.disk_usage(existing).free / 1e9
    detail = f"{home()} has {free_gb:.1f} GB free. An hour of 64 channels at 512 Hz takes 0.5 GB."
    return ("ok", detail) if free_gb >= ENOUGH_GB else ("fail", f"{detail} Free at least {ENOUGH_GB:g} GB.")


def _catalogue(folder: Path | None) -> Finding:

    catalogue = Catalogue.open(folder or STARTER)
    catalogue.check_photos()
    if not catalogue.search(catalogue.cls[0], 1):
        return "fail", f"A search of {catalogue.path} finds nothing. Build it again."
    return "ok", f"{len(catalogue.ids)} concepts and {catalogue.photo_count} pictures in {catalogue.path}"


def _models(settings: Settings, folder: Path | None, fetch: bool) -> Finding:
    from huggingface_hub import try_to_load_from_cache

    def is_here(model: str) -> bool:
        weights = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "model_index.json")
        return Path(model).exists() or any(isinstance(try_to_load_from_cache(model, file), str) for file in weights)

    speech = settings.speech
    catalogue = Catalogue.open(folder or STARTER)
    has_photos = not is_cut_out(catalogue.picture(0))
    if fetch:
        with JobProcess() as process:
            process.submit(_load_models, settings, catalogue.encoder, has_photos).result()
    wanted = [
        *dict.fromkeys([catalogue.encoder.model, *(FINDERS if has_photos else [])]),
        *([speech.whisper] if speech.enabled and speech.backend == "transformers" else []),
        *([settings.truth.model] if settings.truth.model else []),
    ]
    if missing := [model for model in wanted if not is_here(model)]:
        return "note", f"Not downloaded yet: {', '.join(missing)}. Try --fetch."
    return "ok", f"On this machine: {', '.join(wanted)}."


def _load_models(settings: Settings, encoder: EncoderSpec, has_photos: bool) -> None:
    """Using each model once downloads just the files that it needs, and shows that they work."""
    from PIL import Image

    from ..generation import jobs, truth
    from ..retrieval.encoder import embed_pictures
    from ..speech import hear

    embed_pictures(encoder, [Image.new("RGB", (224, 224))])
    jobs.warm_up(has_photos)
    if settings.speech.enabled:
        hear.warm_up(settings.speech, {"dog": "dog"})
    if settings.truth.model:
        truth.warm_up(settings.truth)


def _gpu() -> Finding:
    import torch

    from ..base.networks.device import why_not_cuda

    if reason := why_not_cuda():
        return "note", f"{reason} Models run on the CPU, which is enough for the defaults."
    card = torch.cuda.get_device_properties(0)
    return "ok", f"{card.name}, {card.total_memory / 2**30:.0f} GiB, torch {torch.__version__}."


def _pygds(settings: AmplifierSettings) -> Finding:

    status, detail = _tried(lambda: _in_process(_amplifiers, find_pygds(settings.pygds)))
    if status == "fail" and settings.backend != "gtec":
        return "note", f'Needed only for `amplifier.backend = "gtec"`. {detail}'
    return status, detail


def _amplifiers(file: Path) -> Finding:

    os.dup2(2, 1)  # the module prints, and standard output may be JSON
    devices = [serial + " (in use)" * in_use for serial, _, in_use in load_pygds(file).ConnectedDevices()]
    if not devices:
        return "fail", f"{file} loads, but no amplifier is connected. Check its power and cable."
    return "ok", f"{file} sees {', '.join(devices)}."
