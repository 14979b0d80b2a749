//! The hover on a name: a register with its class, definitions and uses, or the declaration that a reference means.

use std::cmp::Reverse;
use std::fmt::Write;

use itertools::Itertools;
use mir_db::names::{Mention, Name, chain, in_module, ir_block, machine_function, name_at, register_name};
use mir_model::ir::{Function, RegClass, Site, VReg};
use mir_model::target::{ClassId, PhysReg, Subtarget};
use mir_syntax::ast::{self, RefKind};
use mir_syntax::{TextRange, line_at};

use crate::{Cursor, Feature, Links, Spot, View, code, link, list, plural};

/// How many characters of a declaration are quoted.
const QUOTED: usize = 160;

pub(super) const FEATURE: Feature =
    Feature { hover: |view, cursor, out| out.extend(hover(view, cursor)), ..Feature::EMPTY };

/// The description of the register, stack object, global, IR value or other name at `offset`.
fn hover(view: &View<'_>, Cursor { offset, spot }: Cursor) -> Option<String> {
    let function = &view.function;
    let (name, range) = name_at(function, offset).or_else(|| {
        let Spot::Operand(site) = spot else { return None };
        function.operand(site).reg()?;
        Some((register_name(function, site)?, function.name_range(site)))
    })?;
    match name {
        Name::Virtual(vreg) => Some(virtual_register(view, vreg)),
        Name::Physical(reg, mention) => Some(physical_register(view, reg, mention)),
        Name::Object(kind, number) => Some(declared_object(view, function.object(kind, number)?)),
        Name::Block(_) if let Spot::Block(block) = spot => ir_block(view, block).map(|range| in_ir(view, range)),
        // A block and a function's name have hovers of their own.
        Name::Block(_) => None,
        Name::Global(_) if Some(range) == function.syntax.name_range => None,
        Name::Global(_) | Name::Local(_) | Name::Metadata(_) => ir_declaration(view, &name),
    }
}

fn virtual_register(view: &View<'_>, vreg: VReg) -> String {
    let function = &view.function;
    let target = view.function.target();
    let info = function.vregs[vreg];
    let mut text = format!("**Virtual register** {}: ", code(function.vreg_name(vreg)));
    text += &match info.class {
        RegClass::Class(class) => {
            format!("class {}, {}", code(target.class_name(class)), class_width(&function.subtarget, class))
        }
        RegClass::Bank(bank) => format!("bank {}", code(target.bank_name(bank))),
        RegClass::Generic => "generic".into(),
        RegClass::Unknown(name) => format!("unknown class {}", code(&function.text[name])),
        RegClass::Unstated => "no class".into(),
    };
    text.extend(info.ty.map(|ty| format!(", type {}", code(ty))));
    let links = |sites: &[Site]| list(sites.iter().map(|site| view.instr_link(site.instr)));
    _ = match function.defs(vreg) {
        [] => write!(text, "\n\n- Never defined"),
        [def] => {
            let range = function.instr_syntax(def.instr).range;
            let block = view.block_link(function.parent(def.instr));
            write!(text, "\n\n- Defined in {block} by {}", view.link(quote(&function.text[range]), range))
        }
        defs => write!(text, "\n\n- {}: {}", plural(defs.len(), "definition"), links(defs)),
    };
    _ = match function.uses(vreg) {
        [] => write!(text, "\n- Never used"),
        uses => write!(text, "\n- {}: {}", plural(uses.len(), "use"), links(uses)),
    };
    text
}

/// What a register of `class` holds. LLVM's size of a mask or a scalable vector is only that of its smallest spill slot.
pub(crate) fn class_width(subtarget: &Subtarget, class: ClassId) -> String {
    let tables = subtarget.target().arch_tables();
    let is_among = |starts: &[&str]| starts.iter().any(|start| subtarget.target().class_name(class).starts_with(start));
    let bits = plural(subtarget.class_size(class), "bit");
    if is_among(tables.mask_classes) {
        "a mask with a bit for each element".into()
    } else if is_among(tables.scalable_classes) {
        format!("vscale × {bits}")
    } else {
        bits
    }
}

