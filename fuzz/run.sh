#!/usr/bin/env bash
# Seeds and runs fuzz targets, one after another: run.sh SECONDS [TARGET ...]
set -euo pipefail
cd "$(dirname "$0")"
seconds=${1:?usage: run.sh SECONDS [TARGET ...]}
shift
[ $# -gt 0 ] || set -- editors loader front_matter runner ledger
sample=$(cd ../samples/field-notes && pwd -P)

seed_editors() {
  local file number=0 edit
  for file in seeds/editors/*; do
    cp "$file" "$1"
    for edit in '[["hooks","Stop"],{"a":[1.5,true]}]' '[["servers","mine"],"one\ntwo"]' '[["hooks","Stop",0],{}]'; do
      { cat "$file" && printf '\0%s' "$edit"; } >"$1/edit-$((++number))"
    done
  done
}

seed_front_matter() {
  find "$sample" -name '*.md' -exec cp {} "$1" \;
  printf -- '---\na: [1, {b: "c\\n"}]\nd: >-\n  e\nf:\n  - g: 1.5\n    ? h\n    : ~\n---\n' >"$1/nested"
}

seed_loader() {
  local file
  cp seeds/loader/* "$1"
  (cd "$sample" && find . -name '*.json' -o -name '*.md') | while read -r file; do
    printf '\f%s\n' "${file#./}" && cat "$sample/$file"
  done >"$1/sample"
}

seed_runner() {
  cp seeds/runner/* "$1"
}

# Real records, from installs into scratch projects.
seed_ledger() {
  local harness scratch
  [ -n "${TACKROOM:-}" ] || (cd .. && cargo build --quiet --package tackroom-cli)
  for harness in codex cursor gemini; do
    scratch=$(mktemp -d)
    mkdir -p "$scratch/home/.$harness" "$scratch/project"
    env -i HOME="$scratch/home" "${TACKROOM:-../target/debug/tackroom}" install "$sample" \
      --dir "$scratch/project" --harness "$harness" >/dev/null
    cp "$scratch/project/.tackroom/ledger/field-notes.json" "$1/$harness"
    rm -r "$scratch"
  done
}

mkdir -p logs
status=0
for target; do
  mkdir -p "corpus/$target"
  "seed_$target" "corpus/$target"
  # The code has no `unsafe`, so a sanitizer would only slow it. A finding is saved, and the run goes on.
  RUSTC_BOOTSTRAP=1 cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 --strip-dead-code "$target" \
    -- -max_total_time="$seconds" -timeout=10 -fork=1 -ignore_crashes=1 >"logs/$target.log" 2>&1 || status=1
  echo "$target: $(grep '^#[0-9]' "logs/$target.log" | tail -n 1)"
  [ -z "$(ls -A "artifacts/$target")" ] || status=1
done
exit "$status"
