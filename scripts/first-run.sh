# shellcheck shell=sh disable=SC2154,SC3013 # bin/hookify sources this file, and defines its variables.
# Builds the binary once, however many hooks are waiting, and installs it as the entry point.
# If there can be no binary, it writes the hook's response itself and exits.
#
# A build has two stages, each with its own lock, log and cargo directory in `stage_directory`. Hooks wait for the
# unoptimized first stage. The optimized second stage runs in the background, and removes the file `unoptimized`.

event=${1-}
# Below the timeout of the hooks, after which the host would not name the cause.
build_timeout_seconds=840
retry_interval_minutes=10
optimization_retry_interval_minutes=1440
retention_days=14

# Filters standard input to one line of text that needs no escaping in JSON.
sanitize_text() {
    LC_ALL=C tr '\\"\n' "/' " | LC_ALL=C tr -cd ' -~' | tr -s ' ' | cut -c 1-900
}

# Prints the permission decision $1 with the reason $2.
print_decision() {
    printf '{"hookSpecificOutput":{"hookEventName":"%s","permissionDecision":"%s",' "$event" "$1"
    printf '"permissionDecisionReason":"[hookify]\\n%s"}}\n' "$2"
}

# Exits without a binary. $1 is the cause, and $2 the details and the fix; neither may need escaping in JSON.
# The details are displayed once a turn, at the prompt.
exit_without_binary() {
    case $event in
    SessionStart | PostToolUse | PostToolUseFailure | Stop | SubagentStop) ;;
    UserPromptSubmit)
        printf '{"systemMessage":"[hookify]\\nNo rule is being checked, so no tool call runs unapproved: %s. %s"}\n' "$1" "$2"
        ;;
    PreToolUse | PreSkillShellCommand)
        if [ -n "${COPILOT_HOOK_DIR-}" ]; then
            # Copilot CLI displays no systemMessage.
            print_decision ask "No rule was checked for this call: $1. $2"
        elif [ -n "${PLUGIN_DATA-}" ]; then
            # Codex cannot ask.
            print_decision deny "No rule could be checked, so this call is denied: $1. Tell the user. $2"
        else
            print_decision ask "No rule was checked for this call: $1."
        fi
        ;;
    *) printf 'hookify: %s. %s\n' "$1" "$2" >&2 && exit 1 ;;
    esac
    exit 0
}

# Succeeds if the file $1 was modified in the last $2 minutes.
is_recent() {
    [ -n "$(find "$1" -mmin "-$2" 2>/dev/null)" ]
}

