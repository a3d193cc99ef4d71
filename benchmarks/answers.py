"""How well a model answers from the mixed vault: python benchmarks/answers.py VAULT MODEL [HOME]

The questions in questions.jsonl, and their answers, are model-written. HOME keeps the index.
"""

import re
import sys
from pathlib import Path

from common import read_lines, report, use_scratch_home

from jupyter_mindlake import MindlakeError, Vault

DECLINES = re.compile(
    r"\b(?:(?:do|does|could|did|can|is|are|was) ?n[o']t|no) (?:\w+ ){0,3}?"
    r"(?:say|find|found|mention|provide|specif|contain|inform|state|include|record)",
    re.IGNORECASE,
)


def holds(text: str, answer: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(answer)}", text, re.IGNORECASE))


def main(root: Path, model: str, home: Path | None) -> None:
    use_scratch_home(home)
    questions = read_lines(Path(__file__).with_name("questions.jsonl"))
    right = cited = declined = 0
    with Vault(root) as vault:
        vault.index(meaning=True)
        for each in questions:
            try:
                answer = vault.ask(each["question"], model=model)
            except MindlakeError as error:
                print(f"- {each['question']}\n    {error}", flush=True)
                continue
            if each["answers"]:
                passed = any(holds(answer.text, wanted) for wanted in each["answers"])
                right += passed
                cited += passed and any(p.path in each["paths"] for p in answer.citations.values())
            else:
                passed = bool(DECLINES.search(answer.text))
                declined += passed
            print("+" if passed else "-", each["question"], each["answers"])
            print(f"    {answer.text[:300]!r}", flush=True)
    answerable = sum(bool(each["answers"]) for each in questions)
    report("Right answers", f"{right} of {answerable}")
    report("Right answers that cite a right file", f"{cited} of {right}")
    report("Honest when the vault does not know", f"{declined} of {len(questions) - answerable}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]) if sys.argv[3:] else None)
