from dreamwalking.base.process import JobProcess

COMPARE = """
import torch
from dreamwalking.base.onednn import pack_linear_layers

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(40, 70), torch.nn.Sequential(torch.nn.Linear(70, 33, bias=False)))
inputs = [torch.randn(1, 40), torch.randn(3, 9, 40)[:, -1], torch.randn(40, 300, 2).permute(2, 1, 0)]
with torch.inference_mode():
    expected = [model(values) for values in inputs]
    pack_linear_layers(model)
    torch.testing.assert_close([model(values) for values in inputs], expected)
"""


def test_packed_layers_give_what_plain_ones_do_for_any_shape_and_stride():
    with JobProcess() as worker:
        assert worker.submit(exec, COMPARE, {}).exception() is None
