//! What a register or a spill slot holds, in the words of the source.

use itertools::Itertools;
use mir_db::history::Spilled;
use mir_db::names::{Name as Referent, name_at};
use mir_model::ir::{Point, Reg};
use mir_passes::spills::Spill;
use mir_passes::variables::{Name, Names};

use crate::name_hover::quote;
use crate::{Cursor, Spot, View, code, link};

/// What a spill stores, or a reload loads.
pub(crate) struct Held {
    /// One for each of its slots.
    pub(crate) names: Vec<Option<Name<'static>>>,
    pub(crate) was: Option<Spilled>,
}

/// With `follows_history`, a dump's earlier printings are asked too.
pub(crate) fn held_by_spills(view: &View<'_>, spills: &[Spill], follows_history: bool) -> Vec<Held> {
    if spills.is_empty() {
        return Vec::new();
    }
    let mut names = view.names();
    let own = spills.iter().map(|&spill| {
        let values = names.values_of_spill(spill);
        Held { names: values.into_iter().map(|it| Some(names.name(it?)?.into_owned())).collect(), was: None }
    });
    let mut all = own.collect_vec();
    if !follows_history || !view.document.is_dump() {
        return all;
    }
    let origins = view.document.spilled(view.index, &spills.iter().map(|it| it.instr).collect_vec());
    let earlier = origins.iter().flatten().find_map(|it| it.printing).map(|printing| view.document.view(printing));
    let mut earlier_names = earlier.as_ref().map(|view| (view, view.names()));
    for (held, was) in all.iter_mut().zip(origins).filter(|(held, _)| held.names.len() == 1) {
        if !matches!(held.names[0], Some(Name::Variables(_)))
            && let Some(((earlier, names), was)) = earlier_names.as_mut().zip(was.as_ref())
            && let Some(name) = earlier.function.vreg_named(&was.register).and_then(|it| names.name_of_register(it))
        {
            held.names[0] = Some(name.into_owned());
        }
        held.was = was;
    }
    all
}

impl Held {
    /// `` `gain` (%12) ``, as plain text.
    pub(crate) fn label(&self) -> Option<String> {
        self.words(|name| format!("`{}`", quote(name)), |was| was.register.clone())
    }

    pub(crate) fn markdown(&self) -> Option<String> {
        self.words(|name| code(quote(name)), |was| link(&was.register, was.definition.start()))
    }

    fn words(&self, quote: fn(&str) -> String, register: fn(&Spilled) -> String) -> Option<String> {
        let mut each =
            self.names.iter().map(|name| name.as_ref().map_or("a temporary".to_owned(), |it| phrase(it, quote)));
        let names = self.names.iter().any(Option::is_some).then(|| each.join(" and "));
        match (names, self.was.as_ref().map(register)) {
            (Some(names), Some(register)) => Some(format!("{names} ({register})")),
            (names, register) => names.or(register),
        }
    }
}

fn phrase(name: &Name<'_>, quote: fn(&str) -> String) -> String {
    match name {
        Name::Variables(names) => quote(&names[0]),
        Name::Argument(name) => quote(name),
        Name::Constant => "a constant".to_owned(),
        Name::LoadedFrom(name) => format!("a value read from {}", quote(&format!("%ir.{name}"))),
        Name::MadeFrom(names) => format!("a value made from {}", names.iter().map(|it| quote(it)).join(" and ")),
    }
}

/// What `reg` holds at `point`, in Markdown.
pub(crate) fn register_phrase(names: &mut Names<'_>, point: Point, reg: Reg) -> Option<String> {
    let value = names.value_of_register(point, reg)?;
    Some(phrase(&names.name(value).filter(|name| *name != Name::Constant)?, |name| code(quote(name))))
}

pub(super) fn hover(view: &View<'_>, Cursor { offset, spot }: Cursor) -> Option<String> {
    if let Some((Referent::Object(kind, number), _)) = name_at(&view.function, offset) {
        return Some(format!("**Holds** {}", code(quote(&view.debug_info().occupant(kind, number)?))));
    }
    let Spot::Operand(site) = spot else { return None };
    view.function.operand(site).reg()?;
    let mut names = view.names();
    let value = names.value_of_operand(site)?;
    // A definition that is in sight says that better.
    let name = names.name(value).filter(|name| *name != Name::Constant)?;
    let others = if let Name::Variables(all) = &name { &all[1..] } else { &[] };
    let others = (!others.is_empty())
        .then(|| format!(", which is also {}", crate::list(others.iter().map(|it| code(quote(it))))));
    Some(format!("**Holds** {}{}", phrase(&name, |name| code(quote(name))), others.unwrap_or_default()))
}
