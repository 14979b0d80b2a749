//! Random operations of the editor, each where the function stays valid.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use mir_db::FunctionEditor;
use mir_db::edit::Kept;
use mir_model::ids::{Id, InstrId};
use mir_model::ir::{Operand, Role, Site, VReg};
use mir_model::target::InstrFlags;
use mir_passes::Facts;
use mir_passes::cse::common_class;
use mir_syntax::ast::{MiFlags, RegFlags};

pub struct Operations<'a> {
    facts: &'a Facts,
    pub editor: FunctionEditor<'a>,
    random: &'a mut Rng,
    /// The registers whose definitions or uses an operation has moved, so that the facts about them no longer hold.
    touched: BTreeSet<VReg>,
    /// The first instructions of the bundles that were erased or moved.
    gone: BTreeSet<InstrId>,
    renamed: BTreeSet<VReg>,
}

/// It returns `None` where it does not apply.
type Operation = fn(&mut Operations<'_>, InstrId) -> Option<()>;

pub const ALL: [(&str, Operation); 11] = [
    ("erase", erase),
    ("erase a call", erase_call),
    ("hoist", hoist),
    ("propagate a copy", propagate_copy),
    ("merge", merge),
    ("clear flags", clear_flags),
    ("rewrite", rewrite),
    ("rename", rename),
    ("drop a row", drop_row),
    ("renumber a block", renumber_block),
    ("forget the IR", forget_ir),
];

impl<'a> Operations<'a> {
    pub fn new(facts: &'a Facts, random: &'a mut Rng) -> Self {
        let editor = FunctionEditor::new(&facts.function);
        Self { facts, editor, random, touched: BTreeSet::new(), gone: BTreeSet::new(), renamed: BTreeSet::new() }
    }

    /// Applies a random operation at a random place that it suits, and returns its name.
    pub fn apply_one(&mut self) -> Option<&'static str> {
        let function = &self.facts.function;
        let mut heads = function.blocks().flat_map(|block| function.bundle_heads(block)).collect_vec();
        self.random.shuffle(&mut heads);
        let (name, operation) = ALL[self.random.usize(..ALL.len())];
        heads.into_iter().find_map(|head| operation(self, head)).map(|()| name)
    }

    /// Takes the bundle and its registers for one operation.
    fn claim(&mut self, heads: &[InstrId]) -> Option<()> {
        let function = &self.facts.function;
        let members = heads.iter().flat_map(|&head| function.bundle(head));
        let vregs = members.flat_map(|it| function.regs(it)).filter_map(|(_, it)| it.vreg()).collect();
        (self.touched.is_disjoint(&vregs) && heads.iter().all(|head| !self.gone.contains(head))).then(|| {
            self.touched.extend(vregs);
            self.gone.extend(heads);
        })
    }

    /// Whether the bundle only computes virtual registers from others.
    fn only_computes(&self, head: InstrId) -> bool {
        let function = &self.facts.function;
        function.is_ssa
            && function.bundle(head).all(|instr| {
                matches!(function.instrs[instr].role, Role::Other | Role::Copy | Role::Bundle | Role::RegSequence)
                    && !function.instrs[instr]
                        .flags
                        .intersects(InstrFlags::TERMINATOR | InstrFlags::CALL | InstrFlags::CONVERGENT)
                    && !function.is_call_frame(instr)
                    && function.writes(instr).all(|(_, it)| it.vreg().is_some() || it.flags.contains(RegFlags::DEAD))
                    && function
                        .reads(instr)
                        .all(|(_, it)| it.physical().is_none_or(|it| function.subtarget.is_reserved(it)))
            })
    }

    fn result(&self, instr: InstrId) -> Option<VReg> {
        self.facts.function.virtual_results(instr).next()
    }

    fn is_in_header(&self, vreg: VReg) -> bool {
        let function = &self.facts.function;
        function.text.contains(&format!("'{}'", function.vreg_name(vreg)))
    }
}

fn erase(all: &mut Operations<'_>, head: InstrId) -> Option<()> {
    let function = &all.facts.function;
    let mut results = function.bundle(head).flat_map(|instr| function.virtual_results(instr));
    let is_dead = results.all(|vreg| function.readers(vreg).next().is_none() && !all.is_in_header(vreg));
    (is_dead && all.only_computes(head)).then(|| all.claim(&[head]))??;
    all.editor.erase(head);
    Some(())
}