# Records that the directory $1 belongs to this plugin directory, and removes the expired ones of other versions.
claim_directory() {
    printf '%s\n' "$root" >"$1/root" || return 1
    for directory in "${1%/*}"/*; do
        if [ "$directory" = "$1" ] || ! read_owner_root "$directory"; then continue; fi
        # A session that started before an update still uses its own version's directory.
        if [ ! -d "$owner_root" ] || [ -n "$(find "$directory/root" -mtime "+$retention_days")" ]; then
            rm -rf "$directory"
        fi
    done
}

# Copies the binary $1 to $2 atomically, with the modification time of the file $3.
copy_binary() {
    cp "$1" "$2.$$" && touch -r "$3" "$2.$$" && mv -f "$2.$$" "$2" && return 0
    rm -f "$2.$$"
    return 1
}

# Replaces the entry point with a link to the launcher, so that hooks wait for the build and run no outdated binary.
# Windows cannot start a script without a shell: there the entry point is removed, and the host denies tool calls.
link_entry_to_launcher() {
    if [ -n "$suffix" ]; then
        rm -f "$entry$suffix"
    elif ! [ "$entry" -ef "$root/bin/hookify" ]; then
        mkdir -p "${entry%/*}" && ln -s "$root/bin/hookify" "$entry.$$" && mv -f "$entry.$$" "$entry"
    fi
}

install_entry() {
    mkdir -p "${entry%/*}" && copy_binary "$binary" "$entry$suffix" "$binary" && claim_directory "${entry%/*}"
}

# Succeeds if the current sources failed to build in $stage_directory within $retry_interval_minutes.
has_recent_failure() {
    is_recent "$stage_directory/failure" "$retry_interval_minutes" && ! has_newer_source "$stage_directory/failure"
}

# A dead builder's lock stays, and the next index is tried, so that two hooks can never both take over.
try_acquire_lock() {
    lock_index=0
    while lock=$stage_directory/lock.$lock_index && ! (set -C && echo "$$" >"$lock") 2>/dev/null; do
        [ -e "$lock" ] || return 1
        owner_pid=$(cat "$lock" 2>/dev/null)
        if is_recent "$lock" 1 && { [ -z "$owner_pid" ] || kill -0 "$owner_pid" 2>/dev/null; }; then
            return 1
        fi
        lock_index=$((lock_index + 1))
    done
}

# Sets `cargo` to its path.
find_cargo() {
    cargo=$(command -v cargo) || cargo=${HOME-}/.cargo/bin/cargo
    [ -x "$cargo" ]
}

# In the root directory, no project's rust-toolchain.toml or .cargo/config.toml applies.
run_cargo() (
    unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_RUSTFLAGS CARGO_BUILD_TARGET CARGO_BUILD_BUILD_DIR
    cd / && CARGO_TARGET_DIR=$stage_directory/cargo CARGO_TERM_COLOR=never exec "$cargo" "$@" </dev/null
)

# The binary gets the start time of the build, so that a source that changed during the build counts as newer.
publish_binary() {
    # An outdated optimized binary must not replace a later unoptimized one.
    if [ "$profile" = release ] && has_newer_source "$stage_directory/start-time"; then return 0; fi
    for output in "$stage_directory/cargo/$profile/hookify" "$stage_directory"/cargo/*/"$profile"/hookify; do
        is_binary "$output$suffix" || continue
        copy_binary "$output$suffix" "$build_directory/hookify$suffix" "$stage_directory/start-time" && return 0
    done
    echo "error: cargo's binary is missing or empty, or could not be copied to $build_directory"
    return 1
}

describe_failure() {
    run_cargo --version 2>&1 | head -n 1
    echo "reported:"
    { grep -A 2 '^error' "$build_log" || tail -n 3 "$build_log"; } | head -n 4 | cut -c 1-130
    echo "(full output: $build_log)."
    echo "Fix: it needs Rust 1.100 or later (rustup update), a C linker and the crate registry."
    echo "Then start a new session, or run hookify doctor."
}

# Builds and publishes the binary with the cargo profile $1. The caller holds the lock of $stage_directory.
build_binary() {
    profile=$1
    # The lock's modification time is refreshed, because its owner's process id may be reused.
    (while kill -0 "$$" && [ -e "$lock" ]; do touch -c "$lock" && sleep 1; done) </dev/null >/dev/null 2>&1 &
    : >"$stage_directory/start-time"
    while has_newer_source "$stage_directory/start-time" && touch -r "$changed_path" "$stage_directory/start-time"; do
        :
    done
    build_log=$stage_directory/build.log
    {
        run_cargo build --profile "$profile" --locked --manifest-path "$root/Cargo.toml" && publish_binary
    } >"$build_log" 2>&1
    exit_code=$?
    if [ "$exit_code" -eq 0 ]; then
        [ -e "$root/.git" ] || rm -rf "$stage_directory/cargo"
    elif [ "$exit_code" -le 128 ]; then
        describe_failure | sanitize_text >"$stage_directory/failure.new" &&
            mv -f "$stage_directory/failure.new" "$stage_directory/failure"
    fi
    return "$exit_code"
}

build_unoptimized_binary() {
    rm -f "$build_directory/hookify$suffix"
    claim_directory "$build_directory"
    : >"$build_directory/unoptimized"
    build_binary bootstrap
}

