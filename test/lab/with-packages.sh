#!/bin/sh
# with-packages.sh FILE.ts ARG...: installs and builds what is missing, then runs the file.
set -eu
cd "$(dirname "$0")/../.."
sh test/lab/install.sh
node build/bundle.js
exec node --import tsx --import ./test/lab/raw-imports.js "$@"
