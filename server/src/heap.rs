//! Tells glibc's allocator when to keep freed memory, and when to give it back to the system.

use std::time::Duration;

/// Long enough for the work on a closed file to reach a checkpoint and drop its snapshot.
const DELAY: Duration = Duration::from_millis(250);

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "neither takes a pointer, and any thread may call them")]
mod glibc {
    use std::ffi::c_int;

    pub(super) const M_TOP_PAD: c_int = -2;
    pub(super) const M_MMAP_THRESHOLD: c_int = -3;

    unsafe extern "C" {
        pub(super) safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub(super) safe fn malloc_trim(pad: usize) -> c_int;
    }
}

/// For a command, which would otherwise give back the memory of each large function and ask for it again.
pub(crate) fn keep_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for parameter in [glibc::M_TOP_PAD, glibc::M_MMAP_THRESHOLD] {
        glibc::mallopt(parameter, 32 << 20);
    }
}

/// Gives back the memory of a closed file. This misses the end of each thread's arena. Fixed thresholds would reach
/// that too, but they double the wait for completion in a huge function.
pub(crate) fn trim_soon() {
    tokio::spawn(async {
        tokio::time::sleep(DELAY).await;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        tokio::task::spawn_blocking(|| glibc::malloc_trim(0));
    });
}
