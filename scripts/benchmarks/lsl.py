"""LSL for benchmarks and tests, whose streams must not reach the lab's network."""

import os
import uuid
from pathlib import Path


def confine_lsl(folder: Path) -> None:
    """Keep this process and its children to themselves. liblsl reads its settings once, so call this first."""
    (path := folder / "lsl_api.cfg").write_text(
        "[multicast]\nResolveScope = machine\n[ports]\nIPv6 = disable\n"
        f"[lab]\nKnownPeers = {{127.0.0.1}}\nSessionID = {uuid.uuid4().hex}\n[log]\nlevel = -3\n",
        encoding="ascii",
    )
    os.environ["LSLAPICFG"] = str(path)
