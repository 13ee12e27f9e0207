#!/usr/bin/env bash
# Prints the path of each record in a store that matches its id, in order. It names the others on
# standard error, and then fails. Needs solverd on the PATH. See docs/store.md.
set -euo pipefail
store=${1:?give a folder, or s3://bucket/prefix}
intact=0
failed=0

for problem in autotune circus wrong-queue; do
    ids=$(solverd list "$problem" --store "$store" | cut -f 1)
    for id in $ids; do
        # Even an empty batch reads the whole record, and checks its hash.
        if solverd query "$problem" "$id" --store "$store" <<<'[]' >/dev/null; then
            echo "v1/$problem/$id"
            intact=$((intact + 1))
        else
            failed=$((failed + 1))
        fi
    done
done

echo "$store: $intact intact, $failed damaged or unreadable" >&2
((failed == 0))
