//! Ends a command with a message when memory runs out. Rust itself would abort.

use std::ffi::{c_int, c_void};
use std::io::{self, ErrorKind};
use std::sync::Once;

/// From now on, an allocation that fails exits with 1.
#[allow(
    unsafe_code,
    reason = "stable Rust has no hook for a failed allocation"
)]
pub fn exit_on_failure() {
    // SAFETY: the handler lives for ever, ignores its pointer, and does not allocate.
    unsafe { mimalloc::sys::mi_register_error(Some(on_error), std::ptr::null_mut()) };
}

extern "C" fn on_error(code: c_int, _: *mut c_void) {
    static EXIT: Once = Once::new();
    if io::Error::from_raw_os_error(code).kind() == ErrorKind::OutOfMemory {
        EXIT.call_once(|| {
            super::tell("out of memory; allow this command more, or give it a smaller input");
            std::process::exit(1);
        });
    }
}
