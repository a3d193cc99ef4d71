"""The peer for a cold start, transformers' own `generate`: stock.py DIRECTORY PARAGRAPH"""

import sys

from jupyter_mindlake.connections.model import Prompt
from jupyter_mindlake.jobs.actions import proofreading
from jupyter_mindlake.jobs.actions.wording import shipped_wordings


def build_prompt(paragraph: str) -> Prompt:
    return proofreading.prompt_for(shipped_wordings()["proofread"].prompt.strip(), paragraph)


def proofread(directory: str, paragraph: str) -> str:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, prompt = AutoTokenizer.from_pretrained(directory), build_prompt(paragraph)
    model = AutoModelForCausalLM.from_pretrained(directory, dtype="bfloat16")
    chat = [{"role": "system", "content": prompt.system}]
    chat += [{"role": message.role, "content": message.text} for message in prompt.messages]
    inputs = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
    )
    output = model.generate(
        **inputs, max_new_tokens=prompt.max_tokens, do_sample=False, use_cache=True
    )
    return tokenizer.decode(output[0, inputs["input_ids"].shape[1] :])


if __name__ == "__main__":
    print(proofread(*sys.argv[1:]))
