#!/usr/bin/env bash
# Runs the documented Helix set-up against the `mir-lsp` on PATH, in a folder that holds the samples.
# The argument is the path of hx.
set -euo pipefail

setup=$(dirname "${BASH_SOURCE[0]}")/../helix
mkdir -p "$XDG_CONFIG_HOME/helix"
cp "$setup"/*.toml "$XDG_CONFIG_HOME/helix"

terminal() { tmux -u -f /dev/null -S "$PWD/tmux.socket" "$@"; }

# Waits until the screen shows $2. Helix asks for hints only after a key press, so the other arguments are keys to
# press meanwhile.
await() {
  local what=$1 text=$2 deadline=$((SECONDS + 60))
  shift 2
  until [[ $(terminal capture-pane -p) == *"$text"* ]]; do
    if ((SECONDS > deadline)); then
      terminal capture-pane -p
      echo "timed out waiting for $what" >&2
      exit 1
    fi
    terminal send-keys "$@"
    sleep 0.5
  done
  echo "ok: $what"
}

terminal new-session -d -x 200 -y 60 "$1" sample.mir
trap 'terminal kill-server' EXIT

await 'a hint' 'loop header, depth 1' j k
terminal send-keys 1 1 G g s
await 'a hover' 'runs 8 times per call' Space k
await 'a diagnostic' 'repeats' 1 5 G g s
terminal send-keys Space a
await 'the offer of a quick fix' '(~−8 cycles/call'
terminal send-keys Enter
await 'a quick fix' 'ADD32rr %3, %3'
await 'a cost delta' '−1 since opened' j k
