"""Apple's on-device model, for jobs. It needs macOS 26 and the `apple` extra."""

import asyncio
import importlib
from collections.abc import AsyncGenerator
from importlib.util import find_spec

from jupyter_mindlake.connections.model import Message, Prompt, Reply, Thought
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.events import Usage

APPLE = "apple:system"


def is_installed() -> bool:
    return find_spec("apple_fm_sdk") is not None


class AppleModel:
    is_small = True
    context_tokens = 4096

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | Thought | Reply]:
        if prompt.tools or not is_installed():
            raise ModelError("Apple's model runs only jobs, on macOS 26 with the apple extra.")
        sdk = await asyncio.to_thread(importlib.import_module, "apple_fm_sdk")
        available, reason = sdk.SystemLanguageModel().is_available()
        if not available:
            raise ModelError(
                f"Apple's model is not available ({reason}). Turn on Apple Intelligence."
            )
        try:
            session = sdk.LanguageModelSession(instructions=prompt.system)
            text = str(await session.respond(prompt.as_one_text()))
        except sdk.FoundationModelsError as error:
            raise ModelError(f"Apple's model could not answer: {error}") from error
        yield text
        yield Reply(Message("assistant", text), Usage())
