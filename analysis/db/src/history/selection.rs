//! Finds functions and passes by the names that people know them by.

use itertools::Itertools;
use mir_model::phrases::list;
use rustc_hash::FxHashSet;

use crate::Document;

/// The name in the source, if `name` is mangled as Rust or C++ does. Rust's has no hash.
pub fn demangled(name: &str) -> Option<String> {
    match rustc_demangle::try_demangle(name) {
        Ok(rust) if name.starts_with('_') => Some(format!("{rust:#}")),
        _ => cpp_name(name, cpp_demangle::DemangleOptions::new()),
    }
}

/// `label` is a name, or a [label](Document::function_label).
pub fn readable_name(label: &str) -> String {
    let (name, _) = without_number(label);
    demangled(name).map_or_else(|| label.to_owned(), |readable| readable + &label[name.len()..])
}

/// `machine-cp,1`, as `llc` and `--pass` take it, for a [run](Document::run) of a pass.
pub fn run_name(pass: &str, run: Option<usize>) -> String {
    run.map_or_else(|| pass.to_owned(), |run| format!("{pass},{run}"))
}

fn without_number(label: &str) -> (&str, Option<usize>) {
    let numbered = label.rsplit_once('#').and_then(|(name, number)| Some((name, Some(number.parse().ok()?))));
    numbered.unwrap_or((label, None))
}

fn cpp_name(name: &str, options: cpp_demangle::DemangleOptions) -> Option<String> {
    // The library would also read `f` as the type `float`.
    name.strip_prefix("_Z")?;
    cpp_demangle::Symbol::new(name).ok()?.demangle_with_options(&options).ok()
}

/// Whether `wanted` is the demangled `name`, or that without its parameters.
fn demangles_to(name: &str, wanted: &str) -> bool {
    let bare = cpp_name(name, cpp_demangle::DemangleOptions::new().no_params().no_return_type());
    let unspaced = |text: &str| text.replace(' ', "");
    demangled(name).into_iter().chain(bare).any(|known| unspaced(&known) == unspaced(wanted))
}

impl Document {
    /// The functions of a name, mangled or not, or all of them. `NAME#2` is the second of that name alone.
    /// The error lists what there is.
    pub fn functions_named(&self, wanted: Option<&str>) -> Result<Vec<usize>, String> {
        let all = 0..self.function_count();
        let Some(wanted) = wanted else { return Ok(all.collect()) };
        let name = |function| self.function_name(function).map_or("", |(name, _)| name);
        let names = all.clone().map(name).unique().collect_vec();
        if let (bare, Some(number)) = without_number(wanted)
            && !names.contains(&wanted)
        {
            let mut named = self.functions_named(Some(bare))?;
            named.retain(|&function| self.occurrence(function) + 1 == number);
            return if named.is_empty() {
                Err(format!("there are not that many functions `{bare}`"))
            } else {
                Ok(named)
            };
        }
        let chosen = match names.contains(&wanted) {
            true => vec![wanted],
            false => names.iter().copied().filter(|name| demangles_to(name, wanted)).collect(),
        };
        match (&*chosen, &*names) {
            (_, []) => Err("there is no machine function".into()),
            ([], _) => {
                Err(format!("there is no function `{wanted}`, only {}", quoted(names.into_iter().map(readable_name))))
            }
            _ => Ok(all.filter(|&function| chosen.contains(&name(function))).collect()),
        }
    }

    /// What selects each function that `printings` belong to, if they belong to several.
    pub fn choices_among(&self, printings: &[usize]) -> Option<String> {
        let labels = printings.iter().map(|&it| readable_name(&self.function_label(it))).unique().collect_vec();
        let with_second: FxHashSet<_> = labels.iter().filter_map(|label| label.strip_suffix("#2")).collect();
        let exact = labels
            .iter()
            .map(|label| if with_second.contains(&**label) { format!("{label}#1") } else { label.clone() });
        (labels.len() > 1).then(|| quoted(exact))
    }

    /// Those of `functions` that a pass made. It goes by its short name, its title, or a part of either that no other
    /// has. `NAME,N` is that pass's printing number N of each function, from 0.
    pub fn made_by(&self, functions: &[usize], wanted: &str) -> Result<Vec<usize>, String> {
        if !self.is_dump() {
            return Err("--pass needs a dump".into());
        }
        let numbered = wanted.rsplit_once(',').and_then(|(name, number)| Some((name, number.parse::<usize>().ok()?)));
        let text = numbered.map_or(wanted, |(name, _)| name).to_lowercase();
        let passes = functions.iter().map(|&function| (function, self.pass(function))).collect_vec();
        let distinct = passes.iter().map(|(_, pass)| pass).unique_by(|pass| &pass.name).collect_vec();
        let having = |test: fn(&str, &str) -> bool| {
            let found =
                distinct.iter().filter(|it| [&it.name, &it.title].iter().any(|it| test(&it.to_lowercase(), &text)));
            found.map(|pass| &pass.name).collect_vec()
        };
        // Passes gain and lose dashes between versions of LLVM.
        let mut names = having(|known, text| known.replace('-', "") == text.replace('-', ""));
        if names.len() > 1 {
            // A pass's title is also that of the printing before it.
            names.retain(|name| !name.starts_with("before "));
        } else if names.is_empty() {
            names = having(|known, text| known.contains(text));
        }
        let name = match *names {
            [name] => name,
            [] => {
                return Err(format!("no pass matches `{wanted}` among {}", quoted(distinct.iter().map(|it| &it.name))));
            }
            _ => return Err(format!("`{wanted}` could be {}", quoted(names.into_iter()))),
        };
        let mut made = passes.iter().filter(|(_, pass)| pass.name == *name).map(|it| it.0).collect_vec();
        if let Some((_, number)) = numbered {
            made.retain(|&function| self.is_printing(function) && self.run(function).unwrap_or(0) == number);
        }
        if made.is_empty() {
            Err(format!("`{name}` is not printed that often; its printings count from 0"))
        } else {
            Ok(made)
        }
    }

    /// What [`Self::made_by`] takes for this printing alone.
    pub fn pass_argument(&self, function: usize) -> String {
        run_name(&self.pass(function).name, self.run(function))
    }
}

fn quoted(names: impl Iterator<Item = impl std::fmt::Display>) -> String {
    list(names.map(|name| format!("`{name}`")).collect_vec().iter())
}
