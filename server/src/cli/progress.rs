//! A line on the terminal that says how far a long command has come.

use mir_db::Document;
use std::io::IsTerminal;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget};

/// A command that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

static LINE: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()));
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

pub(super) static FILES: Count = Count::new("files");
pub(super) static FUNCTIONS: Count = Count::new("functions");

pub(super) struct Count {
    noun: &'static str,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Count {
    const fn new(noun: &'static str) -> Self {
        Self { noun, done: AtomicUsize::new(0), total: AtomicUsize::new(0) }
    }

    pub(super) fn expect(&self, more: usize) {
        self.total.fetch_add(more, Ordering::Relaxed);
    }

    pub(super) fn advance(&self, more: usize) {
        self.done.fetch_add(more, Ordering::Relaxed);
    }

    fn words(&self) -> Option<String> {
        let [done, total] = [&self.done, &self.total].map(|count| count.load(Ordering::Relaxed));
        (total > 1).then(|| format!(" · {done}/{total} {}", self.noun))
    }
}

/// Shows the line until [`end`].
pub(super) fn begin() {
    if !std::io::stderr().is_terminal() {
        return;
    }
    let start = Instant::now();
    std::thread::spawn(move || {
        std::thread::sleep(DELAY);
        LINE.set_style(indicatif::ProgressStyle::default_spinner());
        LINE.set_draw_target(ProgressDrawTarget::stderr());
        while !HAS_ENDED.load(Ordering::Relaxed) {
            let count = FILES.words().or_else(|| FUNCTIONS.words()).unwrap_or_default();
            LINE.set_message(format!("{} s{count}", start.elapsed().as_secs()));
            LINE.tick();
            std::thread::sleep(INTERVAL);
        }
    });
}

pub(super) fn end() {
    HAS_ENDED.store(true, Ordering::Relaxed);
    LINE.finish_and_clear();
}

/// Takes the line off the screen while `write` runs.
pub(super) fn suspend<T>(write: impl FnOnce() -> T) -> T {
    LINE.suspend(write)
}

/// Does `work` for each function, on every core. The results are in order.
pub(super) fn each<T: Send>(
    document: &Document,
    functions: &[usize],
    work: impl Fn(&Document, usize) -> T + Sync,
) -> Vec<T> {
    FUNCTIONS.expect(functions.len());
    each_expected(document, functions, work)
}

/// The same for some of those that are [expected](Count::expect) already.
pub(super) fn each_expected<T: Send>(
    document: &Document,
    functions: &[usize],
    work: impl Fn(&Document, usize) -> T + Sync,
) -> Vec<T> {
    crate::cores::sweep(document, functions, |document, function| {
        let result = work(document, function);
        FUNCTIONS.advance(1);
        result
    })
}
