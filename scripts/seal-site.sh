#!/usr/bin/env bash
# Lists the SHA-256 of each file of a built site, and ties its service worker to that list.
set -euo pipefail
cd "$1"

sums() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

files=$(find . -type f ! -name SHA256SUMS ! -name service-worker.js | cut -c3- | LC_ALL=C sort)
while read -r file; do sums "$file"; done <<<"$files" >SHA256SUMS
worker=$(sed "s/^const VERSION = \".*\";/const VERSION = \"$(sums SHA256SUMS | cut -c1-64)\";/" service-worker.js)
echo "$worker" >service-worker.js
