//! Leads the standard library's thread-local destructors to `src/thread_keys.rs`.

#[expect(clippy::disallowed_macros, reason = "cargo reads it")]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl,--wrap=pthread_key_create");
}
