"""The models on offer, and what each needs."""

from dataclasses import dataclass

from jupyter_mindlake.connections.local.computer import Computer
from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.footprint import GB, Footprint
from jupyter_mindlake.core.errors import ModelError

_MILLION = 1_000_000


@dataclass(frozen=True)
class Offer:
    id: str
    name: str
    note: str
    download_bytes: int
    footprint: Footprint


def _scale_footprint(*millions: int) -> Footprint:
    weights, active_weights, output_weights, cache_values = (n * _MILLION for n in millions)
    return Footprint(weights, active_weights, output_weights, cache_values)


# The most capable first.
OFFERS = {
    offer.id: offer
    for offer in (
        Offer(
            "google/gemma-4-31B-it",
            "Gemma 4 31B",
            "The most capable.",
            62_000 * _MILLION,
            _scale_footprint(29_287, 29_287, 1_409, 2_030),
        ),
        Offer(
            "google/gemma-4-26B-A4B-it",
            "Gemma 4 26B A4B",
            "Uses 4B weights a word.",
            51_600 * _MILLION,
            _scale_footprint(24_483, 3_073, 738, 575),
        ),
        Offer(
            "google/gemma-4-12B-it",
            "Gemma 4 12B",
            "",
            24_000 * _MILLION,
            _scale_footprint(10_900, 10_900, 1_007, 696),
        ),
        Offer(
            "google/gemma-4-E4B-it",
            "Gemma 4 E4B",
            "",
            16_000 * _MILLION,
            _scale_footprint(3_973, 3_973, 671, 315),
        ),
        Offer(
            "google/gemma-4-E2B-it",
            "Gemma 4 E2B",
            "The quickest Gemma.",
            10_250 * _MILLION,
            _scale_footprint(1_877, 1_877, 403, 152),
        ),
        Offer(
            "HuggingFaceTB/SmolLM3-3B",
            "SmolLM3 3B",
            "A smaller download than any Gemma.",
            6_150 * _MILLION,
            _scale_footprint(2_812, 2_812, 263, 407),
        ),
        Offer(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            "SmolLM2 1.7B",
            "Answers simple questions in English.",
            3_423 * _MILLION,
            _scale_footprint(1_611, 1_611, 101, 570),
        ),
    )
}
GEMMA_IDS = [model for model in OFFERS if model.startswith("google/")]


def require_memory(model: str, footprint: Footprint, bits: Bits | None, computer: Computer) -> None:
    needed = footprint.estimate_memory(footprint.choose_bits(bits, computer), computer.device)
    if needed > computer.model_memory:
        raise ModelError(
            f"{model} needs {format_gigabytes(needed)} of memory, and this computer has "
            f"{format_gigabytes(computer.model_memory)} for it. Choose a smaller model."
        )


def format_gigabytes(byte_count: int) -> str:
    return f"{byte_count / GB:.1f} GB"
