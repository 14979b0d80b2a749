//! Resolves a parsed function's names.

use std::sync::Arc;

use bytestring::ByteString;
use mir_syntax::ast::{self, OperandKind, RegFlags, RegisterKind};
use mir_syntax::{Parsed, parse_dumped_after, parse_function_after};
use rustc_hash::FxHashMap;

use super::literals::Written;
use super::masks::Abbreviations;
use super::vregs::VRegs;
use super::{
    AsmFlags, FrameObject, Function, Includes, Instr, Instruction, Literals, Mask, Operand, Origin, Reg, RegOperand,
    Role, Site, SymbolBase, inline_asm, successors,
};
use crate::ids::{BlockId, Id, IdVec, InstrId, Lists};
use crate::target::{InstrFlags, OperandInfo, Subtarget, Target};

impl Function {
    pub fn parse(text: ByteString, subtarget: Arc<Subtarget>, origin: Origin) -> Self {
        Self::parse_after(text, None, subtarget, origin)
    }

    /// The same, but sooner if `old` is the function before an edit or a pass.
    pub fn parse_after(text: ByteString, old: Option<&Self>, subtarget: Arc<Subtarget>, origin: Origin) -> Self {
        let parsed = old.map(|old| Parsed { text: &old.text, function: &old.syntax });
        let syntax =
            if origin.is_dumped { parse_dumped_after(&text, parsed) } else { parse_function_after(&text, parsed) };
        let target = subtarget.target();
        let old = old
            .filter(|old| std::ptr::eq(old.target(), target) && old.origin.is_other_version == origin.is_other_version);
        let mut blocks_by_number = FxHashMap::default();
        for (index, block) in syntax.blocks.iter().enumerate().rev() {
            blocks_by_number.extend(block.number.map(|number| (number, BlockId::new(index))));
        }
        let mut vregs = VRegs::new(&text, &syntax, target);
        let mut masks = Abbreviations::default();
        let mut literals = Literals::default();
        let mut instrs = IdVec::<InstrId, Instr>::from(Vec::with_capacity(syntax.instrs.len()));
        let mut operands = Vec::with_capacity(syntax.operands.len());
        let mut defs = Vec::with_capacity(syntax.registers.len());
        let mut uses = Vec::with_capacity(2 * syntax.registers.len());
        let mut annotated = Vec::with_capacity(syntax.registers.len());
        for (index, block) in syntax.blocks.iter().enumerate() {
            for written in &syntax.instrs[block.instrs.start as usize..block.instrs.end as usize] {
                let above = if written.bundle == ast::Bundle::Inside { instrs.last() } else { None };
                let bundle_head = above.map_or(InstrId::new(instrs.len()), |above| above.bundle_head);
                // The names in a line that is copied have been looked up before.
                let copied = old.zip(written.copy_of.filter(|_| !written.is_broken)).map(|(old, position)| {
                    let id = InstrId::new(position as usize);
                    (old.instrs[id], old.operands(id))
                });
                let block = BlockId::new(index);
                let mut instr = match copied {
                    Some((instr, _)) => Instr { block, bundle_head, includes: Includes::empty(), ..instr },
                    None => lower_instr(&text, &syntax, written, block, bundle_head, target),
                };
                let id = InstrId::new(instrs.len());
                let desc = instr.described_opcode().filter(|_| copied.is_none()).map(|opcode| target.desc(opcode));
                for (index, operand) in syntax.operands_of(written).iter().enumerate() {
                    let lowered = match &operand.kind {
                        OperandKind::Register(register) => {
                            let lowered = match copied.and_then(|(_, operands)| operands[index].reg()) {
                                Some(&same) if same.vreg().is_none() => same,
                                Some(&same) => RegOperand { reg: Reg::Virtual(vregs.mention(register)), ..same },
                                None => {
                                    let info = desc.and_then(|desc| desc.operand(index));
                                    lower_register(&text, register, info, instr.role, &mut vregs, target)
                                }
                            };
                            let sites = if lowered.is_def() { &mut defs } else { &mut uses };
                            sites.extend(lowered.vreg().map(|vreg| (vreg, Site::new(id, index))));
                            if register.is_annotated() {
                                annotated.push(operands.len() as u32);
                            }
                            instr.reg_flags |= lowered.flags;
                            Operand::Reg(lowered)
                        }
                        OperandKind::AsmWords => {
                            Operand::Imm(inline_asm::encode(&text, syntax.operands_of(written), index, target))
                        }
                        OperandKind::Block(number) => Operand::Block(blocks_by_number.get(number).copied()),
                        kind => {
                            let written = Written { text: &text, syntax: &syntax, range: operand.range };
                            lower_value(kind, written, &mut literals, &mut masks, target).unwrap_or(Operand::Anonymous)
                        }
                    };
                    instr.includes |= lowered.includes();
                    operands.push(lowered);
                }
                let has_flags =
                    |it: &ast::Operand| text.as_bytes()[it.range.start().into()..].starts_with(b"target-flags");
                let has_target_flags = match copied {
                    Some((same, _)) => same.includes.contains(Includes::TARGET_FLAGS),
                    None => syntax.operands_of(written).iter().any(has_flags),
                };
                instr.includes.set(Includes::TARGET_FLAGS, has_target_flags);
                instrs.push(instr);
            }
        }
        let (vregs, numbering) = vregs.finish();
        let (cfg, probabilities, has_uncertain_successors) =
            successors::connect(&text, &syntax, &instrs, &blocks_by_number);
        let mut function = Self {
            defs: Lists::group(vregs.len(), &defs),
            uses: Lists::group(vregs.len(), &uses),
            live_ins: syntax.live_ins.iter().map(|live_in| target.register(&text[live_in.name][1..])).collect(),
            objects: syntax.objects.iter().enumerate().rev().map(|(index, it)| ((it.kind, it.number), index)).collect(),
            literals,
            moves: Default::default(),
            call_frame_opcodes: target.call_frame_opcodes(),
            has_bundles: Default::default(),
            pipeline: Default::default(),
            waits: Default::default(),
            merged_classes: target.arch().merged_classes(&subtarget).iter().filter_map(|it| target.class(it)).collect(),
            is_ssa: false,
            text,
            syntax,
            subtarget,
            instrs,
            vregs,
            cfg,
            probabilities,
            has_uncertain_successors,
            origin,
            operands,
            annotated,
            numbering,
            blocks_by_number,
        };
        function.is_ssa = function.syntax.properties.is_ssa.unwrap_or_else(|| function.looks_like_ssa());
        if origin.is_other_version {
            for id in function.instrs.ids() {
                if old.is_some() && function.instr_syntax(id).copy_of.is_some() {
                    continue;
                }
                function.instrs[id].is_opaque |= Instruction::new(&function, id).is_some_and(|it| it.has_other_shape());
            }
        }
        function
    }

