import numpy as np
import pytest

from dreamwalking.acquisition.formats.triggers import trigger_events

RATE = 256
SENT = [(100 + 400 * n, code) for n, code in enumerate([1, 3, 2, 3, 1, 2, 6, 3, 1, 1])]


def line(length=20):
    codes = np.zeros(4400, int)
    for sample, code in SENT:
        codes[sample : sample + length] = code
    return codes


def found(codes):
    return [(event.sample, int(event.name)) for event in trigger_events(codes, RATE, "Status")]


@pytest.mark.parametrize("length", [1, 2, 20, 350])
@pytest.mark.parametrize("high", [0, 0xFF00, 0x1FF00, -256])
def test_a_code_counts_once_whatever_its_length_and_the_upper_byte(length, high):
    assert found(line(length) | high) == SENT


@pytest.mark.parametrize("held", [1, 7, 900])
def test_an_upper_byte_that_floats_about_changes_no_code(held):
    floating = np.resize(np.random.default_rng(0).integers(0, 256, 4400).repeat(held), 4400) << 8
    assert found(line() | floating) == SENT


def test_a_line_may_rest_on_any_level():
    assert found(np.where(line(), line(), 65535)) == found(line() | 0xF0) == SENT


@pytest.mark.parametrize("late", [1, 2])
def test_bits_that_settle_a_sample_apart_make_one_code(late):
    codes = line() & ~late | np.roll(line() & late, 1)
    assert found(codes) == [(sample + (code == late), code) for sample, code in SENT]


@pytest.mark.parametrize("button", [8, 128, 256, 4096])
def test_a_buttons_bit_neither_makes_nor_renames_trials(button):
    codes, presses = line(), [(105, 110), (480, 560), (910, 960), (1290, 1310), (1500, 1550)]
    for start, stop in presses:
        codes[start:stop] |= button
    assert found(codes) == sorted([*SENT, *((start, button) for start, _ in presses)])


@pytest.mark.parametrize(
    "levels",
    [[0, 1, 3, 1, 3, 1, 3], [0, 1, 2, 1, 0, 1, 3, 1, 0], [0, 3, 1, 0, 0, 2, 3, 0], [0, 769, 0, 770, 0, 256, 0, -1, 0]],
)
def test_codes_that_are_held_follow_each_other_or_fill_two_bytes_keep_their_names(levels):
    assert found(np.repeat(levels, 50)) == [(50 * n, code) for n, code in enumerate(levels) if code]
