//! The entry point.

// Rust's own start-up parses /proc/self/maps to guard the stack, which costs about as much as evaluating a call.
// With glibc the arguments are there without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    hookify::main().into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    hookify::main().into()
}