# Replaces an unoptimized binary and the entry point, unless another process is doing so or has failed to.
build_optimized_binary() {
    find_binary && needs_optimization && find_cargo || return 0
    build_directory=${binary%/*}
    stage_directory=$build_directory/optimized
    retry_interval_minutes=$optimization_retry_interval_minutes
    mkdir -p "$stage_directory" && try_acquire_lock || return 0
    if needs_optimization && ! has_recent_failure && build_binary release &&
        ! has_newer_source "$stage_directory/start-time"; then
        if [ -n "$entry" ]; then install_entry; fi
        rm -f "$build_directory/unoptimized"
    fi
    rm -f "$stage_directory"/lock.*
}

# Runs build_optimized_binary in a process that has none of the host's streams, and that outlives the host.
start_optimizer() (
    cd / || exit
    # macOS has no setsid.
    detach_program=$(command -v setsid) || detach_program='nohup'
    hookify_root=$root hookify_entry=$entry hookify_is_optimizer=1 \
        "$detach_program" nice -n 19 sh "$root/bin/hookify" </dev/null >/dev/null 2>&1 &
)

# Sets `build_directory`. Without CLAUDE_PLUGIN_DATA, it is that of a hook's earlier attempt, to share its lock.
select_build_directory() {
    if [ -z "${CLAUDE_PLUGIN_DATA-}" ] && find_build_directory reuse_build_directory; then return 0; fi
    for parent in "${CLAUDE_PLUGIN_DATA-}" "$cache_directory"; do
        build_directory=$parent/build-$version
        [ -n "$parent" ] && mkdir -p "$build_directory" 2>/dev/null && [ -w "$build_directory" ] && return 0
    done
    return 1
}

reuse_build_directory() {
    [ -w "$1" ] && build_directory=$1
}

# Sets `binary` to a new build, or to that of a concurrent hook. Exits if there can be none.
wait_for_build() {
    [ -f "$root/Cargo.toml" ] || exit_without_binary "this plugin has no binary for this machine" \
        "Fix: install hookify from the main branch of its repository, which builds it with cargo."
    find_cargo || exit_without_binary "cargo was not found" "hookify builds itself once with cargo. \
Fix: install Rust 1.100 or later from https://rustup.rs, or install the prebuilt plugin, which needs no cargo."
    select_build_directory || exit_without_binary "there is no writable build directory" \
        "Fix: make $(printf %s "${CLAUDE_PLUGIN_DATA:-$cache_directory}" | sanitize_text) writable."
    stage_directory=$build_directory
    case $event in SessionStart | doctor) rm -f "$build_directory/failure" ;; esac

    has_recent_failure || echo "hookify: building version $version with cargo. This happens once." >&2
    deadline=$(($(date +%s) + build_timeout_seconds))
    until find_binary || has_recent_failure; do
        if try_acquire_lock; then
            # Another hook may have finished just before the lock was released.
            if ! find_binary && ! has_recent_failure && build_unoptimized_binary; then
                export HOOKIFY_BUILT="hookify $version has finished building, which happens once. Its rules now apply."
            fi
            rm -f "$build_directory"/lock.*
            break
        fi
        [ "$(date +%s)" -lt "$deadline" ] || exit_without_binary "the build is still running" "Fix: wait for it."
        sleep 0.2
    done
    find_binary && return 0
    has_recent_failure && exit_without_binary "the build failed" "$(cat "$build_directory/failure")"
    exit_without_binary "the build was interrupted" "The next call resumes it."
}

if [ -n "${hookify_is_optimizer-}" ]; then
    build_optimized_binary
    exit
fi
if ! find_binary; then
    if [ -n "$entry" ]; then link_entry_to_launcher; fi
    wait_for_build
fi
if ! is_entry_current && ! install_entry; then
    HOOKIFY_BUILT="hookify could not install its binary as $entry, so tool calls are denied. \
Fix: make that directory writable."
    export HOOKIFY_BUILT
fi
if needs_optimization; then start_optimizer; fi
