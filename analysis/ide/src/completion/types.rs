//! The type of a generic register, with those first that are legal for its opcode.

use mir_model::target::{Generic, Opcode, OperandType, Subtarget};
use mir_syntax::ast::Llt;

use super::{List, Request};
use crate::HighlightKind;

const USUAL: [&str; 7] = ["s32", "s64", "p0", "s1", "s8", "s16", "s128"];

/// `operand` is the opcode on the line, and the position of the register.
pub(super) fn complete(request: &Request<'_>, operand: Option<(Opcode, usize)>, list: &mut List<'_>) {
    let subtarget = request.subtarget;
    // Before an opcode is typed, any type that a register may have will do.
    let any_value = || Some((subtarget.target().opcode(Generic::ImplicitDef.name())?, 0));
    let legal =
        operand.or_else(any_value).map_or(Vec::new(), |(opcode, position)| legal_types(subtarget, opcode, position));
    let add_usual = |list: &mut List<'_>| USUAL.iter().for_each(|name| _ = list.add(name, HighlightKind::Type));
    if !request.is_legalized() {
        add_usual(list);
    }
    for name in legal.iter().map(Llt::to_string) {
        list.add(&name, HighlightKind::Type);
        list.items.iter_mut().filter(|item| item.label == name).for_each(|item| item.detail = Some("legal".into()));
    }
    add_usual(list);
}

/// Scalars come first, then pointers, then vectors.
pub(super) fn legal_types(subtarget: &Subtarget, opcode: Opcode, position: usize) -> Vec<Llt> {
    let kind = subtarget.target().desc(opcode).operand(position).map(|info| info.ty);
    let (Some(OperandType::Generic(index)), Some(rules)) = (kind, subtarget.legalize_rules(opcode)) else {
        return Vec::new();
    };
    let mut all = rules.legal_types(index.into(), &[]);
    all.sort_by_key(|ty| (ty.is_scalable, ty.lanes > 0, ty.is_pointer(), !matches!(ty.element, 32 | 64)));
    all
}
