//! The one place that starts other programs: with no shell, a time limit and bounded output. A program and its
//! children end when the work that started it is cancelled.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use mir_db::{Document, checkpoint};

use crate::interruption;

/// Of each stream. A program's output may be a whole document.
const MOST_OUTPUT: u64 = Document::MAX_LEN as u64;
const LONGEST_SLEEP: Duration = Duration::from_millis(20);
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

static RUNNING: Mutex<Vec<Arc<Mutex<Child>>>> = Mutex::new(Vec::new());

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The error of a program that ran, but was stopped at a limit.
#[derive(Debug)]
pub(crate) struct Stopped(String);

impl std::fmt::Display for Stopped {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// The streams are temporary files, so that no pipe can fill up or be held open by a grandchild.
pub(crate) fn run(command: &mut Command, input: &str, limit: Duration) -> anyhow::Result<Finished> {
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let name = Path::new(command.get_program()).display().to_string();
    let running = Running::start(command).with_context(|| format!("cannot run {name}"))?;
    let start = Instant::now();
    loop {
        let status = lock(&running.0).try_wait()?;
        // If an interruption ended it, this process is about to end too, and has no failure to report.
        drop(interruption::defer());
        let size = stdout.metadata()?.len().max(stderr.metadata()?.len());
        ensure!(size <= MOST_OUTPUT, Stopped(format!("{name} wrote more than {} MiB", MOST_OUTPUT >> 20)));
        match status {
            Some(status) => return Ok(Finished { status, stdout: read(stdout)?, stderr: read(stderr)? }),
            None if start.elapsed() > limit => {
                bail!(Stopped(format!("{name} did not end within {} s", limit.as_secs())))
            }
            None => checkpoint(),
        }
        std::thread::sleep((start.elapsed() / 8).min(LONGEST_SLEEP));
    }
}

pub(crate) fn end_all() {
    lock(&RUNNING).iter().for_each(|child| end(&mut lock(child)));
}

fn read(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

struct Running(Arc<Mutex<Child>>);

impl Running {
    fn start(command: &mut Command) -> std::io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
        let _until_listed = interruption::defer();
        let child = Arc::new(Mutex::new(command.spawn()?));
        lock(&RUNNING).push(child.clone());
        Ok(Self(child))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        lock(&RUNNING).retain(|child| !Arc::ptr_eq(child, &self.0));
        end(&mut lock(&self.0));
    }
}

/// Once a child has been waited for, its number may be another's.
fn end(child: &mut Child) {
    if child.try_wait().is_ok_and(|status| status.is_none()) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        }
        #[cfg(windows)]
        {
            // Windows has no groups of processes, but knows each one's parent.
            let mut taskkill = Command::new("taskkill");
            std::os::windows::process::CommandExt::creation_flags(&mut taskkill, CREATE_NO_WINDOW);
            _ = taskkill.args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        }
        _ = child.kill();
        _ = child.wait();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
