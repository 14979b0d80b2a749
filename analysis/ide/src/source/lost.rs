//! The variables and lines that the later of two versions has lost.

use itertools::Itertools;
use mir_db::behaviour::Version;
use mir_passes::variables::Lost;
use mir_syntax::TextSize;

use crate::json::LossReport;
use crate::name_hover::quote;
use crate::{Document, Links, code, more, plural};

/// How many variables a caption names, and how many losses a hover lists.
const NAMED: usize = 3;
const LISTED: usize = 12;

/// `line_of` gives the line number of an offset in `document`.
pub(crate) fn lost(
    document: &Document,
    function: usize,
    old: Version<'_>,
    line_of: &dyn Fn(TextSize) -> u32,
) -> Vec<LossReport> {
    let losses = document.losses(function, old);
    let reports = losses.iter().map(|loss| {
        let view = document.view(function);
        let line = line_of(view.start + view.function.instr_syntax(loss.new).range.start());
        let instruction = view.function.instr_name(loss.new);
        match &loss.what {
            Lost::Variable(name, read) => {
                let register = view.function.operand_text(read.instr, read.index as usize).to_owned();
                LossReport {
                    line,
                    instruction,
                    variable: Some(name.clone()),
                    register: Some(register),
                    source_line: None,
                }
            }
            &Lost::Line(number) => {
                LossReport { line, instruction, variable: None, register: None, source_line: Some(number) }
            }
        }
    });
    reports.collect()
}

/// ``lost `width` and the lines of 2 instructions``, if the pass that made `printing` has lost any.
pub(crate) fn lost_caption(document: &Document, printing: usize) -> Option<String> {
    let losses = document.losses(printing, document.input_for_losses(printing)?);
    let variables =
        losses.iter().filter_map(|it| if let Lost::Variable(name, _) = &it.what { Some(name) } else { None });
    let lines = losses.len() - variables.clone().count();
    let names = variables.unique().collect_vec();
    let mut parts = names.iter().take(NAMED).map(|name| format!("`{}`", quote(name))).collect_vec();
    parts.extend((names.len() > NAMED).then(|| plural(names.len() - NAMED, "more variable")));
    parts.extend((lines > 0).then(|| format!("the line of {}", plural(lines, "instruction"))));
    (!parts.is_empty()).then(|| format!("lost {}", parts.join(", ")))
}

/// The same in full, for the hover on a banner.
pub(crate) fn lost_section(document: &Document, printing: usize) -> Option<String> {
    let losses = Some(document.losses(printing, document.input_for_losses(printing)?)).filter(|it| !it.is_empty())?;
    let view = document.view(printing);
    let items = losses.iter().take(LISTED).map(|loss| match &loss.what {
        Lost::Variable(name, read) => {
            let register = code(view.function.operand_text(read.instr, read.index as usize));
            format!(
                "\n- {} has no location, though {} reads its value from {register}",
                code(quote(name)),
                view.instr_link(read.instr)
            )
        }
        Lost::Line(line) => format!("\n- {} no longer has its line {line}", view.instr_link(loss.new)),
    });
    Some(format!("**Debug information is lost**\n{}{}", items.format(""), more(losses.len(), LISTED)))
}
