//! Takes out the rows of `registers:` that say no more than a class, which the definition can state itself.

use mir_model::ir::Function;
use mir_syntax::ast::RefKind;
use mir_syntax::whole_lines;
use rustc_hash::FxHashSet;

use super::Trim;
use crate::FunctionEditor;
use crate::edit::rows;

pub(super) fn drop_rows(function: &Function, editor: &mut FunctionEditor<'_>, trim: Trim) {
    let in_header = function.syntax.references.iter().filter(|it| it.kind == RefKind::VirtualRegister);
    let in_header: FxHashSet<_> = in_header.filter_map(|it| it.number).collect();
    let mentions_vregs = function.mentions_vregs();
    let mut with_rows: Vec<_> =
        function.vregs.ids().filter_map(|vreg| Some((vreg, function.vreg_row(vreg)?))).collect();
    with_rows.sort_by_key(|(_, row)| row.range.start());
    // LLVM numbers the registers with rows first, and then the others as they are mentioned. The allocator breaks ties by
    // those numbers, so rows can go from the end only, and while the mentions come in the same order.
    let first_mention = |vreg| function.sites(vreg).min();
    let without_rows = function.vregs.ids().filter(|&vreg| function.vreg_row(vreg).is_none());
    let mut next_mention = without_rows.filter_map(first_mention).min();
    let mut may_go = true;
    for (vreg, row) in with_rows.into_iter().rev() {
        let is_needless = match function.sites(vreg).next() {
            _ if function.sites(vreg).any(|site| function.register_syntax(site).class.is_some()) => true,
            Some(first) => {
                row.class.is_some() && (function.reg_at(first).is_def() || function.vregs[vreg].ty.is_none())
            }
            None => mentions_vregs && !in_header.contains(&row.number),
        };
        let has_comment = function.text[whole_lines(&function.text, row.range)].contains('#');
        let can_go = rows::is_plain(row) && is_needless && !has_comment;
        let mention = first_mention(vreg);
        may_go &= can_go
            && mention.is_some()
            && !in_header.contains(&row.number)
            && next_mention.is_none_or(|next| mention < Some(next));
        next_mention = mention;
        if may_go || can_go && trim == Trim::Ir {
            editor.drop_row(vreg);
        }
    }
    editor.drop_empty_rows();
}
