//! Shows which target and CPU were chosen, and why.

use mir_db::document::detect::{Source, function_target};
use mir_syntax::TextRange;

use super::{Cursor, Document, Feature, Hint, Hints, Spot, View, code, list};
use crate::json::TargetInfo;

pub fn target_info(document: &Document, function: usize) -> TargetInfo {
    let chosen = function_target(document, function);
    let subtarget = &chosen.setup.subtarget;
    TargetInfo {
        arch: subtarget.target().arch_name().to_owned(),
        triple: subtarget.triple().to_owned(),
        triple_source: words(match document.file_target(document.part_of(function)).source {
            Source::Default if !subtarget.triple().is_empty() => Source::Names,
            source => source,
        }),
        cpu: subtarget.cpu().to_owned(),
        cpu_source: words(chosen.cpu_source),
        features: chosen.features,
        cost_cpu: subtarget.cost_cpu(),
        costs_are_estimates: subtarget.costs_are_fallback(),
        llvm_version: subtarget.target().llvm_version(),
    }
}

fn words(source: Source) -> &'static str {
    match source {
        Source::Setting => "from a setting or flag",
        Source::RunLine => "from the RUN line",
        Source::Module => "from the IR module",
        Source::Attribute => "from the function's attributes",
        Source::Names => "inferred from the opcodes and registers",
        Source::Default => "by default",
    }
}

pub(super) const FEATURE: Feature = Feature { hints: &[(Hints::TARGET, hints)], hover, ..Feature::EMPTY };

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let Some(name) = view.name_in(range) else { return };
    let info = target_info(view.document, view.index);
    let label = match (info.arch.as_str(), info.cost_cpu) {
        ("unknown", _) => "unknown target".to_owned(),
        (arch, Some(cpu)) if info.costs_are_estimates => format!("{arch}, estimated as {cpu}"),
        (arch, Some(cpu)) => format!("{arch} {cpu}"),
        (arch, None) => format!("{arch}, no scheduling model"),
    };
    out.push(Hint::new(name, label).ranked(super::Rank::Label));
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    if spot != Spot::Function {
        return;
    }
    let info = target_info(view.document, view.index);
    let mut text = format!("**Function** {}\n\n", code(&view.function.syntax.name));
    if info.arch == "unknown" {
        return out.push(text + "The target is unknown, so only the analyses that need none are shown.");
    }
    let version = info.llvm_version;
    text += &format!("- Target {}, {}, as LLVM {version} describes it\n", code(&info.triple), info.triple_source);
    if !info.cpu.is_empty() {
        text += &format!("- CPU {}, {}\n", code(&info.cpu), info.cpu_source);
    }
    if !info.features.is_empty() {
        let features: Vec<_> = info.features.split(',').map(code).collect();
        text += &format!("- Features {}\n", list(features.into_iter()));
    }
    text += &match info.cost_cpu {
        Some(cpu) if info.costs_are_estimates => {
            format!("- No CPU with a scheduling model is named, so costs are estimates from {}\n", code(cpu))
        }
        Some(cpu) if cpu != info.cpu => format!("- Costs follow the tuning CPU {}\n", code(cpu)),
        Some(_) => String::new(),
        None => "- No scheduling model applies, so costs are rough estimates\n".to_owned(),
    };
    out.push(text);
}
