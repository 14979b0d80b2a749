//! The quick case: a pass has changed nothing but notes, such as kill flags, live-ins and debug values.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::ir::{Function, Operand, Reg, RegOperand, Site};
use mir_model::meaning::POISON_FLAGS;
use mir_syntax::ast::{BlockFlags, RefKind, RegFlags};

use super::lower::does_nothing;

pub(super) fn are_identical(old: &Function, new: &Function) -> bool {
    let is_same_block = |block| {
        let [old_code, new_code] =
            [old, new].map(|it| it.instrs_of(block).filter(move |&instr| !does_nothing(it, instr)));
        let is_pad = |it: &Function| it.block_syntax(block).flags.contains(BlockFlags::LANDING_PAD);
        old.cfg.successors(block) == new.cfg.successors(block)
            && is_pad(old) == is_pad(new)
            && old_code
                .zip_longest(new_code)
                .all(|pair| pair.both().is_some_and(|(a, b)| is_same_instr(old, a, new, b)))
    };
    let objects = |function: &'_ Function| {
        let all = function.syntax.objects.iter().filter(|it| it.kind != RefKind::Metadata);
        all.map(|it| (it.kind, it.number, it.layout, function.text[it.contents].to_owned())).collect_vec()
    };
    let numbers = |function: &'_ Function| function.syntax.blocks.iter().map(|it| it.number).collect_vec();
    numbers(old) == numbers(new) && old.blocks().all(is_same_block) && objects(old) == objects(new)
}

fn is_same_instr(old: &Function, a: InstrId, new: &Function, b: InstrId) -> bool {
    let is_same_operand = |(index, pair): (usize, (&Operand, &Operand))| match pair {
        (Operand::Reg(a), Operand::Reg(b)) => is_same_register(old, a, new, b),
        (Operand::Imm(a), Operand::Imm(b)) if a != b => false,
        _ => old.operand_key(Site::new(a, index)) == new.operand_key(Site::new(b, index)),
    };
    let accesses = |function: &'_ Function, instr| {
        function.memory(instr).map(|it| (it.size(), it.flags(), it.ordering())).collect::<smallvec::SmallVec<[_; 2]>>()
    };
    old.instrs[a].opcode == new.instrs[b].opcode
        && old.instr_syntax(a).flags.contains(new.instr_syntax(b).flags & POISON_FLAGS)
        && old.is_inside_bundle(a) == new.is_inside_bundle(b)
        && old.operands(a).len() == new.operands(b).len()
        && old.operands(a).iter().zip(new.operands(b)).enumerate().all(is_same_operand)
        && accesses(old, a) == accesses(new, b)
}

fn is_same_register(old: &Function, a: &RegOperand, new: &Function, b: &RegOperand) -> bool {
    let meant = |it: &RegOperand| (it.subreg, it.flags & (RegFlags::DEF | RegFlags::IMPLICIT | RegFlags::UNDEF));
    let is_same = match (a.reg, b.reg) {
        // The first mention of each is at the same place, unless the rows of `registers:` differ.
        (Reg::Virtual(x), Reg::Virtual(y)) => {
            old.vreg_number(x).is_some_and(|number| Some(number) == new.vreg_number(y))
                && (!a.is_def() || old.vregs[x].ty == new.vregs[y].ty && old.vreg_bits(x) == new.vreg_bits(y))
        }
        (x, y) => x == y,
    };
    is_same && meant(a) == meant(b)
}
