"""How closely headset events land, beside the usual estimator: the ping with the shortest round trip. Simulated."""

import numpy as np
import typer

from ...acquisition.timing.headset_clock import HeadsetClock

OFFSET_S, DRIFT, DELAY_S, PING_HZ = 3.0, 50e-6, 0.08, 10


def errors_s(seconds: float, seed: int) -> tuple[float, float, float]:
    """Return, for an event just after the last ping, our error, our stated uncertainty, and the usual error."""
    random = np.random.default_rng(seed)
    sent_s = 1_400_000 + np.arange(round(seconds * PING_HZ)) / PING_HZ
    read_s = sent_s + random.uniform(0, DELAY_S, len(sent_s))
    received_s = read_s + random.uniform(0, DELAY_S, len(sent_s))
    host_s = np.append(read_s, sent_s[-1] + 0.2)
    *client_s, event_s = host_s + OFFSET_S + DRIFT * (host_s - sent_s[0])
    clock = HeadsetClock()
    for ping in zip(sent_s, client_s, received_s, strict=True):
        clock.add(*ping)
    placed = clock.to_host(event_s)
    assert placed is not None and not clock.steps
    best = np.argmin(received_s - sent_s)
    usual_s = event_s - client_s[best] + (sent_s[best] + received_s[best]) / 2
    return abs(placed.time_s - host_s[-1]), placed.uncertainty_s, abs(usual_s - host_s[-1])


def main() -> None:
    print("pings    runs  95th percentile  within its uncertainty  shortest round trip, 95th")
    for seconds, runs in ((2, 1000), (10, 1000), (60, 200), (3600, 20)):
        ours, stated, usual = np.array([errors_s(seconds, seed) for seed in range(runs)]).T * 1000
        print(
            f"{seconds:>5} s {runs:>5} {np.percentile(ours, 95):>13.2f} ms {np.mean(ours <= stated):>23.1%}"
            f" {np.percentile(usual, 95):>23.2f} ms"
        )


if __name__ == "__main__":
    typer.run(main)
