import json
import subprocess
import sys


def loaded_by(statement):
    code = f"import json, sys; {statement}; print(json.dumps(list(sys.modules)))"
    return set(json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout))


def test_help_loads_nothing_heavy():
    assert not loaded_by("import dreamwalking.cli.app") & {"numpy", "pydantic", "pylsl", "fastapi"}


def test_the_process_that_holds_faiss_never_loads_torch():
    modules = ("session.live.live_runner", "session.live.calibration_runner", "decoder.fitting.fit", "server.server")
    assert "torch" not in loaded_by("; ".join(f"import dreamwalking.{name}" for name in modules))
