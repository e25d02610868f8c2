#!/usr/bin/env bash
# Installs the packed tarball, and then the last commit through git, outside the checkout, and runs the demo from each.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(cd "$root" && npm pack --loglevel=error --pack-destination "$work" >/dev/null)
for spec in "$work"/vigie-*.tgz "git+file://$root"; do
  cd "$(mktemp -d "$work/user-XXXX")"
  echo '{ "private": true }' >package.json
  npm install --loglevel=error --prefer-offline "$spec" >/dev/null
  node_modules/.bin/vigie demo >demo.txt
  grep -q 'credit balance' demo.txt
  echo "The demo runs from ${spec##*/}"
done
