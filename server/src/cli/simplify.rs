//! `mir-lsp simplify`: trims a test.

use mir_db::Shortfall;

use super::Status;
use super::batch::Output;
use super::input::Source;
use super::output::printable;

pub(super) fn rewrite(source: &Source) -> (String, Output) {
    let name = source.name();
    match source.document.simplified() {
        Ok(text) if text == *source.text => (text, Output::default()),
        Ok(text) => {
            let [before, after] = [&*source.text, &text].map(|text| mir_syntax::lines(text).count());
            let has_checks = source.document.test_commands().is_some_and(|test| test.has_checks);
            let advice = if has_checks { "; its check lines may need updating" } else { "" };
            (text, Output { notes: format!("{name}: from {before} lines to {after}{advice}\n"), ..Output::default() })
        }
        Err(shortfall) => {
            let place = match &shortfall {
                Shortfall::Invalid(error) => format!(":{}", source.line_of(error.range.start())),
                _ => String::new(),
            };
            let notes = format!("{name}{place}: left alone, as {}\n", printable(&shortfall.why_untrimmed()));
            (source.text.to_string(), Output { status: Status::Found, notes, ..Output::default() })
        }
    }
}
