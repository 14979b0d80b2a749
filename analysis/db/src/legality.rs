//! Says what the legalizer does with an instruction, and what it would accept instead.

use itertools::Itertools;
use mir_model::ir::Instruction;
use mir_model::phrases::listed;
use mir_model::target::LegalizeStep;
use mir_syntax::ast::Llt;

/// How many legal types are named.
const NEAREST: usize = 6;

/// `widened to s32`, `lowered`. It names the operand where the instruction has several types.
pub fn step_in_words(instr: &Instruction<'_>, step: LegalizeStep) -> String {
    let verb = match step {
        LegalizeStep::Legal => "legal",
        LegalizeStep::Narrow(..) => "narrowed to",
        LegalizeStep::Widen(..) => "widened to",
        LegalizeStep::FewerElements(..) => "split into",
        LegalizeStep::MoreElements(..) => "padded to",
        LegalizeStep::Bitcast(..) => "bitcast to",
        LegalizeStep::Lower => "lowered",
        LegalizeStep::Libcall => "libcall",
        LegalizeStep::Custom => "custom",
        LegalizeStep::Unsupported => "unsupported",
    };
    let Some((index, ty)) = step.change() else { return verb.to_owned() };
    let operands = instr.typed_operands();
    let old = operands.get(index).and_then(|&it| instr.ty(it)).filter(|_| operands.len() > 1);
    format!("{}{verb} `{ty}`", old.map(|old| format!("its `{old}` is ")).unwrap_or_default())
}

/// `it is legal for s32 and s64`. Returns `None` if the description does not tell.
pub fn legal_nearby(instr: &Instruction<'_>) -> Option<String> {
    let function = instr.function;
    let query = instr.legality_query()?;
    let rules = function.subtarget.legalize_rules(instr.opcode).filter(|_| !query.types.is_empty())?;
    let own = query.types.iter().copied().map(Some).collect_vec();
    if rules.legal_types(0, &own).contains(&query.types[0]) {
        let is_illegal = rules.step(&query).is_some_and(|step| !step.may_stay());
        return is_illegal.then(|| "these types are legal with another size, alignment or ordering in memory".into());
    }
    let blamed = rules.step(&query).and_then(LegalizeStep::change).map(|(index, _)| index);
    let one_changed = blamed.into_iter().chain(0..own.len()).map(|index| (index, rules.legal_types(index, &own)));
    let Some((index, legal)) = one_changed.chain([(0, rules.legal_types(0, &[]))]).find(|it| !it.1.is_empty()) else {
        return Some("it is legal for none of the common types".into());
    };
    let old = *query.types.get(index)?;
    let bits = |ty: Llt| u64::from(function.element_bits(ty)) * u64::from(ty.lanes.max(1));
    let kind = |ty: Llt| (ty.lanes > 0, ty.is_scalable, ty.is_pointer());
    let has_alike = legal.iter().any(|&ty| kind(ty) == kind(old));
    let alike = legal.into_iter().filter(|&ty| !has_alike || kind(ty) == kind(old));
    let nearest =
        alike.k_smallest_by_key(NEAREST, |&ty| (ty.element != old.element, bits(ty).abs_diff(bits(old)), ty.lanes));
    let names = nearest.sorted_by_key(|&ty| (bits(ty), ty.element)).map(|ty| ty.to_string()).collect_vec();
    Some(match own.len() {
        1 => format!("it is legal for {}", listed(&names, "and")),
        _ if names.contains(&old.to_string()) => format!("`{old}` is legal with other types beside it"),
        _ => format!("it is legal with {} in place of `{old}`", listed(&names, "or")),
    })
}
