#!/bin/sh
# Installs the npm packages, unless they are there. Runs in the checkout's top folder.
set -eu
if ! npm ls --include=dev >/dev/null 2>&1; then
  echo "Installing the npm packages into node_modules" >&2
  npm ci --include=dev --no-audit --no-fund --ignore-scripts >&2
fi
