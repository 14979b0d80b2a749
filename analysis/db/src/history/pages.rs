//! The printings of one function of a large dump, as texts that an editor can open with all its features.

use std::ops::Range;

use itertools::Itertools;

use crate::Document;

/// VS Code switches hints and colours off from 20 MB or 300,000 lines.
const PAGE_BYTES: usize = 16 << 20;
const PAGE_LINES: usize = 250_000;
/// What that leaves for the IR.
const IR_BYTES: usize = 3 << 20;
const IR_LINES: usize = 45_000;

/// The printings of a function that its pages show, and which of those each page has.
struct Pages {
    shown: Vec<usize>,
    bounds: Vec<Range<usize>>,
}

impl Document {
    /// The first and the last printing on each of a function's pages.
    pub fn page_ends(&self, function: usize) -> Vec<[usize; 2]> {
        let Pages { shown, bounds } = self.pages(function);
        bounds.into_iter().map(|page| [shown[page.start], shown[page.end - 1]]).collect()
    }

    /// A dump of one function. A printing that is left out keeps its banner.
    pub fn page(&self, function: usize, page: usize) -> Option<String> {
        let Pages { shown, bounds } = self.pages(function);
        let is_last = page + 1 == bounds.len();
        let own = &shown[bounds.get(page)?.clone()];
        let mut text = self.module_excerpt(function).unwrap_or_default() + &self.ir_excerpt(function, page > 0);
        for printing in self.printings(function) {
            if (page > 0 && printing < own[0]) || (!is_last && printing > own[own.len() - 1]) {
                continue;
            }
            let banner = self.banner(printing).map(|banner| format!("{}\n", self.text_at(banner.range)));
            text.extend(banner);
            match own.binary_search(&printing) {
                Ok(_) => text.extend([self.function_chunk(printing).1.text.trim_ascii_end(), "\n\n"]),
                Err(_) => text += "# The pass changed nothing.\n\n",
            }
        }
        Some(text)
    }

    /// Repeats are left out only if that is needed. Each page starts with the last printing of the one before.
    fn pages(&self, function: usize) -> Pages {
        let size = |&printing: &usize| {
            let text = self.function_chunk(printing).1.text.as_bytes();
            let lines = memchr::memchr2_iter(b'\n', b'\r', text).count();
            (text.len() as f64 / PAGE_BYTES as f64).max(lines as f64 / PAGE_LINES as f64)
        };
        let mut shown = self.printings(function).collect_vec();
        if shown.iter().map(size).sum::<f64>() > 1.0 {
            shown.retain(|&printing| {
                let is_before = self.banner(printing).is_some_and(|banner| banner.is_before);
                let twin = if is_before { self.next(printing) } else { self.previous(printing) };
                // Of a pass's input and its output, the output tells that it was idle.
                twin.is_none_or(|twin| !self.are_same(printing, twin)) || self.previous(printing).is_none()
            });
        }
        let sizes = shown.iter().map(size).collect_vec();
        let mut bounds = Vec::new();
        let mut start = 0;
        let mut filled = 0.0;
        for (position, size) in sizes.iter().enumerate() {
            if filled + size > 1.0 && position > start + 1 {
                bounds.push(start..position);
                (start, filled) = (position - 1, sizes[position - 1]);
            }
            filled += size;
        }
        bounds.extend((!shown.is_empty()).then_some(start..shown.len()));
        Pages { shown, bounds }
    }

    /// The dump's record, and the lines of a printed IR module that give the function its triple, CPU and features.
    fn module_excerpt(&self, function: usize) -> Option<String> {
        let (_, chunk, module) = self.module(self.part_of(function))?;
        let global = self.function_name(function).and_then(|(name, _)| module.global(name));
        let head = self.record(function).map_or("*** IR Dump At Start ***\n".to_owned(), |record| record.to_string());
        Some(head + &module.outline(&chunk.text, global.into_iter()))
    }

    /// The IR after each pass that changed it, or only the last if `is_short` or if there is no room for them.
    fn ir_excerpt(&self, function: usize, is_short: bool) -> String {
        let steps = self.ir_steps(function);
        let texts = steps.iter().map(|it| self.text_at(it.range));
        let lines: usize = texts.clone().map(|text| memchr::memchr_iter(b'\n', text.as_bytes()).count()).sum();
        let fits = !is_short && texts.map(str::len).sum::<usize>() <= IR_BYTES && lines <= IR_LINES;
        let shown = steps.iter().skip(if fits { 0 } else { steps.len().saturating_sub(1) });
        shown.map(|step| format!("*** IR Dump After {} ***\n{}\n", step.pass, self.text_at(step.range))).collect()
    }
}
