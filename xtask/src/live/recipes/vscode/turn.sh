#!/bin/sh
# Opens the working folder in VS Code, where the driver extension sends $1 to Copilot Chat.
set -eu

export TURN_PROMPT="$1" TURN_VERDICT="$TMPDIR/verdict"
rm -f "$TURN_VERDICT"

code-server --auth none --bind-addr 127.0.0.1:8200 --disable-telemetry --disable-update-check \
    --disable-workspace-trust --user-data-dir "$HOME/.config/Code" --extensions-dir "$HOME/.vscode/extensions" \
    >"$TMPDIR/server.log" 2>&1 &
until grep -q 'listening on http' "$TMPDIR/server.log"; do sleep 1; done

# A socket's path holds about 100 bytes, so Chromium gets a short name for the scratch folder.
exec 3<"$TMPDIR"
short="/proc/$$/fd/3"
env TMPDIR="$short" chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --remote-debugging-port=9222 \
    --window-size=1400,900 --user-data-dir="$short/browser" "http://127.0.0.1:8200/?folder=$PWD" &
until [ -s "$TURN_VERDICT" ]; do sleep 1; done

cat "$TURN_VERDICT"
[ "$(cat "$TURN_VERDICT")" = ok ]