    pub fn looks_like_ssa(&self) -> bool {
        // In an excerpt, a read above the definition shows that there is another outside.
        let is_read_above = |def: Site, site: Site| {
            site.instr <= def.instr && self.parent(site.instr) == self.parent(def.instr) && !self.is_phi(site.instr)
        };
        self.vregs.ids().filter(|&vreg| !self.defs(vreg).is_empty()).all(|vreg| {
            let Some(def) = self.single_def(vreg) else { return false };
            !self.syntax.is_excerpt || !self.readers(vreg).any(|site| is_read_above(def, site))
        })
    }
}

fn lower_instr(
    text: &str,
    syntax: &ast::Function,
    instr: &ast::Instr,
    block: BlockId,
    bundle_head: InstrId,
    target: &'static Target,
) -> Instr {
    let opcode = target.opcode(&text[instr.opcode]);
    let mut flags = opcode.map_or(InstrFlags::empty(), |opcode| target.desc(opcode).flags);
    let standard = opcode.and_then(|opcode| target.standard(opcode));
    let generic = opcode.and_then(|opcode| target.generic(opcode));
    let role = Role::of(standard, generic);
    if role == Role::InlineAsm {
        // A dump prints no operand for the flag word, so there the assembly may do anything.
        let operands = syntax.operands_of(instr);
        let word = match operands.get(AsmFlags::OPERAND).map(|operand| &operand.kind) {
            Some(&OperandKind::Immediate(word)) => word,
            Some(OperandKind::AsmWords) => inline_asm::encode(text, operands, AsmFlags::OPERAND, target),
            _ => AsmFlags::all().bits(),
        };
        flags |= AsmFlags::from_bits_truncate(word).instr_flags();
    }
    let is_opaque = opcode.is_none() || instr.is_broken;
    Instr {
        opcode,
        flags,
        role,
        standard,
        generic,
        block,
        bundle_head,
        is_opaque,
        includes: Includes::empty(),
        reg_flags: RegFlags::empty(),
    }
}

