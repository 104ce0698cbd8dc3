import pytest

from dreamwalking.base.networks.versions import NEWEST_TESTED, is_tested
from dreamwalking.base.process import JobProcess

COMPARE = """
import platform
import torch
from dreamwalking.base.networks.packing import pack_linear_layers
from dreamwalking.base.networks.versions import NEWEST_TESTED

if too_new:
    NEWEST_TESTED["torch"] = (2, 0)
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(40, 70), torch.nn.Sequential(torch.nn.Linear(70, 33, bias=False)))
model[0].weight.data = model[0].weight.data.half().float()
inputs = [torch.randn(1, 40), torch.randn(3, 9, 40)[:, -1], torch.randn(40, 300, 2).permute(2, 1, 0)]
with torch.inference_mode():
    expected = [model(values) for values in inputs]
    pack_linear_layers(model)
    torch.testing.assert_close([model(values) for values in inputs], expected)
assert (type(model[0]) is torch.nn.Linear) == (too_new or platform.machine() not in ("x86_64", "AMD64"))
"""


@pytest.mark.parametrize("too_new", [False, True])
def test_layers_are_packed_unless_torch_is_too_new_and_give_the_same_for_any_shape_and_stride(too_new):
    with JobProcess() as worker:
        assert worker.submit(exec, COMPARE, {"too_new": too_new}).exception() is None


def test_the_speed_ups_are_on_with_the_versions_that_the_project_installs():
    """After an upgrade, raise `NEWEST_TESTED`, and the other tests will try the speed-ups on it."""
    assert all(map(is_tested, NEWEST_TESTED))
