//! Leads the standard library's thread-local destructors to `src/thread_keys.rs`, and leaves room for the
//! soname that the toolchain gives each copy.

#[expect(clippy::disallowed_macros, reason = "cargo reads it")]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl,--wrap=pthread_key_create");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{:-<4096}", "asctwin-blank-soname");
}
