//! The printings of one function of a large dump, as texts that an editor can open with all its features.

use std::ops::Range;

use itertools::Itertools;
use mir_syntax::TextRange;

use crate::Document;

/// VS Code switches hints and colours off from 20 MB or 300,000 lines.
const PAGE_BYTES: usize = 16 << 20;
const PAGE_LINES: usize = 250_000;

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
        let mut text = self.module_excerpt(function).unwrap_or_default();
        for printing in self.printings(function) {
            if (page > 0 && printing < own[0]) || (!is_last && printing > own[own.len() - 1]) {
                continue;
            }
            let banner = self.banner_text(printing).map(|banner| format!("{banner}\n"));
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

    /// As it is read, without any prefix.
    fn banner_text(&self, printing: usize) -> Option<&str> {
        let range = self.banner(printing)?.range;
        let (start, chunk) = self.chunk_at(range.start());
        Some(&chunk.text[range - start])
    }

    /// The lines of a printed IR module that give the function its triple, CPU and features.
    fn module_excerpt(&self, function: usize) -> Option<String> {
        let (_, chunk, module) = self.module(self.part_of(function))?;
        let mut text = format!("*** IR Dump At Start ***\ntarget triple = \"{}\"\n", module.triple.as_ref()?);
        if let Some(global) = self.function_name(function).and_then(|(name, _)| module.global(name)) {
            let line = |range: TextRange| mir_syntax::line_at(&chunk.text, range.start()).text;
            text.extend([line(global.range), "\n}\n"]);
            text.extend(module.groups_of(global).flat_map(|group| [line(group), "\n"]));
        }
        Some(text)
    }
}
