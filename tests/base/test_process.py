import multiprocessing
import os
import signal
import time
from concurrent.futures.process import BrokenProcessPool

import pytest

from dreamwalking.base.files import atomic_write
from dreamwalking.base.process import JobProcess


def test_a_worker_that_dies_is_replaced():
    with JobProcess() as worker:
        first = worker.submit(os.getpid).result()
        with pytest.raises(BrokenProcessPool):
            worker.submit(os._exit, 1).result()
        assert worker.submit(os.getpid).result() not in (first, os.getpid())


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "model").write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), atomic_write(path) as file:
        file.write(b"new")
        raise ZeroDivisionError
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("model", b"old")]


def test_closing_does_not_wait_for_a_job_or_for_a_result_on_its_way():
    with JobProcess() as worker:
        worker.submit(os.getpid).result()
        jobs = [worker.submit(bytes, 20_000_000) for _ in range(50)] + [worker.submit(time.sleep, 1000)]
        jobs[0].result()
    assert jobs[-1].cancelled()


def test_ctrl_c_does_not_reach_a_process_that_is_still_starting():
    others = set(multiprocessing.active_children())
    with JobProcess() as process:
        job = process.submit(os.getpid)
        while not job.done():
            for child in set(multiprocessing.active_children()) - others:
                os.kill(child.pid, signal.SIGINT)
            time.sleep(0.002)
        assert job.result() != os.getpid()
