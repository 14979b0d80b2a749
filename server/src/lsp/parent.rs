//! Watches the editor's process, so that the server does not outlive it.

use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

/// The editor's process. One that cannot be seen from the start, as from inside a container, is not watched.
pub(super) struct Parent(Option<i32>);

impl Parent {
    pub(super) fn new(id: Option<i32>) -> Self {
        Self(id.filter(|&id| id > 0 && exists(id)))
    }

    pub(super) async fn gone(&self) {
        let Some(id) = self.0 else { return std::future::pending().await };
        while exists(id) {
            tokio::time::sleep(INTERVAL).await;
        }
    }
}

#[cfg(unix)]
fn exists(id: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};

    Pid::from_raw(id).is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn exists(_: i32) -> bool {
    false
}
