//! Tells apart the functions that share a name, such as the static functions of two modules in one log.
//!
//! A printing continues the last function of its name and target, unless it shows that the pipeline has started again.

use mir_syntax::{Banner, ChunkKind};

use super::{Document, pipeline};

impl Document {
    /// Which of the functions with its name this is a printing of, from 0.
    pub fn occurrence(&self, function: usize) -> usize {
        let all = self.same_named(function);
        let numbers = self.layout().occurrences[all[0]].get_or_init(|| self.number_occurrences(all));
        numbers[all.partition_point(|&other| other < function)]
    }

    /// The function's name, with `#2` for the second of that name. [`Self::functions_named`] takes it.
    pub fn function_label(&self, function: usize) -> String {
        label(self.function_name(function).map_or("", |(name, _)| name), self.occurrence(function))
    }

    fn number_occurrences(&self, all: &[usize]) -> Box<[usize]> {
        // The first banner and the latest printing of each.
        let mut found: Vec<(Option<Banner>, usize)> = Vec::new();
        let number = |&printing: &usize| {
            if self.is_excerpt(printing) || all.len() == 1 {
                return 0;
            }
            let target = |printing| self.setup(printing).subtarget.target();
            let last = found.iter().rposition(|&(_, latest)| std::ptr::eq(target(latest), target(printing)));
            match last {
                Some(last) if !self.starts_again(&found[last], printing) => {
                    found[last].1 = printing;
                    last
                }
                _ => {
                    found.push((self.banner(printing), printing));
                    found.len() - 1
                }
            }
        };
        all.iter().map(number).collect()
    }

    fn starts_again(&self, &(ref opening, latest): &(Option<Banner>, usize), printing: usize) -> bool {
        let [before, now] = [latest, printing].map(|it| self.function_chunk(it).1);
        if before.kind != ChunkKind::Dumped || now.kind != ChunkKind::Dumped {
            return before.kind == now.kind && !self.is_dump();
        }
        let modules = [latest, printing].map(|it| self.part_of(it).module);
        if matches!(modules, [Some(a), Some(b)] if a != b) {
            return true;
        }
        // No pass brings SSA form back.
        if [before, now].map(|it| mir_syntax::heading_properties(&it.text).is_ssa == Some(true)) == [false, true] {
            return true;
        }
        let Some((opening, own)) = opening.as_ref().zip(self.banner(printing)) else { return false };
        let setup = self.setup(printing);
        (opening.short_name(), opening.is_before) == (own.short_name(), own.is_before)
            && !(self.follows_closely(latest, printing)
                && pipeline::may_repeat(&own, &self.options.targets, setup.subtarget.target()))
    }

    /// Whether only blank lines and a banner lie between two printings.
    fn follows_closely(&self, earlier: usize, later: usize) -> bool {
        let [from, to] = [earlier, later].map(|it| self.layout().functions[it]);
        let mut between = self.chunks[from + 1..to].iter();
        between.all(|(_, chunk)| {
            chunk.kind == ChunkKind::Blank || chunk.kind == ChunkKind::Banner && chunk.text.starts_with(['#', ';'])
        })
    }
}

/// `name`, with `#2` for the `occurrence` 1.
fn label(name: &str, occurrence: usize) -> String {
    if occurrence == 0 { name.to_owned() } else { format!("{name}#{}", occurrence + 1) }
}
