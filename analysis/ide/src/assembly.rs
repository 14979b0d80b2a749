//! Each instruction as the assembly that it becomes.

use mir_model::ir::{Function, InstrId};
use mir_model::target::Assembly;
use mir_syntax::ast::MiFlags;
use mir_syntax::{TextRange, TextSize};

use super::decoding::hidden_immediates;
use super::feature::QUICK_HOVER_BYTES;
use super::{Feature, Hint, Hints, Spot, View, code};
use crate::json::FunctionReport;

pub(super) const FEATURE: Feature = Feature {
    hints: &[
        (Hints::ALL_ASSEMBLY, |view, range, out| hints(view, range, out, |_, _, assembly| Some(assembly.text))),
        (Hints::ASSEMBLY, |view, range, out| hints(view, range, out, hidden_part)),
    ],
    line_hover,
    report,
    ..Feature::EMPTY
};

type Label = fn(&Function, InstrId, Assembly) -> Option<String>;

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>, label: Label) {
    let function = &view.function;
    let printer = view.assembly_printer();
    for instr in function.instrs_in(range) {
        let label = printer.print(instr).and_then(|assembly| label(function, instr, assembly));
        out.extend(label.map(|label| Hint::new(function.instr_syntax(instr).range, label)));
    }
}

/// The assembly, if it tells what an immediate hides. The line of an access is long and its address comes last, so
/// that is shown alone where it can be. Nobody works out the offsets in a prologue.
fn hidden_part(function: &Function, id: InstrId, assembly: Assembly) -> Option<String> {
    if function.instr_syntax(id).flags.intersects(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY) {
        return None;
    }
    let hidden = hidden_immediates(function, id, &assembly);
    let first = hidden.iter().flat_map(|&index| assembly.pieces(index)).map(|(span, _)| span.range.end).min()?;
    let address = assembly.text.rfind(", [").map(|at| at + ", ".len()).filter(|&start| start < first);
    Some(assembly.text[address.unwrap_or(0)..].to_owned())
}

/// It is a line's hover so that it leads, but it needs the function, and so gives way in a very large one.
fn line_hover(view: &View<'_>, offset: TextSize) -> Option<(TextRange, String)> {
    let (Spot::Instr(instr), range) = (view.text().len() <= QUICK_HOVER_BYTES).then(|| Spot::at(view, offset))? else {
        return None;
    };
    let printer = view.assembly_printer();
    let text = match printer.print(instr) {
        _ if range != view.function.instr_syntax(instr).opcode => return None,
        Some(assembly) => format!("**Assembly** {}", code(assembly.text)),
        None if printer.is_pseudo(instr) => "**Pseudo**: a later pass replaces it, or this CPU lacks it".into(),
        None => return None,
    };
    Some((range, text))
}

fn report(view: &View<'_>, report: &mut FunctionReport) {
    let printer = view.assembly_printer();
    for (instr, row) in view.function.instrs.ids().zip(&mut report.instructions) {
        row.assembly = printer.print(instr).map(|assembly| assembly.text);
    }
}
