//! What LLVM's MIR parser checks beyond syntax: that names exist, and that what is said of them agrees.
//!
//! A name that the target lacks is a warning, since another LLVM may have it. A name that the file lacks is an error.

mod call_site;
mod check;
mod conflicting_class;
mod conflicting_type;
mod function_names;
mod header;
mod invalid_tie;
mod ir_scope;
mod misplaced_flag;
mod missing_class;
mod missing_implicit;
mod missing_type;
mod name_mismatch;
mod redefinition;
mod suggest;
mod unallocatable_class;
mod undefined_block;
mod undefined_ir_name;
mod undefined_metadata;
mod undefined_object;
mod unknown_class;
mod unknown_flag;
mod unknown_intrinsic;
mod unknown_opcode;
mod unknown_operand;
mod unknown_register;
mod unknown_subreg;
mod wrong_referent;
mod wrong_sigil;

use check::Check;
pub(crate) use function_names::across_functions;
use mir_model::cancel::checkpoint;
use mir_passes::Facts;
pub(super) use wrong_sigil::is_meant_as_physical;

pub(crate) use self::check::suggesting;
pub use self::suggest::{Dictionary, Vocabulary};
use super::IrModule;
use crate::{Code, Diagnostic, Severity, TextEdit};

type Rule = (&'static [&'static Code], fn(&mut Check<'_>));

/// These apply to dumps too, where they tell that another LLVM printed the text.
const OF_ANY_TEXT: &[Rule] = &[
    (&[&unknown_opcode::CODE], unknown_opcode::check),
    (&[&unknown_register::CODE], unknown_register::check),
    (&[&unknown_class::CODE], unknown_class::check),
    (&[&unknown_subreg::CODE], unknown_subreg::check),
];

/// The header comes first, because an error there excuses what the body then seems to lack.
const OF_FILES: &[Rule] = &[
    (&[&header::UNKNOWN_KEY, &header::MISSING_KEY, &header::INVALID_VALUE], header::check),
    (&[&unknown_flag::CODE], unknown_flag::check),
    (&[&unknown_intrinsic::CODE], unknown_intrinsic::check),
    (&[&unknown_operand::CODE], unknown_operand::check),
    (&[&wrong_sigil::CODE], wrong_sigil::check),
    (&[&misplaced_flag::CODE], misplaced_flag::check),
    (&[&redefinition::CODE], redefinition::check),
    (&[&undefined_block::CODE], undefined_block::check),
    (&[&undefined_object::CODE], undefined_object::check),
    (&[&undefined_metadata::CODE], undefined_metadata::check),
    (&[&undefined_ir_name::CODE], undefined_ir_name::check),
    (&[&name_mismatch::CODE], name_mismatch::check),
    (&[&wrong_referent::CODE], wrong_referent::check),
    (&[&conflicting_class::CODE], conflicting_class::check),
    (&[&conflicting_type::CODE], conflicting_type::check),
    (&[&missing_class::CODE], missing_class::check),
    (&[&missing_type::CODE], missing_type::check),
    (&[&unallocatable_class::CODE], unallocatable_class::check),
    (&[&missing_implicit::CODE], missing_implicit::check),
    (&[&invalid_tie::CODE], invalid_tie::check),
    (&[&call_site::CODE], call_site::check),
];

pub fn codes() -> Vec<&'static Code> {
    OF_ANY_TEXT.iter().chain(OF_FILES).flat_map(|rule| rule.0).copied().collect()
}

pub fn check(facts: &Facts, module: IrModule<'_>, out: &mut Vec<Diagnostic>) {
    let mut check = Check::new(&facts.function, module, out);
    if redefinition::is_two_functions(&mut check) {
        return;
    }
    let of_files = if check.syntax.is_dump { &[] } else { OF_FILES };
    for (_, run) in OF_ANY_TEXT.iter().chain(of_files) {
        checkpoint();
        run(&mut check);
    }
}

#[cfg(test)]
mod testing {
    use mir_testing::check_diagnostics;

    use super::*;

    /// Compares the diagnostics of the parser and of this module with the carets in `source`.
    #[track_caller]
    pub(super) fn check(source: &str) {
        check_diagnostics(source, |found| {
            codes().iter().any(|code| code.name == found.code)
                || matches!(found.code, "syntax-error" | "invalid-yaml" | "unsupported-syntax")
        });
    }

    /// The same for an x86-64 function `f` with the given IR module, which may be empty, and YAML entries.
    #[track_caller]
    pub(super) fn check_with(module: &str, entries: &str) {
        let module = if module.is_empty() { String::new() } else { format!("--- |\n  {module}\n...\n") };
        let entries = mir_testing::file(entries);
        check(&format!("# RUN: llc -mtriple=x86_64-- %s\n{module}---\nname: f\n{entries}"));
    }
}
