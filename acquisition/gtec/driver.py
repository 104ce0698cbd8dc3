"""The process that talks to a g.tec amplifier. It sends a StreamDescription, then Chunks; a str is a fault."""

import os
import platform
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from pylsl import local_clock

from ...base.errors import InputError
from ..description import StreamDescription, gtec_impedances_kohm
from ..live.source import Chunk
from ..settings import AmplifierSettings
from .module import load_pygds

BLOCK_S = 0.03
GRACE_S = 1.0
VALIDATION = "ValidationIndicator"

Message = StreamDescription | Chunk | InputError | str
"""An InputError is a fault that trying again will not mend."""


def drive(file: Path, settings: AmplifierSettings, impedances: bool, out: Connection, leash: Connection) -> None:
    """Acquire until the other end of `leash` closes, as it also does when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    messages: SimpleQueue[Message | None] = SimpleQueue()
    stop, done = threading.Event(), threading.Event()
    devices: list[Any] = []

    def send() -> None:
        with suppress(OSError):
            while (message := messages.get()) is not None:
                out.send(message)

    def close() -> None:
        with suppress(Exception):
            devices.pop().Close()

    def watch() -> None:
        with suppress(OSError, EOFError):
            leash.recv()
        stop.set()
        # GetData can wait for ever, and a device that is not closed stays claimed.
        if not done.wait(GRACE_S):
            threading.Thread(target=close, daemon=True).start()
            done.wait(GRACE_S)
        os._exit(0)

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    threading.Thread(target=watch, daemon=True).start()
    try:
        pygds = load_pygds(file)
        serial, kind = _choose(pygds.ConnectedDevices(), settings.serial)
        devices.append(device := pygds.GDS(serial))
        description = _configure(pygds, device, serial, kind, settings, impedances)
        messages.put(description)
        _acquire(device, messages, stop)
    except InputError as error:
        messages.put(error)
    except Exception as error:
        messages.put(str(error) or repr(error))
    close()
    messages.put(None)
    sender.join(GRACE_S)
    done.set()
    os._exit(0)  # the module's own exit handler can block


def _choose(connected: list[tuple[str, int, bool]], wanted: str | None) -> tuple[str, int]:
    serials = ", ".join(serial for serial, _, _ in connected)
    found = [device for device in connected if wanted in (None, device[0])]
    if len(found) > 1:
        raise InputError(f"Several g.tec amplifiers are connected: {serials}. Name one in `amplifier.serial`.")
    if not found:
        raise ConnectionError(f"{wanted} is not connected, only {serials}" if connected else "none is connected")
    serial, kind, in_use = found[0]
    if in_use:
        raise ConnectionError(f"{serial} is in use by another program")
    return serial, kind


def _configure(
    pygds: Any, device: Any, serial: str, kind: int, settings: AmplifierSettings, impedances: bool
) -> StreamDescription:
    """Set everything that changes the samples, because a device keeps the settings of its last session."""
    wireless = kind == pygds.DEVICE_TYPE_GNAUTILUS
    rate_hz = settings.rate_hz or (500 if wireless else 512)
    if rate_hz not in (rates := device.GetSupportedSamplingRates()[0]):
        raise InputError(f"{serial} cannot sample at {rate_hz} Hz. Set `amplifier.rate_hz` to one of {sorted(rates)}.")
    device.SamplingRate = rate_hz
    device.NumberOfScans_calc()
    device.Counter = False  # on the wired amplifiers it would replace an EEG channel
    device.Trigger = True
    if wireless:
        _wire_wireless(device, serial, settings.range_mv)
    else:
        _wire_wired(device, kind == pygds.DEVICE_TYPE_GUSBAMP)
    for index, channel in enumerate(device.Channels):
        channel.Acquire = settings.channel_count is None or index < settings.channel_count
        channel.BandpassFilterIndex = channel.NotchFilterIndex = -1
    device.SetConfiguration()

    inputs = [index for index, channel in enumerate(device.Channels) if channel.Acquire]
    if len(inputs) < (settings.channel_count or 1):
        raise InputError(f"{serial} has {len(inputs)} inputs. Lower `amplifier.channel_count`.")
    extras = ("Trigger", VALIDATION) if wireless else ("Trigger",)
    if (columns := device.N_ch_calc()) != len(inputs) + len(extras):
        raise InputError(
            f"{serial} sends {columns} columns for {len(inputs)} inputs. Use g.tec's LSL connector instead."
        )
    names = dict(enumerate(device.GetChannelNames()[0])) if wireless else {}
    kohm = gtec_impedances_kohm(serial, _impedances(device, inputs, settings)) if impedances else ()
    return StreamDescription(
        name=serial,
        source_id=serial,
        host=platform.node(),
        rate_hz=float(rate_hz),
        labels=tuple(names.get(index, f"Ch{index + 1}") for index in inputs) + extras,
        types=("EEG",) * len(inputs) + extras,
        units=("uV",) * len(inputs) + ("",) * len(extras),
        impedances_kohm=kohm and kohm + (None,) * len(extras),
    )


def _wire_wired(device: Any, has_groups: bool) -> None:
    """Measure every input against the one reference, and let no signal at a socket hold or short the inputs."""
    device.InternalSignalGenerator.Enabled = False
    if has_groups:  # a g.USBamp's four groups of inputs each have a ground and a reference of their own
        device.CommonGround = device.CommonReference = [1] * 4
        device.ShortCutEnabled = False
    else:
        device.HoldEnabled = False
    for channel in device.Channels:
        channel.BipolarChannel = 0  # none: these amplifiers count their inputs from 1


def _wire_wireless(device: Any, serial: str, range_mv: float | None) -> None:
    ranges_uv = device.GetSupportedSensitivities()[0]
    range_uv = 1000 * range_mv if range_mv else min(ranges_uv)
    if range_uv not in ranges_uv:
        offered = ", ".join(f"{each / 1000:g}" for each in sorted(ranges_uv))
        raise InputError(f"{serial} has no range of {range_mv:g} mV. Set `amplifier.range_mv` to one of {offered}.")
    device.InputSignal = 0  # the electrodes, not the test signal
    device.CAR = device.NoiseReduction = False
    device.AccelerationData = device.LinkQualityInformation = device.BatteryLevel = False
    device.ValidationIndicator = True
    for channel in device.Channels:
        channel.BipolarChannel = -1  # none: a g.Nautilus counts from 0
        channel.Sensitivity = range_uv
        channel.UsedForCAR = channel.UsedForNoiseReduction = False


def _impedances(device: Any, inputs: list[int], settings: AmplifierSettings) -> list[float]:
    """A g.Nautilus raises unless Cz is wired to ground."""
    try:
        readings = device.GetImpedanceEx(int(settings.active_electrodes), False, True)[0]
    except Exception as error:
        print(f"The impedances could not be measured: {error}", file=sys.stderr)
        return []
    return [readings[index] for index in inputs]


def _acquire(device: Any, messages: SimpleQueue[Message | None], stop: threading.Event) -> None:
    """Call GetData once: it stops the amplifier when it returns."""
    rate_hz, step = device.SamplingRate, device.NumberOfScans
    scans = step * max(1, round(BLOCK_S * rate_hz / step))

    def more(samples: Any) -> bool:
        try:
            # No stamps come with a block, and its buffer is about to be filled again.
            messages.put(Chunk(samples.copy(), local_clock() + np.arange(1 - len(samples), 1) / rate_hz))
        except BaseException as error:  # one that escapes leaves GetData waiting for ever
            messages.put(repr(error))
            return False
        return not stop.is_set()

    device.GetData(scans, more)
