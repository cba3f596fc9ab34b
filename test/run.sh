#!/bin/sh
# `npm test`: installs what is missing, checks format and types, and runs the tests. Arguments go to vitest.
set -u
cd "$(dirname "$0")/.." || exit 1
PATH=$PWD/node_modules/.bin:$PATH
report=$(mktemp)
trap 'rm -f "$report"' EXIT
trap 'exit 130' INT TERM

sh test/lab/install.sh || { echo "0 passed, 1 failed" && exit 1; }
biome check --error-on-warnings .
format=$?
tsc
types=$?

# Tests that this machine cannot run are left out and listed. With 0, they fail.
export RUNBOOK_LEAVE_OUT="${RUNBOOK_LEAVE_OUT:-1}"
[ "${RUNBOOK_ALL_TESTS:-}" = 1 ] || set -- --project quick --project lab "$@"

# Lab tests spend much of their time waiting, so there is one more worker than cores.
workers=$(node -p 'Math.min(os.availableParallelism() + 1, 8)')
vitest run --maxWorkers "$workers" --reporter default --reporter json --outputFile.json "$report" "$@"
tests=$?

node --import tsx test/suite/tally.ts "$report" "$tests" "$format" "$types"