fn physical_register(view: &View<'_>, reg: PhysReg, mention: Option<Mention>) -> String {
    let function = &view.function;
    let target = view.function.target();
    let spelled = |reg| code(function.physical_name(reg));
    let class = plainest_class(function, reg, mention).map(|class| code(target.class_name(class)));
    let mut facts = Vec::from_iter(class.map(|class| format!("class {class}")));
    facts.extend(function.subtarget.is_reserved(reg).then(|| "reserved".into()));
    facts.extend(function.subtarget.is_constant(reg).then(|| "constant".into()));
    let colon = if facts.is_empty() { "" } else { ": " };
    let dialect = if target.arch_tables().has_abi_names { function.subtarget.dialect(false) } else { None };
    let name = match dialect.and_then(|it| it.register_name(reg)).filter(|&name| name != target.register_name(reg)) {
        Some(abi_name) => format!("{} ({})", code(abi_name), spelled(reg)),
        None => spelled(reg),
    };
    let mut text = format!("**Physical register** {name}{colon}{}\n", facts.join(", "));

    let parts: Vec<_> =
        target.subregs(reg).map(|(_, part)| part).filter(|&part| target.is_allocatable_reg(part)).collect();
    if !parts.is_empty() {
        _ = write!(text, "\n- Sub-registers: {}", list(parts.into_iter().map(spelled)));
    }
    let Some(mention) = mention else { return text };
    let [definitions, uses] = chain(view, reg, mention);
    let links = |all: &[Mention]| {
        if all.is_empty() { "none".into() } else { list(all.iter().map(|&at| mention_link(view, at))) }
    };
    _ = match definitions.contains(&mention) {
        true => write!(text, "\n- Uses that this reaches: {}", links(&uses)),
        false => write!(text, "\n- Definitions that reach here: {}", links(&definitions)),
    };
    text
}

/// A physical register is in many classes. This is the one that its operand asks for, or else the widest with the
/// shortest name.
fn plainest_class(function: &Function, reg: PhysReg, mention: Option<Mention>) -> Option<ClassId> {
    let target = function.target();
    let required = || {
        let Mention::Operand(site) = mention? else { return None };
        function.subtarget.operand_class(function.instrs[site.instr].opcode?, site.index as usize)
    };
    let rank = |&class: &ClassId| {
        (!target.is_allocatable(class), Reverse(function.subtarget.class_size(class)), target.class_name(class).len())
    };
    required().filter(|&class| target.class_contains(class, reg)).or_else(|| target.classes_of(reg).min_by_key(rank))
}

fn mention_link(view: &View<'_>, mention: Mention) -> String {
    match mention {
        Mention::Operand(site) => view.instr_link(site.instr),
        Mention::LiveIn(block, name) => {
            format!("{} of `{}`", view.link("liveins", name), view.function.block_name(block))
        }
    }
}

fn declared_object(view: &View<'_>, object: &ast::Object) -> String {
    let title = match object.kind {
        RefKind::Stack => "Stack object",
        RefKind::FixedStack => "Fixed stack object",
        RefKind::Constant => "Constant",
        RefKind::JumpTable => "Jump table",
        _ => "Metadata",
    };
    let name = view.link(format_args!("{}{}", object.kind.sigil(), object.number), object.id);
    format!("**{title}** {name}\n\n{}", code(quote(&fields(&view.function, object))))
}

/// The object's row, without the keys that say nothing.
fn fields(function: &Function, object: &ast::Object) -> String {
    let lists = function.syntax.header.iter().map(|entry| entry.value.get("entries").unwrap_or(&entry.value));
    let row = lists.flat_map(|list| list.items()).find(|row| row.range == object.range && !row.entries().is_empty());
    let Some(row) = row else { return function.text[object.range].into() };
    let entries = row.entries().iter().filter(|entry| {
        !matches!(&*entry.key, "id" | "callee-saved-restored")
            && !matches!(entry.value.scalar(), Some("" | "default" | "false"))
    });
    entries.map(|entry| format!("{}: {}", entry.key, &function.text[entry.value.range])).join(", ")
}

fn ir_declaration(view: &View<'_>, name: &Name<'_>) -> Option<String> {
    let declaration = in_module(view.document, view.part(), Some(view), name).map(|range| in_ir(view, range));
    let machine = |global: &str| {
        let range: TextRange = machine_function(view.document, view.part(), Some(view), global)?;
        Some(format!("**Machine function** {}", link(quote(global), range.start())))
    };
    let machine = if let Name::Global(global) = name { machine(global) } else { None };
    declaration.into_iter().chain(machine).reduce(|first, second| format!("{first}\n\n{second}"))
}

fn in_ir(view: &View<'_>, range: TextRange) -> String {
    let (start, chunk) = view.document.chunk_at(range.start());
    let line = line_at(&chunk.text, range.start() - start);
    format!("**In the IR** {}", link(quote(line.content().trim_end_matches(['{', ' '])), range.start()))
}

/// `text` on one line, and cut short.
pub(crate) fn quote(text: &str) -> String {
    let mut characters =
        text.split_ascii_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut quoted: String = characters.by_ref().take(QUOTED).collect();
    quoted.extend(characters.next().map(|_| '…'));
    quoted
}
