import json
import struct

import numpy as np
import pytest

from dreamwalking.protocol.binary import read_frame
from dreamwalking.tests.protocol.fixtures.messages import BINARY, CLIENT, DAMAGED, SERVER

INCOMING = [name for name in BINARY if name != "audio"]


def hear(probe, samples, rate_hz=48000, channels=1):
    return probe.do("hear", rate_hz, channels, np.asarray(samples, "<f4").tobytes().hex())


@pytest.mark.parametrize("name", INCOMING)
def test_the_shared_binary_messages_are_read(probe, name):
    header, arrays = BINARY[name]["header"], BINARY[name]["arrays"]
    read = probe.ask("decode", BINARY[name]["hex"])
    units = {"colours": 255} | ({"positions": 32767, "normals": 127} if header["type"] == "cloud" else {})
    for key, values in arrays.items():
        found = list(bytes.fromhex(read.pop(key))) if key == "file" else read.pop(key)
        np.testing.assert_allclose(found, np.divide(values, units.get(key, 1)), atol=1e-6)
    assert read == {key: header[key] for key in read}


def test_the_shared_damaged_messages_are_refused(probe):
    assert {name: probe.ask("decode", data) for name, data in DAMAGED.items()} == dict.fromkeys(DAMAGED)


@pytest.mark.parametrize(
    ("from_end", "value"),
    [(16, struct.pack("<I", 4)), (16, b"\xff" * 4), (132, struct.pack("<f", np.nan)), (132, struct.pack("<f", -1e30))],
)
def test_a_solid_with_a_missing_vertex_or_a_wild_number_is_refused(probe, from_end, value):
    message = bytearray.fromhex(BINARY["solid"]["hex"])
    message[-from_end : 4 - from_end] = value
    assert probe.ask("decode", message.hex()) is None


def test_every_cut_message_is_refused_and_no_changed_one_does_harm(probe):
    probe.join("verdict")
    for name in INCOMING:
        counts = probe.ask("damage-binary", BINARY[name]["hex"])
        assert counts["cut"] == 0 < counts["changed"] < counts["tried"]
    for name in ("ping", "refusal", "verdict"):
        counts = probe.ask("damage-text", json.dumps(SERVER[name], separators=(",", ":")).encode().hex())
        assert counts["cut"] == 0 < counts["changed"] < counts["tried"]
    probe.get("ready", step=99)
    assert (probe.view["link"], probe.view["step"]) == ("open", 99)


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '{"type":"state","step":9}', '{"type":"ping","id":1e999}', '{"type":"news"}', '"\\ud800"']
)
def test_text_that_means_nothing_changes_nothing(probe, text):
    probe.join()
    before = probe.view
    assert (probe.do("text", text), probe.view) == ([], before)


def test_a_whole_trial_sends_the_shared_messages_on_a_clock_that_has_run_for_weeks(probe):
    probe.do("microphone")
    probe.do("connect", "http://127.0.0.1:8765/#token=rO0vG3")
    assert probe.wait(1_400_000.000125) == [("connect", "ws://127.0.0.1:8765/ws")]
    assert probe.do("opened") == [CLIENT["hello"]]
    probe.get("welcome")
    assert probe.get("ping") == [CLIENT["pong"]]
    assert probe.get("ready") + probe.wait() == [CLIENT["shown"] | {"timed_by": "estimate"}]
    assert probe.do("flick 1") == [CLIENT["choose"]]
    assert probe.do("press") + probe.play(1) == [CLIENT["press"] | {"timed_by": "estimate"}]
    probe.get("imagine")
    probe.get("rating")
    probe.play(4.01)
    assert probe.do("flick -1") + probe.do("flick 1") + probe.do("press") == [CLIENT["rate"]]
    probe.get("cloud")
    probe.do("speak on")
    hear(probe, np.divide(BINARY["audio"]["arrays"]["samples"], 32767))
    assert probe.do("speak off") == [bytes.fromhex(BINARY["audio"]["hex"])]
    assert probe.do("word", CLIENT["word"]["text"]) == [CLIENT["word"]]
    probe.get("verdict")
    assert probe.do("undo") + probe.do("interrupt") == [CLIENT["correct"], CLIENT["interrupt"]]


@pytest.mark.parametrize("size", [1, 7, 100])
def test_pieces_are_joined_even_with_text_between_them(probe, size):
    probe.join()
    message = bytes.fromhex(BINARY["cloud"]["hex"])
    for start in range(0, len(message), size):
        probe.do("piece", message[start : start + size].hex())
        probe.get("ping")
    probe.do("binary", "")
    probe.get("cloud")
    probe.play(0.1)
    assert probe.view["particles"] == 3


def test_neither_half_a_message_nor_an_endless_one_spoils_the_next(probe):
    probe.join("verdict")
    probe.do("flood")
    probe.do("binary", BINARY["solid"]["hex"])
    probe.do("binary", BINARY["cloud"]["hex"])
    probe.play(0.1)
    assert (probe.view["particles"], probe.view["triangles"]) == (3, 0)

    probe.do("piece", BINARY["solid"]["hex"][:40])
    probe.do("closed 1006")
    probe.wait(1.1)
    probe.do("opened")
    probe.do("binary", BINARY["solid"]["hex"])
    probe.play(0.1)
    assert probe.view["triangles"] == 2


def test_speech_is_sent_whole_in_few_pieces_and_only_while_the_button_is_held(probe):
    probe.do("microphone")
    probe.join("cloud")
    left, right = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 4100))
    stereo = np.column_stack([left, right])
    sent = hear(probe, stereo, 8000, 2) + probe.do("speak on")
    for block in np.array_split(stereo, 9):
        sent += hear(probe, block, 8000, 2)
    sent += probe.do("speak off") + hear(probe, stereo, 8000, 2)

    frames = [read_frame(message) for message in sent]
    pieces = [(frame.header.samples, frame.header.first, frame.header.last) for frame in frames]
    assert pieces == [(1000, True, False), *[(1000, False, False)] * 3, (100, False, True)]
    assert {frame.header.rate_hz for frame in frames} == {8000}
    samples = np.frombuffer(b"".join(frame.payload for frame in frames), "<i2")
    np.testing.assert_allclose(samples, 32767 * np.clip((left + right) / 2, -1, 1), atol=0.51)


def test_the_tone_has_one_pitch_and_no_click(probe):
    samples = np.array(probe.ask("tone"))
    assert np.fft.rfftfreq(len(samples), 1 / 48000)[np.abs(np.fft.rfft(samples)).argmax()] == pytest.approx(660)
    assert 50 * max(abs(samples[0]), abs(samples[-50:]).max()) < samples.max() < 32767 / 4
