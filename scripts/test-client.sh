#!/bin/sh
# Tests the plugin in the real Claude Code client, in a network that has only loopback. It makes two builds: a release
# build for the prebuilt plugin, and the first stage of one installation from source.
# Needs Linux, Node.js 26, git, zip, zsh, bubblewrap, socat, unshare and ip.
#
# Arguments go to the test program. `--skip source_plugin` omits the installation from source.
# HOOKIFY_TEST_CLIENTS names an npm prefix that already has the client.
# HOOKIFY_TEST_DIST names, by an absolute path, a directory that already has the output of package.sh.
set -eu
cd "$(dirname "$0")/.."

if [ -z "${HOOKIFY_TEST_CLIENTS-}" ]; then
    HOOKIFY_TEST_CLIENTS=$PWD/target/client
    npm install --silent --no-fund --no-audit --prefix "$HOOKIFY_TEST_CLIENTS" @anthropic-ai/claude-code@latest
fi
if [ -z "${HOOKIFY_TEST_DIST-}" ]; then
    HOOKIFY_TEST_DIST=$PWD/dist
    scripts/package.sh
fi
export HOOKIFY_TEST_CLIENTS HOOKIFY_TEST_DIST
export CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"
cargo test --locked --test client --no-run

if [ "$(id -u)" -eq 0 ]; then namespace_options=-n; else namespace_options=-rn; fi
unshare "$namespace_options" sh -c 'ip link set lo up && exec "$@"' sh \
    cargo test --locked --offline --test client -- "$@"
