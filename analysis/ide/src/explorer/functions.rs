//! The list of a dump's functions.

use mir_db::history::readable_name;
use mir_db::{Document, checkpoint};
use mir_syntax::TextSize;

use crate::json::DumpedFunction;

/// In the order of their first printings, with their lines or else with their pages.
pub fn dumped_functions(document: &Document, line_of: Option<&dyn Fn(TextSize) -> u32>) -> Vec<DumpedFunction> {
    let passes = |ends: [usize; 2]| ends.map(|printing| document.pass_argument(printing));
    let functions = document.first_printings().map(|first| {
        checkpoint();
        let name = document.function_label(first);
        DumpedFunction {
            demangled: Some(readable_name(&name)).filter(|readable| *readable != name),
            name,
            printings: document.printings(first).count(),
            line: line_of.map(|line_of| line_of(document.function_range(first).start())),
            pages: line_of.is_none().then(|| document.page_ends(first).into_iter().map(passes).collect()),
        }
    });
    functions.collect()
}
