"""Time each stage beside its baseline, and then the whole loop."""

import subprocess
import sys

from .decoder.virtual import parser_for


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    shared, catalogue = arguments.shared, arguments.catalogue
    stages = {
        "Recording": ("recorder",),
        "Decoding, fitting and learning": ("decoder.speed", shared, catalogue),
        "Meshes": ("mesh.photos", catalogue),
        "Speech": ("speech", shared / "data", "--every", 4),
        "The whole loop": ("session.loop", "latency"),
        "Replay": ("session.loop", "replay"),
        "The demo's start": ("session.loop", "demo"),
    }
    for title, (script, *options) in stages.items():
        print(f"\n## {title}", flush=True)
        subprocess.run([sys.executable, "-m", f"{__package__}.{script}", *map(str, options)], check=True)


if __name__ == "__main__":
    main()
