//! Hashes the source, so that a cache is read only by the build that wrote it, and sets the
//! linker's options.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// They make the code and the data that a hook touches contiguous, so that it takes few page faults.
const LAYOUT_SCRIPTS: [&str; 2] = ["link/hot-code.ld", "link/cold-data.ld"];
/// The size of the main thread's stack on Linux and macOS, in bytes.
const STACK_SIZE: usize = 8 << 20;

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    hash_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=HOOKIFY_BUILD={:016x}", hasher.finish());
    println!("cargo::rustc-check-cfg=cfg(wine)");
    set_windows_stack_size();
    link_statically()
}

/// Windows reserves 1 MiB for the main thread's stack, which the nesting limits can exceed.
fn set_windows_stack_size() {
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    let option = match env::var("CARGO_CFG_TARGET_ENV").as_deref() {
        Ok("msvc") => "/STACK:",
        _ => "-Wl,--stack,",
    };
    println!("cargo::rustc-link-arg-bins={option}{STACK_SIZE}");
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children
        .iter()
        .try_for_each(|child| hash_tree(child, hasher))
}

/// Dynamic loading and relocation cost more than evaluating a call does.
///
/// `crt-static` would avoid both, but it can only be set in `.cargo/config.toml`, which `cargo install --git`
/// and the launcher do not read, and without `--target` it breaks procedural macros. So the shared libraries
/// that `std` names are shadowed by linker scripts that point at their static archives.
fn link_statically() -> io::Result<()> {
    let get_variable = |name| env::var(name).unwrap_or_default();
    let is_native_glibc = get_variable("TARGET") == get_variable("HOST")
        && get_variable("TARGET").ends_with("-linux-gnu");
    let is_linkage_unset = !get_variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && env::var("CARGO_CFG_FUZZING").is_err();
    if !(is_native_glibc
        && is_linkage_unset
        && ["libc.a", "libm.a", "libgcc_eh.a"]
            .into_iter()
            .all(has_static_library))
    {
        return Ok(());
    }
    let script_directory = PathBuf::from(get_variable("OUT_DIR"));
    fs::write(
        script_directory.join("libc.so"),
        "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)",
    )?;
    fs::write(
        script_directory.join("libgcc_s.so"),
        "GROUP(-l:libgcc_eh.a -l:libgcc.a)",
    )?;
    for library in ["m", "dl", "rt", "util", "pthread"] {
        fs::write(
            script_directory.join(format!("lib{library}.so")),
            format!("INPUT(-l:lib{library}.a)"),
        )?;
    }
    for argument in [
        &format!("-L{}", script_directory.display()),
        "-static",
        "-no-pie",
        "-Wl,-z,norelro",
    ] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    // Another linker may not support these scripts.
    let has_default_linker = get_variable("RUSTC_LINKER").is_empty()
        && !get_variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if has_default_linker
        && get_variable("PROFILE") == "release"
        && get_variable("OPT_LEVEL") == "3"
    {
        for script in LAYOUT_SCRIPTS {
            println!("cargo::rerun-if-changed={script}");
            println!(
                "cargo::rustc-link-arg-bins=-T{}/{script}",
                get_variable("CARGO_MANIFEST_DIR")
            );
        }
    }
    Ok(())
}

/// Some distributions package the static C library separately.
fn has_static_library(library: &str) -> bool {
    let output = Command::new("cc")
        .arg(format!("-print-file-name={library}"))
        .output();
    output
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_absolute())
}
