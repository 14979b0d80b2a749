//! Gives the memory of a closed file back to the system. glibc's allocator keeps freed pages unless it is asked for them.

use std::time::Duration;

/// Long enough for the work on a closed file to reach a checkpoint and drop its snapshot.
const DELAY: Duration = Duration::from_millis(250);

/// Call this before a second thread starts. Left to itself, glibc raises both thresholds to fit the largest file, and
/// each thread's arena then ends in up to 64 MB that no trim reaches.
pub(super) fn limit_slack() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [glibc::M_TRIM_THRESHOLD, glibc::M_MMAP_THRESHOLD] {
        glibc::mallopt(threshold, 4 << 20);
    }
}

pub(super) fn trim_soon() {
    tokio::spawn(async {
        tokio::time::sleep(DELAY).await;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        tokio::task::spawn_blocking(|| glibc::malloc_trim(0));
    });
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "neither function takes a pointer, or touches memory that is in use")]
mod glibc {
    use std::ffi::c_int;

    pub(super) const M_TRIM_THRESHOLD: c_int = -1;
    pub(super) const M_MMAP_THRESHOLD: c_int = -3;

    unsafe extern "C" {
        pub(super) safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub(super) safe fn malloc_trim(pad: usize) -> c_int;
    }
}
