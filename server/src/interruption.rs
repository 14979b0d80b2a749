//! What Ctrl-C and `kill` do: they wait for a file that is half replaced, and end the programs that we started.

use std::sync::{Once, RwLock};

/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Read while an interruption must wait. The interruption takes it for writing.
static DEFERRALS: RwLock<()> = RwLock::new(());

/// An interruption waits until the result is dropped.
pub(crate) fn defer() -> impl Sized {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let installed = ctrlc::set_handler(|| {
            let _none_left = DEFERRALS.write();
            crate::programs::end_all();
            std::process::exit(INTERRUPTED)
        });
        _ = installed.inspect_err(|error| log::warn!("an interruption may leave a file or a program behind: {error}"));
    });
    DEFERRALS.read()
}
