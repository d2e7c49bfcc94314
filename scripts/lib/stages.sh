# shellcheck shell=bash
# What .ci/run and scripts/check-release have in common. Source it in the repository's root.

shared=$PWD/../shared

stage() { printf '\n== %s (at %d:%02d)\n' "$1" $((SECONDS / 60)) $((SECONDS % 60)); }

# Sets STATUSAGG_PROVIDER where kind is known to work, so that a fall back to local cannot go unseen.
set_up_kind() {
  local environment
  if [[ -d $shared/offline-kind ]] && docker info >/dev/null 2>&1; then
    environment=$("$shared/offline-kind/setup")
    eval "$environment"
    export STATUSAGG_PROVIDER=kind
  fi
}

# `cargo test` passes when its filter matches nothing.
ignored_tests() {
  local filter=$1 listed
  shift
  listed=$(cargo test --workspace --locked "$@" -- --ignored --list "$filter")
  grep -q ': test$' <<<"$listed" || { echo "error: no ignored test matches $filter" >&2 && exit 1; }
  cargo test --workspace --locked --no-fail-fast "$@" -- --ignored "$filter"
}
