"""On PYTHONPATH, this makes a local model with random weights read a note, and then answer.

Its tokens still come from the model, within a grammar that has no trigger.
"""

import sys

if "jupyter_mindlake.core.worker_main" in sys.orig_argv:
    from dataclasses import replace

    from jupyter_mindlake.connections.local.dialect import Dialect
    from jupyter_mindlake.connections.local.grammar import Grammar

    build_offered_grammar = Dialect.build_grammar

    def build_forced_grammar(self, prompt):
        if prompt.messages[-1].role == "tool":
            assert "0.8509" in self._tokenizer.decode(self.encode(prompt)[-2000:])
            return Grammar('start: "The AUC was 0.8509."')
        (tool,) = (tool for tool in prompt.tools if tool.name == "search_notes")
        properties = {"query": {"enum": ["churn validation AUC"]}}
        tool = replace(tool, parameters={"properties": properties, "required": ["query"]})
        lark = build_offered_grammar(self, replace(prompt, tools=[tool])).lark
        opening = self._tokenizer.convert_tokens_to_ids("<|tool_call>")
        return Grammar(lark.replace("start:", f"start: <[{opening}]>"))

    Dialect.build_grammar = build_forced_grammar