fn erase_call(all: &mut Operations<'_>, head: InstrId) -> Option<()> {
    let function = &all.facts.function;
    let has_results =
        function.writes(head).any(|(_, it)| it.physical().is_none_or(|it| !function.subtarget.is_reserved(it)));
    let is_last = function.instrs[head].flags.contains(InstrFlags::TERMINATOR)
        || function.instrs_of(function.parent(head)).last() == Some(head);
    (function.is_call(head) && !has_results && !is_last).then(|| all.claim(&[head]))??;
    all.editor.erase(head);
    Some(())
}

fn hoist(all: &mut Operations<'_>, head: InstrId) -> Option<()> {
    let (function, dominators) = (&all.facts.function, all.facts.dominators());
    let block = dominators.idom(function.parent(head))?;
    let is_terminator = |instr: InstrId| function.instrs[instr].flags.contains(InstrFlags::TERMINATOR);
    let is_there = |def: &Site| dominators.dominates(function.parent(def.instr), block) && !is_terminator(def.instr);
    let can_go = function.bundle(head).all(|instr| {
        function.virtual_sources(instr).all(|vreg| function.defs(vreg).iter().all(is_there))
            && function.writes(instr).all(|(_, def)| def.vreg().is_some())
    });
    (can_go && all.only_computes(head)).then(|| all.claim(&[head]))??;
    all.editor.hoist(head, block);
    Some(())
}

fn propagate_copy(all: &mut Operations<'_>, copy: InstrId) -> Option<()> {
    let function = &all.facts.function;
    let [Operand::Reg(to), Operand::Reg(from)] = function.operands(copy) else { return None };
    let (result, source) = (to.vreg()?, from.vreg()?);
    let [a, b] = [result, source].map(|vreg| function.vregs[vreg]);
    let is_plain = function.instrs[copy].role == Role::Copy && from.reads() && !from.is_partial() && !to.is_partial();
    let fits = a.ty == b.ty && common_class(function, a.class, b.class).is_some();
    let is_named = |vreg| !function.vreg_name(vreg).to_string()[1..].starts_with(|c: char| c.is_ascii_digit());
    let is_nameable = !all.is_in_header(result) || !(is_named(source) || all.renamed.contains(&source));
    (is_plain && fits && is_nameable && all.only_computes(copy)).then(|| all.claim(&[copy]))??;
    all.editor.erase(copy);
    all.editor.replace_register(result, source);
    Some(())
}

fn merge(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let subexpr = *all.facts.common_subexprs().at(instr)?;
    let is_free = subexpr.available.is_none() && all.result(instr).is_some_and(|it| !all.is_in_header(it));
    is_free.then(|| all.claim(&[instr, subexpr.original]))??;
    all.editor.replace_instr(instr, subexpr.original);
    Some(())
}

fn clear_flags(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let killed = all.facts.function.regs(instr).find(|(_, it)| it.flags.contains(RegFlags::KILLED));
    all.editor.clear_flags(instr, MiFlags::NSW | MiFlags::NUW);
    all.editor.clear_register_flags(Site::new(instr, killed?.0), RegFlags::KILLED);
    Some(())
}

fn rewrite(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let function = &all.facts.function;
    let (new, immediate) = match function.opcode_name(instr) {
        "NOT32r" => ("BSWAP32r", None),
        "JCC_1" => ("JCC_1", Some(4)),
        "G_ADD" => ("G_SUB", None),
        _ => return None,
    };
    all.editor.set_opcode(instr, function.target().opcode(new)?);
    immediate.into_iter().for_each(|value| all.editor.set_immediate(Site::new(instr, 1), value));
    Some(())
}

fn rename(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let function = &all.facts.function;
    let vreg = all.result(instr).filter(|it| !all.touched.contains(it))?;
    let number = all.random.u32(10_000..u32::MAX >> 2);
    let is_named = all.random.bool() && !all.is_in_header(vreg);
    let name = if is_named { format!("v{number}") } else { number.to_string() };
    let is_plain = function.vreg_row(vreg).is_none_or(|row| !row.has_flags());
    (is_plain && all.renamed.insert(vreg)).then(|| all.editor.rename_register(vreg, &name))?;
    all.editor.sort_rows();
    Some(())
}

fn drop_row(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let vreg = all.result(instr)?;
    all.facts.function.vreg_row(vreg)?;
    all.editor.drop_row(vreg);
    Some(())
}

fn renumber_block(all: &mut Operations<'_>, instr: InstrId) -> Option<()> {
    let block = all.facts.function.parent(instr);
    all.editor.renumber_block(block, all.random.u32(1..10_000) * 10_000 + block.index() as u32);
    Some(())
}

fn forget_ir(all: &mut Operations<'_>, _: InstrId) -> Option<()> {
    all.editor.forget_ir(Kept { debug_locations: true, typed_addresses: true });
    Some(())
}
