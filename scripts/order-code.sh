#!/bin/sh
# Rewrites link/hot-code.ld from a profile of the benchmark. Needs Linux with glibc, valgrind and binutils.
# Arguments go to the benchmark: give it realistic --rules and --commands.
# A stale list only costs speed, so run this before a release, and after a rename or a change of toolchain.
set -eu
cd "$(dirname "$0")/.."
profiles=$(mktemp -d)
trap 'rm -rf "$profiles"' EXIT

CARGO_PROFILE_RELEASE_STRIP=debuginfo cargo build --release --locked --target-dir target/order-code
profiler="$(command -v valgrind) -q --tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file=$profiles/run.%p"
for group in "Bash calls" "Safety pack" Events; do
    cargo bench --quiet --profile dev --bench speed -- "$@" \
        --binary target/order-code/release/hookify --only "$group" --under "$profiler"
done

# The C library has one section for each object file, and selects its string functions by processor. Rust's symbols
# contain hashes and back-references, which differ between builds.
{
    nm -A --defined-only "$(cc -print-file-name=libc.a)" "$(cc -print-file-name=libgcc_eh.a)" 2>/dev/null |
        sed -n 's/.*:\([^:]*\):[0-9a-f]* [TtWi] /object \1 /p'
    for profile in "$profiles"/run.*; do
        sed -n "s/^fn=\([^']*\).*/\1/p" "$profile" | sort -u
    done | sort | uniq -c | sort -k 1,1nr -k 2
} | awk '
    $1 == "object" { object[$3] = $2; next }
    $2 ~ /^_R/ { print "*(.text." $2 " .text.unlikely." $2 ")"; next }
    $2 in object { print "*.a:" object[$2] "(.text*)" }
' | sed -E 's/Cs[0-9A-Za-z]+_/C*/g; s/B[0-9A-Za-z]{0,2}_/*/g; s/\*+/*/g; s/-(avx|sse)[^(]*\(/-[ae]v*(/' |
    awk '!seen[$0]++' >"$profiles/sections"

# What most runs touch comes last, next to the stubs that the linker puts after the code. The fixed lines are for what
# the profile misses: functions that the compiler merged under another name, and start-up code that valgrind skips.
{
    echo "/* Written by scripts/order-code.sh: the code that hooks run, the most used last. */"
    echo "SECTIONS { .text.hot : {"
    tac "$profiles/sections"
    echo "*(.text*grow_one* .text*decode_error_kind* .text*xgetbv* .text*skip_to_escape*)"
    echo "*.a:strcmp-[ae]v*(.text*) *.a:dl-object.o(.text*) *.a:dl-lookup*.o(.text*) *.a:dl-setup_hash.o(.text*)"
    echo "*.a:e_pow.o(.text*)"
    echo "*crt1.o(.text*) *crtbegin*.o(.text*) *(.text.main)"
    echo "} } INSERT AFTER .text;"
} >link/hot-code.ld
