#!/bin/sh
# Makes the prebuilt plugin, which needs no cargo.
#
#   package.sh build      builds this machine's binary into dist/libexec/PLATFORM/
#   package.sh assemble   makes dist/hookify/ and dist/hookify-VERSION.zip with every binary in dist/libexec/
#   package.sh            does both
#
# `assemble` prints the path of the zip.
set -eu
cd "$(dirname "$0")/.."

# The names of the platforms are those that bin/hookify looks for.
build_binary() {
    case $(uname -s) in
    Darwin)
        mkdir -p dist/libexec/macos-universal
        cargo build --release --locked --target-dir target --target aarch64-apple-darwin --target x86_64-apple-darwin
        lipo -create -output dist/libexec/macos-universal/hookify target/*-apple-darwin/release/hookify
        ;;
    MINGW* | MSYS*)
        mkdir -p dist/libexec/windows-x86_64
        # With the static C runtime, the binary needs no Visual C++ Redistributable.
        RUSTFLAGS='-C target-feature=+crt-static' \
            cargo build --release --locked --target-dir target --target x86_64-pc-windows-msvc
        cp target/x86_64-pc-windows-msvc/release/hookify.exe dist/libexec/windows-x86_64
        ;;
    *)
        output_directory=dist/libexec/$(uname -sm | tr 'L ' l-)
        mkdir -p "$output_directory"
        cargo build --release --locked --target-dir target
        cp target/release/hookify "$output_directory"
        ;;
    esac
}

assemble_plugin() {
    version=$(sed -n 's/^ *"version": "\(.*\)",$/\1/p' .claude-plugin/plugin.json)
    archive=$PWD/dist/hookify-$version.zip
    rm -rf dist/hookify "$archive"
    mkdir -p dist/hookify/scripts dist/hookify/.github
    cp -R .claude-plugin .codex-plugin .gitattributes agents bin commands docs hooks skills dist/libexec \
        CHANGELOG.md LICENSE README.md dist/hookify
    cp -R .github/plugin dist/hookify/.github
    cp scripts/first-run.sh scripts/launch.ps1 dist/hookify/scripts
    # Workflow artifacts lose their execute permission.
    chmod +x dist/hookify/libexec/*/hookify*
    (cd dist/hookify && zip -qrX "$archive" .)
    echo "$archive"
}

case ${1-} in
build) build_binary >&2 ;;
assemble) assemble_plugin ;;
'')
    build_binary >&2
    assemble_plugin
    ;;
*) echo "package.sh: invalid argument '$1': expected 'build', 'assemble' or none" >&2 && exit 2 ;;
esac
