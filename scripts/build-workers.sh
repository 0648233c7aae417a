#!/usr/bin/env bash
# Builds the two workers into the site. Trunk runs this as a hook, because it has one set of
# compiler flags and each worker needs its own. With --lint, runs clippy on the threaded one.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

shared_memory="-C target-feature=+atomics,+bulk-memory,+simd128,+relaxed-simd"
for argument in --shared-memory --import-memory --max-memory=4294967296 \
  --export={__wasm_init_tls,__tls_size,__tls_align,__tls_base,__heap_base}; do
  shared_memory+=" -C link-arg=$argument"
done

# cargo_for BUILD SUBCOMMAND [ARGUMENT...]
cargo_for() {
  local common=(--locked --target-dir "$builds/$1" --target wasm32-unknown-unknown --profile worker
    --no-default-features --bin worker)
  if [ "$1" = threads ]; then
    # The standard library that ships is built without atomics.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=$shared_memory \
      cargo "$2" "${common[@]}" --features threads -Z build-std=panic_abort,std "${@:3}"
  else
    RUSTFLAGS="-C target-feature=+simd128" cargo "$2" "${common[@]}" --features worker "${@:3}"
  fi
}

if [ "${1:-}" = --lint ]; then
  cargo_for threads clippy -- -D warnings
  exit
fi
for build in threads plain; do
  cargo_for "$build" build
  wasm-bindgen --target web --no-typescript --remove-name-section --out-dir "$TRUNK_STAGING_DIR/engine/$build" \
    "$builds/$build/wasm32-unknown-unknown/worker/worker.wasm"
done
# Under the names that `Asset::file_name` gives.
cp "$checkout/assets/atlas.bin.gz" "$TRUNK_STAGING_DIR/atlas.bin"
cp "$checkout/assets/genes.tsv.gz" "$TRUNK_STAGING_DIR/genes.bin"
cp "$checkout/assets/network.tsv.gz" "$TRUNK_STAGING_DIR/network.bin"
cp "$checkout/assets/potency_model.json" "$TRUNK_STAGING_DIR"
