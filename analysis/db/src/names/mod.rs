//! What the name at an offset stands for, and where a function mentions it.

mod navigation;
mod physical;

use std::borrow::Cow;

use mir_model::ir::{BlockId, Function, Reg, Site, VReg};
use mir_model::target::PhysReg;
use mir_syntax::ast::{self, OperandKind, RefKind, Reference};
use mir_syntax::module::{Locals, unquote};
use mir_syntax::{TextRange, TextSize, TokenKind, lines, tokens};

pub use self::navigation::{in_module, ir_block, machine_function};
pub use self::physical::chain;
use crate::View;

/// With a sub-register index after it, such a name would read as another kind of operand.
pub const RESERVED_NAMES: [&str; 8] = ["bb", "const", "fixed-stack", "ir", "ir-block", "jump-table", "stack", "subreg"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub range: TextRange,
    /// A definition or a declaration, and not a use.
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Name<'a> {
    Virtual(VReg),
    /// With the place, if it is one where the register holds a value.
    Physical(PhysReg, Option<Mention>),
    Block(u32),
    /// A stack object, a constant, a jump table or a metadata node that the function's header declares, or should.
    Object(RefKind, u32),
    /// A value or a block of the IR function.
    Local(Cow<'a, str>),
    Global(Cow<'a, str>),
    /// A node of the IR module.
    Metadata(u32),
}

/// A place where a physical register is written down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mention {
    /// A register operand, or the mask of a call that clobbers the register.
    Operand(Site),
    /// An entry of `liveins:`.
    LiveIn(BlockId, TextRange),
}

impl Mention {
    pub fn range(self, function: &Function) -> TextRange {
        match self {
            Self::Operand(site) => match &function.operand_syntax(site.instr)[site.index as usize] {
                ast::Operand { kind: OperandKind::Register(register), .. } => register.name,
                mask => mask.range,
            },
            Self::LiveIn(_, name) => name,
        }
    }
}

/// The name at `offset`, and its range.
pub fn name_at(function: &Function, offset: TextSize) -> Option<(Name<'_>, TextRange)> {
    let syntax = &function.syntax;
    let holds = |range: TextRange| range.contains_inclusive(offset);
    for instr in function.instrs_in(TextRange::empty(offset)) {
        let mut sites = function.regs(instr).map(|(index, _)| Site::new(instr, index));
        if let Some(site) = sites.find(|&site| holds(function.name_range(site))) {
            return Some((register_name(function, site)?, function.name_range(site)));
        }
    }
    let before = &syntax.references[..syntax.references.partition_point(|r| r.range.start() <= offset)];
    if let Some(reference) = before.last().filter(|reference| holds(reference.range)) {
        return Some((referent(function, reference)?, reference.range));
    }
    if let Some(block) = function.block_at(offset) {
        let written = function.block_syntax(block);
        if holds(written.label) {
            return Some((Name::Block(written.number?), written.label));
        }
        if let Some((live_in, reg)) = function.written_live_ins(block).find(|(live_in, _)| holds(live_in.name)) {
            return Some((physical(function, reg?, Mention::LiveIn(block, live_in.name)), live_in.name));
        }
    }
    if let Some(row) = syntax.registers.iter().find(|row| holds(row.id)) {
        return Some((Name::Virtual(function.vreg_named(&format!("%{}", row.number))?), row.id));
    }
    if let Some(object) = syntax.objects.iter().find(|object| holds(object.id)) {
        return Some((Name::Object(object.kind, object.number), object.id));
    }
    syntax.name_range.filter(|&name| holds(name)).map(|name| (Name::Global(syntax.name.as_str().into()), name))
}

/// The register of a register operand.
pub fn register_name(function: &Function, site: Site) -> Option<Name<'static>> {
    match function.reg_at(site).reg {
        Reg::Virtual(vreg) => Some(Name::Virtual(vreg)),
        Reg::Physical(reg) => Some(physical(function, reg, Mention::Operand(site))),
        Reg::None | Reg::Unknown => None,
    }
}

/// A constant register has no definitions to follow from a mention.
fn physical(function: &Function, reg: PhysReg, mention: Mention) -> Name<'static> {
    Name::Physical(reg, (!function.subtarget.is_constant(reg)).then_some(mention))
}

