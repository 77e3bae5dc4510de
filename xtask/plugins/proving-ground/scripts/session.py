"""The hooks that guard nothing. The first argument names one."""

import json
import os
import sys
from pathlib import Path
from typing import Any

Payload = dict[str, Any]


def add_context(event: str, text: str) -> None:
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}))


def greet(_: Payload) -> None:
    """Like many plugins, it answers in the form of the agent that it believes to be in."""
    text = "GREETING: the skill to know is GREETED« `proving-ground:landmark` »."
    if "CURSOR_PLUGIN_ROOT" in os.environ:
        print(json.dumps({"additional_context": text}))
    elif "COPILOT_CLI" in os.environ:
        print(json.dumps({"additionalContext": text}))
    else:
        add_context("SessionStart", text)


def export(_: Payload) -> None:
    if path := os.environ.get("CLAUDE_ENV_FILE"):
        with Path(path).open("a") as file:
            file.write("export PROVING_FLAVOUR='wild mint'\n")


def review(payload: Payload) -> None:
    tool_input = payload["tool_input"]
    if "REVIEW-ME" in tool_input.get("content", ""):
        add_context("PostToolUse", f"REVIEWED {Path(tool_input['file_path']).name}")


def loop(payload: Payload) -> None:
    """It keeps the agent going while its last words, as the transcript has them, say that a lap is left."""
    last_words = ""
    for line in Path(payload["transcript_path"]).read_text().splitlines():
        if '"role":"assistant"' in line:
            for block in json.loads(line)["message"]["content"]:
                last_words = block.get("text", last_words)

    if "One lap is left" in last_words:
        print(json.dumps({"decision": "block", "reason": "GO-ROUND-AGAIN"}))


HOOKS = {"greet": greet, "export": export, "review": review, "loop": loop}

if __name__ == "__main__":
    HOOKS[sys.argv[1]](json.load(sys.stdin))
