#!/usr/bin/env bash
# Fuzzes the named readers, or all of them, each for UNBLEND_FUZZ_SECONDS of processor time (600 by default).
# A panic, an input that takes 10 s, or an allocation of 320 MB is a fault.
set -euo pipefail

# Cargo calls this file in place of rustc for our own crate, so that only that is instrumented.
if [ -n "${UNBLEND_INSTRUMENTING:-}" ]; then
  exec "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
fi
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
cd "$checkout"
need_rust
UNBLEND_INSTRUMENTING=1 RUSTC_WORKSPACE_WRAPPER=$checkout/scripts/fuzz.sh \
  cargo build --locked --quiet --example fuzz --features fuzz

python3 fuzz/run.py "$CARGO_TARGET_DIR/debug/examples/fuzz" "$cache/fuzz" "$@"
