//! Linker flags that keep the `dist` binary under its size limit. Cargo has no setting that gives
//! flags to one profile alone.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| env::var(name).is_ok_and(|it| it == value);
    if is("OPT_LEVEL", "z") && is("TARGET", "x86_64-unknown-linux-gnu") {
        // Rust links with lld here, which can keep identical functions once: 0.08 MB.
        println!("cargo::rustc-link-arg-bins=-Wl,--icf=all");
        // At a fixed address there are no relocations: 0.34 MB. The heap, the stack and libc are
        // still placed at random, but the binary's own code is not.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