/// For an operand that needs no other part of the function. Returns `None` if its text does not tell what it is.
#[inline]
fn lower_value<'a>(
    kind: &OperandKind,
    written: Written<'a>,
    literals: &mut Literals,
    masks: &mut Abbreviations<'a>,
    target: &Target,
) -> Option<Operand> {
    Some(match *kind {
        OperandKind::Immediate(value) => Operand::Imm(value),
        OperandKind::TypedInt { bits, value: Some(value) } => Operand::Int { bits, value },
        OperandKind::TypedInt { bits, value: None } => literals.wide_int(written, bits)?,
        OperandKind::Float { ty, value: Some(value) } => Operand::Float { ty, double: value.to_bits() },
        OperandKind::Float { ty, value: None } => literals.float_bits(written, ty)?,
        OperandKind::Stack(number) => Operand::Frame(FrameObject::Stack(number)),
        OperandKind::FixedStack(number) => Operand::Frame(FrameObject::Fixed(number)),
        OperandKind::JumpTable(number) => literals.add_symbol(written, SymbolBase::JumpTable(number), 0),
        OperandKind::Symbol { kind, offset } => literals.symbol(written, kind, offset)?,
        OperandKind::Metadata => literals.metadata(written),
        OperandKind::SubregIndex => {
            Operand::SubregIndex(written.value().strip_prefix("%subreg.").and_then(|name| target.subreg_index(name)))
        }
        OperandKind::NamedMask => Operand::Mask(target.mask(written.value()).map_or(Mask::Unknown, Mask::Named)),
        OperandKind::AbbreviatedMask => Operand::Mask(masks.mask(written.value(), target)),
        OperandKind::CustomMask => Operand::Mask(Mask::Custom(literals.register_list(written, target))),
        OperandKind::LiveOut => Operand::LiveOut(literals.register_list(written, target)),
        OperandKind::LaneMask(lanes) => Operand::LaneMask(lanes),
        OperandKind::Intrinsic => literals.intrinsic(written, target)?,
        OperandKind::Predicate(predicate) => Operand::Predicate(predicate),
        OperandKind::ShuffleMask => literals.shuffle_mask(written),
        OperandKind::Cfi => literals.cfi(written, target)?,
        OperandKind::DbgInstrRef { instr, operand } => Operand::DbgInstrRef { instr, operand },
        OperandKind::Opaque => Operand::Imm((target.arch_tables().named_immediate)(written.value())?),
        OperandKind::Register(_) | OperandKind::Block(_) | OperandKind::AsmWords => return None,
    })
}

fn lower_register(
    text: &str,
    register: &ast::Register,
    info: Option<OperandInfo>,
    role: Role,
    vregs: &mut VRegs<'_>,
    target: &Target,
) -> RegOperand {
    let reg = match register.kind {
        RegisterKind::Numbered(_) | RegisterKind::Named => Reg::Virtual(vregs.mention(register)),
        RegisterKind::Physical => target.register(&text[register.name][1..]).map_or(Reg::Unknown, Reg::Physical),
        RegisterKind::None => Reg::None,
    };
    let mut flags = register.flags;
    let is_def = flags.contains(RegFlags::DEF);
    let info = if flags.contains(RegFlags::IMPLICIT) { None } else { info };
    if is_def && info.is_some_and(|info| info.is_early_clobber) {
        flags |= RegFlags::EARLY_CLOBBER;
    }
    if !is_def && role == Role::Debug {
        flags |= RegFlags::DEBUG;
    }
    let subreg = register.subreg.and_then(|name| target.subreg_index(&text[name]));
    let tied_to = if is_def { None } else { info.and_then(|info| Some(info.tied_to? as u16)).or(register.tied_def) };
    RegOperand { reg, flags, subreg, has_unknown_subreg: subreg.is_none() && register.subreg.is_some(), tied_to }
}
