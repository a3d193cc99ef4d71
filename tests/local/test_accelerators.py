"""What can be checked of the MPS and CUDA path without either."""

from importlib.resources import files

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode

from jupyter_mindlake.connections.local.inference.device import find_device

WAITING_OPERATORS = {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "equal"}


class OperatorLog(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.shapes = {}

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        shapes = tuple(each.shape for each in arguments if isinstance(each, torch.Tensor))
        self.shapes.setdefault(operator.overloadpacket.__name__, set()).add(shapes)
        return operator(*arguments, **options or {})


@pytest.fixture
def create_context(get_checkpoint, load_engine):
    if find_device() == "cuda":
        pytest.skip("a CUDA graph replays without dispatching operators")

    def create(name, bits):
        context = load_engine(get_checkpoint(name)[0], "torch", bits).create_context()
        context.forward(list(range(100)), 1)
        return context

    return create


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("name", ["E2B", "26B-A4B"])
def test_decoding_waits_once_a_pass_and_repeats_its_shapes(create_context, monkeypatch, name, bits):
    context, copies, logs = create_context(name, bits), [], []
    copy_to_host = torch.Tensor.cpu
    monkeypatch.setattr(torch.Tensor, "cpu", lambda self: copies.append(1) or copy_to_host(self))
    monkeypatch.setattr(torch.Tensor, "tolist", None)
    for tokens in ([20], [21], [22, 23, 24]):
        with OperatorLog() as log:
            context.forward(tokens, len(tokens))
        logs.append(log.shapes)
    assert len(copies) == 3
    assert not any(WAITING_OPERATORS & log.keys() for log in logs)
    assert logs[0] == logs[1], "MPS would compile and keep a graph for each new shape"


def test_every_operator_has_a_kernel_for_mps(create_context):
    """According to torch's own table of kernels."""
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    supported = set()
    for entry in yaml.load(table.read_text("utf-8"), yaml.CSafeLoader):
        backends = " ".join(
            entry.get("dispatch", ["Composite"] * ("structured_delegate" not in entry))
        )
        if (
            "MPS" in backends.replace("SparseMPS", "").replace("SparseCsrMPS", "")
            or "Composite" in backends
        ):
            supported.add(entry["func"].partition("(")[0].partition(".")[0])
    used = {"_weight_int4pack_mm", "_convert_weight_to_int4pack", "_fused_rms_norm"}
    for name, bits in [("E2B", 4), ("26B-A4B", 8), ("smollm3", 8)]:
        context = create_context(name, bits)
        with OperatorLog() as log:
            context.forward(list(range(200)), 1)
            context.forward([20], 1)
        used |= log.shapes.keys()
    assert len(used) > 30
    assert {
        name
        for name in used - {"_int_mm"}
        if name.rstrip("_") not in supported and name not in supported
    } == set()
