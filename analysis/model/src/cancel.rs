//! Stops an analysis that nobody waits for any more, by unwinding from its next checkpoint.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flag that its clones share.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// Why work gave no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Interrupted {
    Cancelled,
    Panicked(String),
}

struct Unwinding;

static CONTAINS_PANICS: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: RefCell<Option<Cancel>> = const { RefCell::new(None) };
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Runs `work` on this thread until it ends, is cancelled or panics. A fact is cached only once it is complete, so
    /// documents stay sound either way.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Interrupted> {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            checkpoint();
            work()
        }));
        CURRENT.set(outer);
        result.map_err(|payload| match payload.is::<Unwinding>() {
            true => Interrupted::Cancelled,
            false => Interrupted::Panicked(message(&*payload)),
        })
    }
}

/// Unwinds if the current work was cancelled. It is cheap enough to call once per block.
#[inline]
pub fn checkpoint() {
    if CURRENT.with_borrow(|current| current.as_ref().is_some_and(Cancel::is_cancelled)) {
        panic::resume_unwind(Box::new(Unwinding));
    }
}

/// From now on [`isolate`] contains panics. Only the program asks for that, so a panic fails any test of a library.
pub fn contain_panics() {
    CONTAINS_PANICS.store(true, Ordering::Relaxed);
}

/// Runs `work` so that its panic costs nothing else, after [`contain_panics`]. Cancellation passes through.
pub fn isolate<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    if CONTAINS_PANICS.load(Ordering::Relaxed) { catch_panic(work) } else { Ok(work()) }
}

fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.is::<Unwinding>() {
        true => panic::resume_unwind(payload),
        false => message(&*payload),
    })
}

fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelling_stops_work_at_its_next_checkpoint_even_when_isolated() {
        let cancel = Cancel::default();
        let result = cancel.run(|| {
            cancel.cancel();
            catch_panic(checkpoint)
        });
        assert_eq!(result, Err(Interrupted::Cancelled));
    }

    #[test]
    #[should_panic(expected = "in a feature")]
    fn no_panic_is_hidden_from_a_test() {
        _ = isolate::<()>(|| panic!("in a feature"));
    }

    #[test]
    fn a_panic_is_told_apart_from_cancellation() {
        assert_eq!(Cancel::default().run(|| catch_panic::<()>(|| panic!("inner"))), Ok(Err("inner".into())));
        assert_eq!(Cancel::default().run::<()>(|| panic!("outer")), Err(Interrupted::Panicked("outer".into())));
    }
}
