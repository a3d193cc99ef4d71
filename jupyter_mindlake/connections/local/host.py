"""The model worker."""

import contextlib
import json
import random
import textwrap
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from transformers.utils import logging

from jupyter_mindlake.connections.local.dialect import Dialect
from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.connections.local.grammar import TokenSelector
from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.decoder import Decoder, Logits
from jupyter_mindlake.connections.local.loading import LoadedModel, load_model
from jupyter_mindlake.connections.model import Prompt, Reply, Thought
from jupyter_mindlake.core.errors import MindlakeError, ModelError
from jupyter_mindlake.core.events import Usage

_SHARE_FOR_THE_PROMPT = 0.9
_KEPT_CHARACTERS = 500
_LOOP_TOKENS = 48
_LOOP_ROUNDS = 3
_TOKENS_BETWEEN_LOOP_CHECKS = 16
_MEASURED_PREFILL_TOKENS = 1500
_MEASURED_DECODING_TOKENS = 48


class ModelHost:
    def __init__(self, name: str, directory: Path, bits: Bits) -> None:
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self._files, self._directory, self._bits = ModelFiles(name), directory, bits
        self._loading = threading.Lock()
        self._responder: _Responder | None = None

    def load(self) -> Iterator[float]:
        """Yields the fraction converted, if the weights have to be."""
        with self._loading, _translate_errors():
            if not self._responder:
                model = yield from load_model(self._files, self._directory, self._bits)
                self._responder = _Responder(model, self._directory)

    def get_context_tokens(self) -> int:
        return self._get_responder().model.context_tokens

    def reply(self, prompt: Prompt) -> Iterator[str | Thought | Reply | None]:
        with _translate_errors():
            yield from self._get_responder().reply(prompt)

    def measure_speed(self) -> Iterator[tuple[float, float] | None]:
        """Tokens a second of a prefill, and then of decoding without speculation."""
        model = self._get_responder().model
        prompt_length = min(_MEASURED_PREFILL_TOKENS, model.context_tokens // 2)
        prompt = random.Random(0).choices(range(len(model.tokenizer)), k=prompt_length)
        with _translate_errors():
            yield from (None for _ in _time_tokens(model, prompt[:64], 2))  # warms up the kernels
            times = [time.perf_counter()]
            for moment in _time_tokens(model, prompt, 1 + _MEASURED_DECODING_TOKENS):
                times += [moment] if moment else []
                yield None
        started, prefilled, *_, ended = times
        yield prompt_length / (prefilled - started), _MEASURED_DECODING_TOKENS / (ended - prefilled)

    def _get_responder(self) -> _Responder:
        """A process that replaces a crashed one has not been asked to load."""
        for _ in self.load():
            pass
        assert self._responder
        return self._responder


class _Responder:
    def __init__(self, model: LoadedModel, directory: Path) -> None:
        self.model = model
        self._dialect = Dialect(model.tokenizer, model.response_template)
        self._end_tokens = _read_end_tokens(directory, model.tokenizer.eos_token_id)
        # Each has its own cache, so that a job does not make the chat read its history again.
        self._decoders = {is_job: Decoder(model.create_context()) for is_job in (False, True)}
        self._locks = {is_job: threading.Lock() for is_job in (False, True)}

    def reply(self, prompt: Prompt) -> Iterator[str | Thought | Reply | None]:
        ids = self._encode_to_fit(prompt)
        room = self.model.context_tokens - len(ids)
        parser = self._dialect.create_parser(ids, prompt)
        grammar = self._dialect.build_grammar(prompt)
        select = TokenSelector(self.model.tokenizer, grammar, self._end_tokens[0])
        decoder, written = self._decoders[prompt.background], ""
        with contextlib.closing(self._generate(decoder, ids, select, prompt)) as tokens:
            for token in tokens:
                if token in self._end_tokens and not select.is_constrained:
                    break
                if token is not None:
                    written += chr(token)  # as a string, in which repeats are quick to count
                    yield from parser.feed([token])
                if len(written) >= min(room, prompt.max_tokens or room) or _is_looping(written):
                    # A job that sets no limit needs its whole answer.
                    if select.is_constrained or (prompt.background and not prompt.max_tokens):
                        raise ModelError("The model did not finish its answer. Try a larger one.")
                    break
                yield None
            yield from parser.finish()
        yield Reply(parser.message, Usage(len(ids), len(written), decoder.reused_count))

    def _encode_to_fit(self, prompt: Prompt) -> list[int]:
        """The caller can only estimate tokens. A question ends its message, so it is kept."""
        max_length = self.model.context_tokens * _SHARE_FOR_THE_PROMPT
        while len(ids := self._dialect.encode(prompt)) > max_length:
            messages = list(prompt.messages)
            index, longest = max(enumerate(messages), key=lambda each: len(each[1].text))
            if prompt.background or len(longest.text) < _KEPT_CHARACTERS:
                raise ModelError("This is too long for the model's context window.")
            messages[index] = replace(longest, text=longest.text[len(longest.text) // 4 :])
            prompt = replace(prompt, messages=messages)
        return ids

    def _generate(
        self, decoder: Decoder, ids: list[int], select: TokenSelector, prompt: Prompt
    ) -> Generator[int | None]:
        lock, chat_lock = self._locks[prompt.background], self._locks[False]
        while not lock.acquire(timeout=0.2):
            yield None
        try:
            for token in decoder.generate(ids, select):
                while prompt.background and chat_lock.locked():  # someone is waiting for the chat
                    time.sleep(0.05)
                    yield None
                yield token
        finally:
            lock.release()


def _time_tokens(model: LoadedModel, prompt: list[int], count: int) -> Iterator[float | None]:
    """The time of each of `count` tokens, and None before each forward pass."""
    tokens = Decoder(model.create_context()).generate(prompt, Logits.select_best, speculate=False)
    while count:
        is_token = next(tokens) is not None
        count -= is_token
        yield time.perf_counter() if is_token else None


@contextlib.contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except MindlakeError:
        raise
    except Exception as error:  # onnxruntime's errors have no narrower base
        message = str(error) or type(error).__name__
        if any(word in message.lower() for word in ("memory", "allocate", "bad_alloc")):
            raise ModelError(
                "The model ran out of memory. Close other programs, or choose a smaller model."
            ) from error
        if "trust_remote_code" in message:
            raise ModelError("This model needs its own code, which Mindlake never runs.") from error
        raise ModelError(f"This model cannot be used: {textwrap.shorten(message, 400)}") from error


def _is_looping(written: str) -> bool:
    """Small models can repeat a sentence until the context is full."""
    if not written or len(written) % _TOKENS_BETWEEN_LOOP_CHECKS:
        return False
    return written.count(written[-_LOOP_TOKENS:]) > _LOOP_ROUNDS


def _read_end_tokens(directory: Path, tokenizer_end_token: int | None) -> list[int]:
    file = directory / "generation_config.json"
    configured = json.loads(file.read_bytes()).get("eos_token_id") if file.exists() else None
    tokens = [tokenizer_end_token, *(configured if isinstance(configured, list) else [configured])]
    return [token for token in tokens if token is not None]
