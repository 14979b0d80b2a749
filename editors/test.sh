#!/usr/bin/env bash
# Lints and packages the VS Code extension, and tests it and the other set-ups in the real editors.
#
# Usage: editors/test.sh [docs|neovim|helix|vscode|emacs]...    (the default is all but emacs)
#
# It needs Linux, Node 20, micromamba and, to install what is missing of Debian's packages, root or sudo.
#   MIR_LSP_BINARY       a ready server, instead of a release build
#   MIR_LSP_SUITE        one file of VS Code's tests, such as explorer
#   MIR_LSP_PATIENCE_MS  how long they wait for the editor; the default is a minute
#   MIR_LSP_EDITORS      where the editors are installed; the default is ~/.cache/mir-lsp/editors
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export MIR_LSP_EDITORS=${MIR_LSP_EDITORS:-${XDG_CACHE_HOME:-$HOME/.cache}/mir-lsp/editors}
parts=("$@")
(($#)) || parts=(docs neovim helix vscode)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# need_debian PROGRAM PACKAGE
need_debian() {
  command -v "$1" >/dev/null && return
  local root=()
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2" >/dev/null
}

# need_conda PACKAGE VERSION
need_conda() {
  compgen -G "$MIR_LSP_EDITORS/conda-meta/$1-$2*.json" >/dev/null && return
  local verb=create
  [[ -d $MIR_LSP_EDITORS/conda-meta ]] && verb=install
  micromamba "$verb" --quiet --yes --prefix "$MIR_LSP_EDITORS" --channel conda-forge "$1=$2"
}

need_server() {
  [[ -x $scratch/bin/mir-lsp ]] && return
  if [[ -z ${MIR_LSP_BINARY:-} ]]; then
    (cd "$here/.." && cargo build --release --locked --package mir-lsp)
    MIR_LSP_BINARY=$(cd "$here/.." && realpath "${CARGO_TARGET_DIR:-target}/release/mir-lsp")
  fi
  mkdir "$scratch/bin"
  cp "$MIR_LSP_BINARY" "$scratch/bin/mir-lsp"
}

# Runs a command in a new folder that holds the samples and is its home, with loopback as its only network.
isolated() {
  need_debian ip iproute2
  local home user=()
  home=$(mktemp -d -p "$scratch")
  cp "$here"/tests/{sample.mir,dump.txt,build.log} "$here"/../examples/{damp.mir,ranks-passes.txt} "$home"
  ((EUID == 0)) || user=(--map-root-user)
  env --chdir="$home" --unset=XDG_{DATA,STATE,CACHE}_HOME HOME="$home" XDG_CONFIG_HOME="$home/.config" LC_ALL=C.UTF-8 \
    PATH="$scratch/bin:$PATH:/usr/sbin" unshare --net "${user[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

test_docs() {
  local manual file
  manual=$(<"$here/../docs/guides/editors.md")
  for file in "$here"/{neovim,helix,emacs}/*; do
    [[ $manual == *"$(<"$file")"* ]] || { echo "docs/guides/editors.md does not show $file as it is" >&2 && exit 1; }
  done
}

test_neovim() {
  need_conda nvim 0.12
  need_server
  isolated "$MIR_LSP_EDITORS/bin/nvim" --clean --headless -u "$here/neovim/mir-lsp.lua" -l "$here/tests/neovim.lua"
}

test_helix() {
  need_conda helix 25.07
  need_debian tmux tmux
  need_server
  isolated "$here/tests/helix.sh" "$MIR_LSP_EDITORS/bin/hx"
}

test_emacs() {
  need_conda emacs 30
  need_server
  isolated "$MIR_LSP_EDITORS/bin/emacs" --quick --batch --load "$here/emacs/mir-lsp.el" --load "$here/tests/emacs.el"
}

test_vscode() {
  need_conda code-server 4.114
  need_debian chromium chromium
  need_debian git git
  need_debian llc-22 llvm-22
  need_debian FileCheck-22 llvm-22-tools
  need_server
  cd "$here/vscode"
  npm ci --ignore-scripts --loglevel=error
  npm run --silent lint
  npm run --silent typecheck
  MIR_LSP_BINARY=$scratch/bin/mir-lsp npm run --silent package
  isolated npm --prefix "$here/vscode" --silent test
}

for part in "${parts[@]}"; do
  [[ $(type -t "test_$part") == function ]] || { echo "there is no test named $part" >&2 && exit 2; }
  echo "== $part"
  "test_$part"
done
