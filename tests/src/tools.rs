//! Runs the other programs that the opt-in tests need. A missing one fails the test.

use std::path::Path;
use std::process::Command;

/// Standard output, or else standard error.
pub fn attempt(folder: &Path, program: &str, args: &[&str]) -> Result<String, String> {
    let output = Command::new(program).args(args).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

#[track_caller]
pub fn require(folder: &Path, program: &str, args: &[&str]) -> String {
    attempt(folder, program, args).unwrap_or_else(|error| panic!("{program} {args:?} failed:\n{error}"))
}

/// [`require`] for a command whose arguments hold no spaces.
#[track_caller]
pub fn tool(folder: &Path, command: &str) -> String {
    let words: Vec<_> = command.split_whitespace().collect();
    require(folder, words[0], &words[1..])
}

/// The results come in no particular order.
pub fn on_every_core<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (cores, work) = (std::thread::available_parallelism().map_or(1, usize::from), &work);
    std::thread::scope(|scope| {
        let share = |core| scope.spawn(move || items.iter().skip(core).step_by(cores).map(work).collect::<Vec<_>>());
        let threads: Vec<_> = (0..cores).map(share).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("no failure")).collect()
    })
}
