//! Tells glibc's allocator when to keep freed memory, and when to give it back to the system.

use std::time::Duration;

/// Long enough for the work on a closed file to reach a checkpoint and drop its snapshot.
const DELAY: Duration = Duration::from_millis(250);

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "any thread may call them, and none changes what memory holds")]
mod glibc {
    use std::ffi::{c_int, c_void};

    pub(super) const M_TOP_PAD: c_int = -2;
    pub(super) const M_MMAP_THRESHOLD: c_int = -3;
    const MADV_HUGEPAGE: c_int = 14;
    const HUGE_PAGE: usize = 2 << 20;
    /// For each thread. More would also back capacity that is never written.
    const HUGE_PAGES: usize = 6;

    unsafe extern "C" {
        pub(super) safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub(super) safe fn malloc_trim(pad: usize) -> c_int;
        fn madvise(start: *const c_void, len: usize, advice: c_int) -> c_int;
    }

    /// Marks the memory that this thread will allocate next, by allocating it once and freeing it. The first 2 MB are left
    /// out, so that a thread with little work gets no huge page.
    pub(super) fn ask_for_huge_pages() {
        let room = Vec::<u8>::with_capacity((HUGE_PAGES + 2) * HUGE_PAGE);
        let start = room.as_ptr().map_addr(|it| (it + HUGE_PAGE).next_multiple_of(HUGE_PAGE));
        // SAFETY: the range lies in `room`, and the advice is only a hint.
        unsafe { madvise(start.cast(), HUGE_PAGES * HUGE_PAGE, MADV_HUGEPAGE) };
    }
}

/// For a command, which would otherwise give back the memory of each large function and ask for it again, a small page
/// at a time.
pub(crate) fn keep_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        for parameter in [glibc::M_TOP_PAD, glibc::M_MMAP_THRESHOLD] {
            glibc::mallopt(parameter, 32 << 20);
        }
        _ = rayon::ThreadPoolBuilder::new().start_handler(|_| glibc::ask_for_huge_pages()).build_global();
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
