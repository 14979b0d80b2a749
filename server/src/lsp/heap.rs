//! Gives the memory of a closed file back to the system.

use std::time::Duration;

/// Long enough for the work on a closed file to reach a checkpoint and drop its snapshot.
const DELAY: Duration = Duration::from_millis(250);

pub(super) fn trim_soon() {
    tokio::spawn(async {
        tokio::time::sleep(DELAY).await;
        tokio::task::spawn_blocking(trim);
    });
}

/// glibc keeps freed pages until it is asked for them. This misses the end of each thread's arena. Fixed thresholds
/// would reach that too, but they double the wait for completion in a huge function.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "`malloc_trim` takes no pointer, and any thread may call it at any time")]
fn trim() {
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn trim() {}
