# ruff: noqa: N802
"""A stand-in for g.tec's pygds that keeps its traps. `scene.json` beside it names the devices and the faults.

Each fault named there happens once, and a device stays claimed until it is closed. An EEG input counts samples
if it is wired as EEG must be, and otherwise sends zeros.
"""

import json
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

HERE = Path(__file__).parent
SCENE = json.loads((HERE / "scene.json").read_text(encoding="utf-8"))
DEVICE_TYPE_GUSBAMP, DEVICE_TYPE_GHIAMP, DEVICE_TYPE_GNAUTILUS = 1, 2, 3
TYPES = {"UB": DEVICE_TYPE_GUSBAMP, "HA": DEVICE_TYPE_GHIAMP, "NA": DEVICE_TYPE_GNAUTILUS}
WIRED = 4
RANGES_UV = [2250000.0, 1125000.0, 750000.0, 562500.0, 375000.0, 187500.0]


class GDSError(Exception):
    pass


def happens(fault):
    if fault not in SCENE["faults"] or (HERE / fault).exists():
        return False
    (HERE / fault).touch()
    return True


def Initialize():
    return False if "no-dll" in SCENE["faults"] else None


def ConnectedDevices():
    return [(serial, TYPES[serial[:2]], (HERE / "claimed").exists()) for serial in SCENE["serials"]]


class GDS:
    """It starts with the worst settings that an earlier session could have left."""

    def __init__(self, gds_device=None):
        if happens("open-fails"):
            raise GDSError("could not open the device")
        (HERE / "claimed").touch(exist_ok=False)
        self.DeviceType, self.wireless = TYPES[gds_device[:2]], gds_device.startswith("NA")
        self.SamplingRate, self.NumberOfScans, self.Counter, self.Trigger = 256, 1, True, False
        left = {"Acquire": False, "BandpassFilterIndex": 3, "NotchFilterIndex": 1, "BipolarChannel": 2}
        if self.wireless:
            self.InputSignal, self.AccelerationData, self.ValidationIndicator = 5, True, False
            self.LinkQualityInformation = self.BatteryLevel = self.CAR = self.NoiseReduction = True
            left |= {"Sensitivity": 0.0, "UsedForCAR": True, "UsedForNoiseReduction": True}
        else:
            self.InternalSignalGenerator = SimpleNamespace(Enabled=True)
        if self.DeviceType == DEVICE_TYPE_GUSBAMP:
            self.CommonGround, self.CommonReference, self.ShortCutEnabled = [0] * 4, [0] * 4, True
        if self.DeviceType == DEVICE_TYPE_GHIAMP:
            self.HoldEnabled = True
        self.Channels = [SimpleNamespace(**left) for _ in range(8)]
        self.sends_eeg = False

    def GetSupportedSamplingRates(self):
        return [{250: 8, 500: 15} if self.wireless else {256: 8, 512: 16, 1200: 32}]

    def GetSupportedSensitivities(self):
        return [RANGES_UV] if self.wireless else []

    def NumberOfScans_calc(self):
        self.NumberOfScans = self.GetSupportedSamplingRates()[0].get(self.SamplingRate, 8)

    def SetConfiguration(self):
        assert isinstance(self.SamplingRate, int)
        for channel in self.Channels[WIRED:]:
            channel.Acquire = False
        inputs = self.Channels[:WIRED]
        spoilt = [max(each.BandpassFilterIndex, each.NotchFilterIndex) >= 0 for each in inputs]
        spoilt += [each.BipolarChannel != (-1 if self.wireless else 0) for each in inputs]
        if self.wireless:
            if any(each.Sensitivity not in RANGES_UV for each in inputs):
                raise GDSError("invalid sensitivity")
            (HERE / "range").write_text(str(inputs[0].Sensitivity), encoding="utf-8")
            spoilt += [self.InputSignal != 0, self.CAR, self.NoiseReduction]
        elif self.DeviceType == DEVICE_TYPE_GUSBAMP:
            joined = [*self.CommonGround, *self.CommonReference] == [1] * 8
            spoilt += [self.InternalSignalGenerator.Enabled, self.ShortCutEnabled, not joined]
        else:
            spoilt += [self.InternalSignalGenerator.Enabled, self.HoldEnabled]
        self.sends_eeg = not any(spoilt)

    def N_ch_calc(self):
        count = sum(channel.Acquire for channel in self.Channels) + self.Trigger
        if self.wireless:
            count += 3 * self.AccelerationData + self.Counter + self.ValidationIndicator
            count += self.LinkQualityInformation + self.BatteryLevel
        return count

    def GetChannelNames(self):
        return [["Cz", "Fp1", "O1", "O2"]] if self.wireless else []

    def GetImpedanceEx(self, electrode_type=0, tms_box=False, first=True):
        per_ohm = 0.001 if "kilohms" in SCENE["faults"] else 1
        return [[5000.0 * per_ohm, -3.0, float("nan"), 42_000.0 * per_ohm] + [float("nan")] * 4]

    def GetData(self, scanCount, more=None):
        assert scanCount % self.NumberOfScans == 0
        buffers = np.zeros((2, scanCount, self.N_ch_calc()), np.float32)
        for block in range(10**9):
            time.sleep(scanCount / self.SamplingRate)
            if block == 5 and happens("hangs"):
                threading.Event().wait()
            if block == 5 and happens("times-out"):
                raise RuntimeError("Timeout occurred. No data after 10 s")
            samples, off = buffers[block % 2], "switched-off" in SCENE["faults"] and 5 <= block < 10
            samples[:] = 0
            samples[:, :WIRED] = 5 * scanCount - 1 if off else block * scanCount + np.arange(scanCount)[:, None]
            samples[:, :WIRED] *= self.sends_eeg
            if self.wireless and self.ValidationIndicator:
                samples[:, -1] = not off
            if self.Counter and not self.wireless:
                samples[:, 0] = block
            try:
                go_on = more(samples)
            except BaseException:
                threading.Event().wait()
            samples[:] = np.nan
            if not go_on:
                return samples
        return None

    def Close(self):
        (HERE / "claimed").unlink()


if Initialize() is False:
    print("pygds.Initialize failed to load either header or DLL.")
