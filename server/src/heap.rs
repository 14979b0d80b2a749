//! The allocator on Linux, where glibc's and the page faults that it causes would take a tenth of a command's time.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a server, which stays all day, trades a little speed for memory: no huge pages, and large blocks go back to the
/// system as soon as they are freed.
pub(crate) fn keep_small() {
    #[cfg(target_os = "linux")]
    {
        use mimalloc::sys::{mi_option_allow_thp, mi_option_arena_purge_immediate_size};
        const LARGE_KIBIBYTES: std::ffi::c_long = 16 << 10;
        mimalloc::option_set(mi_option_arena_purge_immediate_size, LARGE_KIBIBYTES);
        mimalloc::option_set_enabled(mi_option_allow_thp, false);
        // The allocator has asked for them already.
        _ = rustix::thread::disable_transparent_huge_pages(true);
    }
}

/// Gives the memory of a closed file back to the system. Each thread must ask for its own pages.
pub(crate) fn trim_soon() {
    #[cfg(target_os = "linux")]
    tokio::spawn(async {
        // Long enough for the work on the file to reach a checkpoint and drop its snapshot.
        tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        mimalloc::collect(true);
        rayon::spawn_broadcast(|_| mimalloc::collect(true));
    });
}
