#!/bin/sh
# Runs one table of rule scenarios through Claude Code, Codex, Copilot CLI and Gemini CLI, each in a network that has
# only loopback. Needs Linux, Node.js 26, git, unshare and ip.
#
# Arguments name the clients to test: claude, codex, copilot, gemini. The default is all.
# HOOKIFY_TEST_CLIENTS names an npm prefix that already has them.
set -eu
cd "$(dirname "$0")/.."

if [ -z "${HOOKIFY_TEST_CLIENTS-}" ]; then
    HOOKIFY_TEST_CLIENTS=$PWD/target/hosts
    npm install --silent --no-fund --no-audit --prefix "$HOOKIFY_TEST_CLIENTS" \
        @anthropic-ai/claude-code@latest @openai/codex@latest @github/copilot@latest @google/gemini-cli@latest
fi
export HOOKIFY_TEST_CLIENTS
export CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"
cargo test --locked --test hosts --no-run

if [ "$(id -u)" -eq 0 ]; then namespace_options=-n; else namespace_options=-rn; fi
if [ $# -eq 0 ]; then set -- claude codex copilot gemini; fi
for client; do
    unshare "$namespace_options" sh -c 'ip link set lo up && exec "$@"' sh \
        cargo test --locked --offline --test hosts -- "$client"
done
