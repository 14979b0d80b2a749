//! Turns a printing or an excerpt into a `.mir` file that `llc` reads.

mod body;
mod constants;
mod header;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use mir_model::arch::Unprinted;
use mir_model::ir::Function;
use mir_syntax::ast::{MiFlags, RefKind};
use mir_syntax::module::{quote, unquote};

use super::llc_target::{LlcTarget, NO_PASS, is_plain};
use crate::document::detect::{Source, function_target};
use crate::{Document, View};

/// What the dump does not hold, or what had to go, in sentences.
type Notes = BTreeSet<&'static str>;

impl Document {
    /// The file for a dumped function or an excerpt. With `is_before` it is that of the previous printing, and runs the
    /// pass that made this one.
    pub fn extract(&self, function: usize, is_before: bool) -> Result<String, String> {
        let (function, pass) = match is_before {
            true => {
                (self.previous(function).ok_or("nothing is printed before this pass")?, self.option_for_pass(function))
            }
            false => (function, None),
        };
        let view = self.view(function);
        if !view.function.syntax.is_dump {
            return Err("this is a .mir file already; `simplify` trims one".into());
        }
        if view.function.blocks().len() == 0 {
            return Err("this function has no blocks".into());
        }
        let mut notes = Notes::new();
        if is_before && pass.is_none() {
            notes.insert("The dump does not tell what llc calls this pass: put its name in the RUN line.");
        }
        if !view.function.syntax.stray_lines.is_empty() {
            notes.insert("Some lines of the printing could not be read, and are left out; `mir-lsp check` lists them.");
        }
        let unprinted = view.function.target().arch().unprinted(&view.function);
        let run_line = target(&view, &unprinted, &mut notes).run_line(pass.as_deref().unwrap_or(NO_PASS));
        let module = module(&view.function, &unprinted, &mut notes);
        let header = header::write(&view, &unprinted, &mut notes);
        let body = body::write(&view, &mut notes);
        let notes: String = notes.iter().map(|note| format!("# {note}\n")).collect();
        Ok(format!("{run_line}\n\n{notes}\n{module}---\n{header}body: |\n{body}...\n"))
    }

    /// The option of `llc` that runs the pass that made a printing. The new pass manager's banners have only its class.
    fn option_for_pass(&self, function: usize) -> Option<String> {
        let pass = self.pass(function);
        if pass.name == pass.title {
            return Some(format!("-passes={}", self.options.targets.pass_of_class(&pass.title)?));
        }
        is_plain(&pass.name).then(|| format!("-run-pass={}", pass.name))
    }
}

fn target(view: &View<'_>, unprinted: &Unprinted, notes: &mut Notes) -> LlcTarget {
    let chosen = function_target(view.document, view.index);
    let subtarget = &view.function.subtarget;
    if matches!(view.document.file_target(view.part()).source, Source::Names | Source::Default) {
        notes.insert("The dump names no triple, so it is told from the opcodes.");
    }
    let is_named = chosen.cpu_source != Source::Default;
    if !is_named {
        notes.insert("The dump names no CPU and no features: add those of your llc command to the RUN line.");
    }
    let cpu = if is_named { subtarget.cpu() } else { unprinted.cpu.unwrap_or_default() };
    LlcTarget {
        triple: subtarget.triple().to_owned(),
        cpu: cpu.to_owned(),
        features: chosen.features,
        options: Vec::new(),
    }
}

/// Empty if the function needs none.
fn module(function: &Function, unprinted: &Unprinted, notes: &mut Notes) -> String {
    let (syntax, text) = (&function.syntax, &*function.text);
    let mut globals = BTreeMap::from([(quote(&syntax.name).into_owned(), Global::Defined(BTreeSet::new()))]);
    let own = quote(&syntax.name).into_owned();
    let mut owner = own.clone();
    for reference in &syntax.references {
        let written = &text[reference.range];
        let instr = function.instrs_in(reference.range).next();
        let is_address = syntax.memory.binary_search_by(|it| it.range.ordering(reference.range)).is_ok();
        match reference.kind {
            RefKind::Global if instr.is_some_and(|instr| function.is_debug(instr)) => {}
            RefKind::Global if is_address && !text[..reference.range.start().into()].ends_with("call-entry ") => {}
            RefKind::Global => {
                owner = body::global_name(written);
                let kind = if instr.is_some_and(|it| function.is_call(it)) { Global::Function } else { Global::Data };
                let known = globals.entry(owner.clone()).or_insert(Global::Data);
                *known = kind.max(known.clone());
            }
            RefKind::IrBlock if body::is_address_taken(text, reference.range) => {
                let known =
                    globals.entry(if instr.is_some() { owner.clone() } else { own.clone() }).or_insert(Global::Data);
                let mut blocks =
                    if let Global::Defined(blocks) = known { std::mem::take(blocks) } else { BTreeSet::new() };
                blocks.insert(body::block_name(written));
                *known = Global::Defined(blocks);
            }
            _ => {}
        }
    }
    let constants = syntax.objects.iter().filter(|object| object.kind == RefKind::Constant);
    for token in constants.flat_map(|object| mir_syntax::tokens(&text[object.range], 0)) {
        if token.kind == mir_syntax::TokenKind::Global {
            globals.entry(quote(&unquote(&token.text[1..])).into_owned()).or_insert(Global::Data);
        }
    }
    let frame_pointer = sets_frame_pointer(function).then_some(r#""frame-pointer"="all""#);
    let attributes: String = frame_pointer.into_iter().chain(unprinted.attribute).map(|it| format!(" {it}")).collect();
    let is_bare = globals.len() == 1 && globals[&own] == Global::Defined(BTreeSet::new());
    notes.insert(
        "The dump has no IR: the function's signature and attributes, and the IR values of accesses, are lost.",
    );
    if is_bare && attributes.is_empty() && unprinted.convention.is_none() {
        return String::new();
    }
    let mut module = String::from("--- |\n");
    for (name, global) in &globals {
        _ = match global {
            Global::Data => writeln!(module, "  @{name} = external global i8"),
            Global::Function => writeln!(module, "  declare void @{name}()"),
            Global::Defined(blocks) => {
                let convention = unprinted.convention.map(|it| format!("{it} ")).unwrap_or_default();
                for block in blocks {
                    let holder = quote(&format!("{}.{}", unquote(name), unquote(block))).into_owned();
                    _ = writeln!(module, "  @{holder} = constant ptr blockaddress(@{name}, %{block})");
                }
                let blocks: String = blocks.iter().map(|block| format!("  {block}:\n    unreachable\n")).collect();
                writeln!(module, "  define {convention}void @{name}(){attributes} {{\n    unreachable\n{blocks}  }}")
            }
        };
    }
    module + "...\n"
}

/// The later ones can stand for the earlier.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Global {
    Data,
    Function,
    /// With the blocks whose addresses are taken.
    Defined(BTreeSet<String>),
}

/// Without the attribute that keeps it, the frame pointer would not be reserved.
fn sets_frame_pointer(function: &Function) -> bool {
    function.instrs.ids().any(|instr| {
        let mut defs = function.regs(instr).filter(|(_, it)| it.is_def() && !it.is_implicit());
        function.instr_syntax(instr).flags.contains(MiFlags::FRAME_SETUP)
            && defs.any(|(_, def)| def.physical().is_some_and(|reg| function.subtarget.is_frame_pointer(reg)))
    })
}
