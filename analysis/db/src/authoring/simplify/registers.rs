//! Takes out the rows of `registers:` that say no more than a class, which the definition can state itself.

use mir_model::ir::Function;
use mir_syntax::ast::RefKind;
use mir_syntax::whole_lines;
use rustc_hash::FxHashSet;

use crate::FunctionEditor;
use crate::edit::rows;

pub(super) fn drop_rows(function: &Function, editor: &mut FunctionEditor<'_>) {
    let in_header = function.syntax.references.iter().filter(|it| it.kind == RefKind::VirtualRegister);
    let in_header: FxHashSet<_> = in_header.filter_map(|it| it.number).collect();
    let mentions_vregs = function.mentions_vregs();
    for vreg in function.vregs.ids() {
        let Some(row) = function.vreg_row(vreg).filter(|row| rows::is_plain(row)) else { continue };
        let is_needless = match function.sites(vreg).next() {
            _ if function.sites(vreg).any(|site| function.register_syntax(site).class.is_some()) => true,
            Some(first) => {
                row.class.is_some() && (function.reg_at(first).is_def() || function.vregs[vreg].ty.is_none())
            }
            None => mentions_vregs && !in_header.contains(&row.number),
        };
        let has_comment = function.text[whole_lines(&function.text, row.range)].contains('#');
        if is_needless && !has_comment {
            editor.drop_row(vreg);
        }
    }
    editor.drop_empty_rows();
}
