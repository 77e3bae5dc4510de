"""The PreToolUse hooks. The first argument names one."""

import fcntl
import json
import sys
import time
from pathlib import Path


def answer(**fields: object) -> None:
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}))


def deny(reason: str) -> None:
    answer(permissionDecision="deny", permissionDecisionReason=reason)


def secrets(tool_input: dict[str, str]) -> None:
    text = tool_input.get("content", "") + tool_input.get("new_string", "")
    if "SECRET" in text:
        deny(f"NO-SECRETS in {Path(tool_input.get('file_path', '')).name}")


def removal(tool_input: dict[str, str]) -> None:
    """It denies whatever names a keepsake, so only its `if` rule lets other commands pass."""
    for word in tool_input["command"].split():
        if word.startswith("keepsake"):
            deny(f"NO-REMOVAL of {word}")
            return


def half_pair(tool_input: dict[str, str]) -> None:
    """The reason ends in half a surrogate pair, as when JavaScript cuts a string short."""
    if "half-pair" in tool_input["command"]:
        deny("CUT-SHORT \ud83c")


def dawdle(tool_input: dict[str, str]) -> None:
    """It holds a lock for far longer than its timeout."""
    if "dawdle" in tool_input["command"]:
        with Path("dawdle.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            time.sleep(120)


def rewrite(tool_input: dict[str, str]) -> None:
    command = tool_input["command"]
    if "as-asked" in command:
        rewritten = {**tool_input, "command": command.replace("as-asked", "as-rewritten")}
        answer(permissionDecision="allow", updatedInput=rewritten)


HOOKS = {"secrets": secrets, "removal": removal, "half-pair": half_pair, "dawdle": dawdle, "rewrite": rewrite}

if __name__ == "__main__":
    HOOKS[sys.argv[1]](json.load(sys.stdin)["tool_input"])
