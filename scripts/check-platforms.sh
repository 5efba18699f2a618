#!/bin/bash
# Type-checks hookify for macOS and Windows, and runs its unit and integration tests under Wine.
# Needs Debian or Ubuntu on x86-64, and micromamba. It installs the rest.
#
# usage: check-platforms.sh [check | test [CARGO_TEST_ARGUMENTS]]    The default is both.
set -euo pipefail
cd "$(dirname "$0")/.."

CHECK_TARGETS=(aarch64-apple-darwin x86_64-pc-windows-msvc)
WINE_TARGET=x86_64-pc-windows-gnu
# conda-forge's Rust is older than the one in Cargo.toml. These are the features that have been stabilized since.
RUST_VERSION=1.96.0
NEWER_FEATURES=int_lowest_highest_one,substr_range

output_directory=$PWD/target/platforms
toolchain_directory=$output_directory/toolchain

install_toolchain() {
    if [[ $("$toolchain_directory/bin/rustc" --version 2>/dev/null) != "rustc $RUST_VERSION "* ]]; then
        rm -rf "$output_directory"
        micromamba create --quiet --yes --prefix "$toolchain_directory" --channel conda-forge \
            "rust=$RUST_VERSION" rust-src "${CHECK_TARGETS[@]/#/rust-std-}"
    fi
    cat >"$output_directory/rustc-wrapper" <<WRAPPER
#!/bin/sh
exec "\$@" '-Zcrate-attr=feature($NEWER_FEATURES)' --allow unused_features
WRAPPER
    chmod +x "$output_directory/rustc-wrapper"
}

install_wine() {
    if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
        local as_root=()
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            wine wine64 gcc-mingw-w64-x86-64-win32
    fi
    [[ -d $WINEPREFIX ]] || wine wineboot --init

    # The share \\hookify-test\c, for the test of a project on a UNC path.
    mkdir -p "$WINEPREFIX/dosdevices/unc/hookify-test"
    ln -sfn ../../../drive_c "$WINEPREFIX/dosdevices/unc/hookify-test/c"

    # Rust's standard library imports ProcessPrng, which Wine 8 lacks.
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ -f $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<'SOURCE'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
SOURCE
}

# -Zbuild-std does not build the objects that start and end each program.
build_startup_objects() {
    local rustlib=$toolchain_directory/lib/rustlib name
    mkdir -p "$rustlib/$WINE_TARGET/lib"
    for name in rsbegin rsend; do
        [[ -f $rustlib/$WINE_TARGET/lib/$name.o ]] ||
            "$RUSTC" --target "$WINE_TARGET" --emit obj -o "$rustlib/$WINE_TARGET/lib/$name.o" \
                "$rustlib/src/rust/library/rtstartup/$name.rs"
    done
}

check_targets() {
    "$toolchain_directory/bin/cargo" check --locked --ignore-rust-version "${CHECK_TARGETS[@]/#/--target=}"
}

run_wine_tests() {
    export WINEPREFIX=$output_directory/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine LC_ALL=C.UTF-8
    # `cfg(wine)` skips the tests that need what Wine lacks.
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS='--cfg wine'
    install_wine
    build_startup_objects
    (($#)) || set -- --lib --test it
    "$toolchain_directory/bin/cargo" test --locked --ignore-rust-version --no-fail-fast \
        -Zbuild-std=std,panic_unwind --target "$WINE_TARGET" "$@"
}

export RUSTC=$toolchain_directory/bin/rustc RUSTC_BOOTSTRAP=1 RUSTC_WORKSPACE_WRAPPER=$output_directory/rustc-wrapper
export CARGO_TARGET_DIR=$output_directory/build CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false

install_toolchain
case ${1-all} in
check) check_targets ;;
test) run_wine_tests "${@:2}" ;;
all)
    check_targets
    run_wine_tests
    ;;
*)
    echo "unknown argument '$1': expected 'check' or 'test'" >&2
    exit 2
    ;;
esac
