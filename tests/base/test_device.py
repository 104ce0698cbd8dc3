import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.base.process import JobProcess


def choose(variable, card):
    """Stand a card in for CUDA: one that `works` computes on the CPU, and one that is `too old` has no kernels."""
    import os
    from unittest import mock

    import torch

    from dreamwalking.base.networks import device

    def ones(*shape, device):
        if card == "too old":
            raise torch.AcceleratorError("CUDA error: no kernel image is available\nFor debugging consider...")
        return torch.full(shape, 1.0)

    device.why_not_cuda.cache_clear()
    with (
        mock.patch.dict(os.environ, DREAMWALKING_DEVICE=variable),
        mock.patch.object(torch.backends.cuda, "is_built", lambda: card != "CPU build"),
        mock.patch.object(torch.cuda, "is_available", lambda: card in ("works", "too old")),
        mock.patch.object(torch, "ones", ones),
    ):
        return device.best_device(), device.why_not_cuda()


def test_a_card_is_used_only_if_it_computes_and_the_cpu_is_not_asked_for(monkeypatch, request):
    monkeypatch.syspath_prepend(request.path.parents[__name__.count(".")])  # for the job process to import this file
    with JobProcess() as process:
        assert process.submit(choose, "", "works").result() == ("cuda", None)
        for variable, card, reason in (
            ("CPU", "works", "DREAMWALKING_DEVICE is cpu."),
            ("", "too old", "cannot use this GPU: CUDA error: no kernel image is available."),
            ("", "CPU build", "was built without CUDA."),
            ("", "none", "finds no CUDA GPU."),
        ):
            chosen, why = process.submit(choose, variable, card).result()
            assert chosen == "cpu" and why.endswith(reason)
        with pytest.raises(InputError, match="Set it to cpu"):
            process.submit(choose, "gpu0", "works").result()
