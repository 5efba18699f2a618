#!/bin/sh
# Commits dist/hookify/, which package.sh assembles, to the local branch `release`, and tags it `release-VERSION`.
# A marketplace can name either ref. The working tree and the index are not changed, and nothing is pushed.
set -eu
cd "$(dirname "$0")/.."

version=$(sed -n 's/^ *"version": "\(.*\)",$/\1/p' dist/hookify/.claude-plugin/plugin.json)
git_directory=$(git rev-parse --absolute-git-dir)
export GIT_INDEX_FILE="$PWD/dist/release.index"
rm -f "$GIT_INDEX_FILE"
git -C dist/hookify --git-dir="$git_directory" --work-tree=. add --all --force

set -- -m "Release $version" "$(git write-tree)"
# The branch only moves forward, so that a marketplace's clone can pull it.
if parent=$(git rev-parse --quiet --verify refs/heads/release); then set -- -p "$parent" "$@"; fi
commit=$(git commit-tree "$@")
git tag "release-$version" "$commit"
git update-ref refs/heads/release "$commit"
