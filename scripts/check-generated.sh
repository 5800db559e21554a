#!/usr/bin/env bash
# Fails when `make generate` changes or adds a file. Edits that are not committed yet do not count.
set -euo pipefail

sums() { git ls-files -z --cached --others --exclude-standard | sort -zu | xargs -0 cksum 2>/dev/null || true; }

before=$(sums)
make --no-print-directory generate
if ! changes=$(diff <(echo "$before") <(sums)); then
  echo "These generated files were out of date. They are current now: commit them." >&2
  echo "$changes" | awk '/^[<>]/ { print "  " $4 }' | sort -u >&2
  exit 1
fi
