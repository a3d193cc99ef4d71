import itertools
import random

import numpy as np
import pytest
import torch

from jupyter_mindlake.connections.local.inference.decoder import Decoder, Logits
from jupyter_mindlake.connections.local.inference.device import find_device
from jupyter_mindlake.connections.local.inference.transformers_engine import TransformersEngine
from tests.local.checkpoints import (
    CONFIGS,
    OTHER_CONFIG,
    VOCABULARY_SIZE,
    WINDOW,
    get_drafter_config,
    save_checkpoint,
)

every_backend = pytest.mark.parametrize("backend", ["onnx", "torch"])


def make_prompt(length, distinct_count=VOCABULARY_SIZE - 12):
    return random.Random(0).choices(range(12, 12 + distinct_count), k=length)


def generate(decoder, prompt, count, **options):
    tokens = decoder.generate(prompt, Logits.select_best, **options)
    return list(itertools.islice((token for token in tokens if token is not None), count))


def compute_logits(model, tokens):
    """Without Gemma's soft cap."""
    with torch.inference_mode():
        return model.lm_head(model.model(torch.tensor([tokens]))[0])[0].numpy()


def assert_greedy(model, prompt, generated):
    expected = compute_logits(model, prompt + generated)[len(prompt) - 1 : -1].argmax(1)
    assert generated == expected.tolist()


def measure_error(logits, expected):
    actual = [row.score_exactly(np.arange(VOCABULARY_SIZE)) for row in logits]
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@every_backend
@pytest.mark.parametrize("name", CONFIGS)
def test_in_float32_the_output_equals_transformers(get_checkpoint, load_engine, name, backend):
    directory, model = get_checkpoint(name)
    engine, prompt = load_engine(directory, backend), make_prompt(300)
    expected = model.generate(
        torch.tensor([prompt]), max_new_tokens=2 * WINDOW, do_sample=False, eos_token_id=None
    )
    assert (
        generate(Decoder(engine.create_context()), prompt, 2 * WINDOW) == expected[0, 300:].tolist()
    )

    context, expected = engine.create_context(), compute_logits(model, prompt)
    for start, stop, count in [(0, 1, 1), (1, 50, 7), (50, 51, 1), (51, 55, 4), (55, 300, 245)]:
        logits = [row.approximate for row in context.forward(prompt[start:stop], count)]
        np.testing.assert_allclose(logits, expected[stop - count : stop], atol=2e-3)


@pytest.mark.parametrize(("bits", "max_error"), [(8, 0.08), (4, 0.6)])
@pytest.mark.parametrize("name", ["E2B", "all-experts", "smollm3"])
def test_quantised_backends_agree(get_checkpoint, load_engine, name, bits, max_error):
    """Random weights amplify rounding. Unrelated logits would have an error of 1.4."""
    directory, model = get_checkpoint(name)
    prompt, results = make_prompt(60), []
    for backend in ("onnx", "torch"):
        context = load_engine(directory, backend, bits).create_context()
        logits = context.forward(prompt[:50], 50) + context.forward(prompt[50:54], 4)
        results.append(logits + [context.forward([token], 1)[0] for token in prompt[54:]])
    assert measure_error(results[0], compute_logits(model, prompt)) < max_error
    for rows in (slice(50), slice(50, 60)):  # a prefill and decoding use different kernels
        expected = np.array([row.score_exactly(np.arange(VOCABULARY_SIZE)) for row in results[0]])
        assert measure_error(results[1][rows], expected[rows]) < 0.1


@every_backend
def test_reuse_and_drafts_leave_the_output_unchanged(get_checkpoint, load_engine, backend):
    directory, model = get_checkpoint("E4B")
    context = load_engine(directory, backend).create_context()
    decoder, first = Decoder(context), make_prompt(1400, distinct_count=6)
    logit_counts, forward = [], context.forward
    context.forward = lambda tokens, count: logit_counts.append(count) or forward(tokens, count)
    for prompt, reused_count in [
        (first[:300], 0),
        ([*first[:100], 50], 100),  # far behind the window, but still in the sliding cache
        (first, 100),
        ([*first, 40, 41], 1400),
        ([*first[:100], 50], 0),  # evicted, so it is read again
    ]:
        assert_greedy(model, prompt, generate(decoder, prompt, 40))
        assert decoder.reused_count == reused_count
        assert context.cache.groups[WINDOW].capacity <= 768
    assert max(logit_counts) > 1, "no draft was verified"


@every_backend
@pytest.mark.parametrize("has_centroids", [False, True])
def test_the_drafter_equals_transformers(
    get_checkpoint, load_engine, tmp_path, backend, has_centroids
):
    directory, model = get_checkpoint("E4B")
    drafter = save_checkpoint(tmp_path / "drafter", get_drafter_config(has_centroids=has_centroids))
    engine = load_engine(directory, backend, drafter_directory=tmp_path / "drafter")
    context, prompt, token, expected = engine.create_context(), make_prompt(12), 77, []
    with torch.inference_mode():
        output = model.model(torch.tensor([prompt]), return_shared_kv_states=True)
        hidden = output.last_hidden_state[:, -1:]
        for _ in range(5):
            embedding = model.get_input_embeddings()(torch.tensor([[[token, *expected][-1]]]))
            drafted = drafter(
                inputs_embeds=torch.cat([embedding, hidden], -1),
                position_ids=torch.tensor([[len(prompt)]]),
                shared_kv_states=output.shared_kv_states,
            )
            hidden = drafted.last_hidden_state
            expected.append(int(drafted.logits.argmax()))
    context.forward([*prompt, 30, 31], 3)
    context.truncate(len(prompt))  # as after a rejected draft
    assert context.draft(token, 5) == expected
    assert_greedy(model, prompt, generate(Decoder(engine.create_context()), prompt, 40))


def test_another_architecture_runs_on_transformers_at_eight_bits(tmp_path):
    model, prompt = save_checkpoint(tmp_path / "model", OTHER_CONFIG), make_prompt(40)
    for _ in ("converted now", "read back"):
        engine = TransformersEngine(tmp_path / "model", tmp_path / "data/a.pt", find_device())
        context = engine.create_context()
        context.forward([*prompt[:37], 99], 1)
        context.truncate(37)
        assert (
            measure_error(context.forward(prompt[37:], 3), compute_logits(model, prompt)[37:]) < 0.1
        )
        assert (tmp_path / "data/a.pt").exists()
