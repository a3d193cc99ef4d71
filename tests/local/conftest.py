from functools import cache, partial

import pytest

from jupyter_mindlake.connections.local.inference.architecture import (
    parse_architecture,
    parse_drafter_architecture,
)
from jupyter_mindlake.connections.local.inference.checkpoint import read_checkpoint
from jupyter_mindlake.connections.local.inference.device import find_device
from jupyter_mindlake.connections.local.inference.engine import Engine
from jupyter_mindlake.connections.local.inference.onnx_backend import OnnxBackend
from jupyter_mindlake.connections.local.inference.torch_backend import TorchBackend
from jupyter_mindlake.connections.local.inference.weights import Weights
from tests.local.checkpoints import CONFIGS, save_checkpoint


@pytest.fixture(scope="session")
def get_checkpoint(tmp_path_factory):
    """By its name in CONFIGS: a checkpoint's directory, and transformers' model of it."""

    @cache
    def save(name):
        directory = tmp_path_factory.mktemp(name)
        return directory, save_checkpoint(directory, CONFIGS[name])

    return save


@pytest.fixture
def load_engine(tmp_path):
    """The `torch` backend runs on MPS or CUDA where there is one."""

    def convert(checkpoint, architecture, bits):
        weights = Weights(
            checkpoint, architecture, bits, tmp_path / checkpoint.directory.name / "w"
        )
        list(weights.convert())
        return weights

    def load(directory, backend, bits=None, drafter_directory=None):
        checkpoint, drafter_weights = read_checkpoint(directory), None
        architecture = parse_architecture(checkpoint)
        if drafter_directory:
            drafter = read_checkpoint(drafter_directory)
            drafter_weights = convert(
                drafter, parse_drafter_architecture(drafter, architecture), bits
            )
        create = OnnxBackend if backend == "onnx" else partial(TorchBackend, find_device())
        return Engine(convert(checkpoint, architecture, bits), create, drafter_weights)

    return load