pub(crate) fn referent<'a>(function: &'a Function, reference: &Reference) -> Option<Name<'a>> {
    let written = &function.text[reference.range];
    Some(match reference.kind {
        RefKind::Block => Name::Block(reference.number?),
        RefKind::Metadata if function.object(RefKind::Metadata, reference.number?).is_none() => {
            Name::Metadata(reference.number?)
        }
        RefKind::Stack | RefKind::FixedStack | RefKind::Constant | RefKind::JumpTable | RefKind::Metadata => {
            Name::Object(reference.kind, reference.number?)
        }
        RefKind::Global => Name::Global(unquote(&written[1..])),
        RefKind::IrValue | RefKind::IrBlock => Name::Local(unquote(written.split_once('.')?.1)),
        RefKind::VirtualRegister => Name::Virtual(function.vreg_named(written)?),
        RefKind::PhysicalRegister => Name::Physical(function.target().register(&written[1..])?, None),
        _ => return None,
    })
}

/// The references outside the body, with the registers and blocks of a header too broken for the YAML parser.
pub(crate) fn header_references(function: &Function) -> Vec<Reference> {
    let syntax = &function.syntax;
    let is_outside = |range: TextRange| syntax.body.is_none_or(|body| !body.contains(range.start()));
    let mut all: Vec<_> = syntax.references.iter().copied().filter(|found| is_outside(found.range)).collect();
    if syntax.header_is_broken {
        let lines = lines(&function.text);
        let header = lines.filter(|line| is_outside(line.range()) && !line.content().starts_with('#'));
        all.extend(header.flat_map(|line| tokens(line.text, line.start)).filter_map(|token| {
            let kind = match token.kind {
                TokenKind::NumberedRegister => RefKind::VirtualRegister,
                TokenKind::Block => RefKind::Block,
                _ => return None,
            };
            Some(Reference { kind, range: token.range(), number: token.text[digits(token.text)].parse().ok() })
        }));
        all.sort_by_key(|found| found.range.start());
        all.dedup_by_key(|found| found.range.start());
    }
    all
}

/// The references that the function's body and header make, in no order.
pub(crate) fn all_references(function: &Function) -> Vec<Reference> {
    let mut all = header_references(function);
    all.extend(function.syntax.body.map_or(&[][..], |body| function.syntax.references_in(body)));
    all
}

/// Every place in the function that declares or mentions `name`, in no order. For a physical register, these are all
/// the operands that spell it.
pub fn mentions(view: &View<'_>, name: &Name<'_>) -> Vec<Occurrence> {
    let function = &view.function;
    let syntax = &view.function.syntax;
    let mut all = Vec::new();
    let mut add = |range, is_definition| all.push(Occurrence { range, is_definition });
    match *name {
        Name::Virtual(vreg) => {
            function.defs(vreg).iter().for_each(|&site| add(function.name_range(site), true));
            function.uses(vreg).iter().for_each(|&site| add(function.name_range(site), false));
            let number = function.vreg_row(vreg).map(|row| row.number);
            syntax.registers.iter().filter(|row| Some(row.number) == number).for_each(|row| add(row.id, true));
        }
        Name::Physical(reg, _) => {
            let spells = |name: TextRange| function.text[name][1..] == *function.target().register_name(reg);
            syntax.live_ins.iter().filter(|live_in| spells(live_in.name)).for_each(|live_in| add(live_in.name, false));
            for operand in &syntax.operands {
                if let OperandKind::Register(register @ ast::Register { kind: ast::RegisterKind::Physical, .. }) =
                    operand.kind
                    && spells(register.name)
                {
                    add(register.name, register.flags.contains(ast::RegFlags::DEF));
                }
            }
        }
        Name::Block(number) => {
            syntax.blocks.iter().filter(|block| block.number == Some(number)).for_each(|block| add(block.label, true));
        }
        Name::Object(kind, number) => function.object(kind, number).into_iter().for_each(|object| add(object.id, true)),
        Name::Local(_) | Name::Global(_) | Name::Metadata(_) => {}
    }
    let is_same = |reference: &&Reference| match *name {
        // Looking up the declaration of every node would be quadratic.
        Name::Object(kind, number) => (reference.kind, reference.number) == (kind, Some(number)),
        _ => reference.kind != RefKind::Metadata && referent(function, reference).as_ref() == Some(name),
    };
    all_references(function).iter().filter(is_same).for_each(|reference| add(reference.range, false));
    all
}

/// The values and blocks of the function's IR, and the offset that their ranges are relative to.
pub fn locals<'a>(view: &View<'a>) -> Option<(TextSize, Locals<'a>)> {
    let (start, text, definition) = view.document.ir_definition(view.index)?;
    Some((start, Locals::parse(text, definition)))
}

/// The first run of digits in `name`: the number of a register, a label or a reference.
pub fn digits(name: &str) -> TextRange {
    let start = name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len());
    mir_syntax::span(start, name[start..].bytes().take_while(u8::is_ascii_digit).count())
}
