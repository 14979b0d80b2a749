//! Replaces and renames virtual registers.

use std::collections::BTreeSet;

use itertools::Itertools;
use mir_model::ir::{RegClass, Site, VReg};
use mir_passes::cse::common_class;
use mir_syntax::ast::{RefKind, RegFlags};
use mir_syntax::{TextRange, range_of};

use super::{FunctionEditor, TextEdit};
use crate::names::header_references;

impl FunctionEditor<'_> {
    /// Gives `kept` the uses of `removed`, and a class that suits them all. The definition of `removed` must be erased.
    pub fn replace_register(&mut self, removed: VReg, kept: VReg) {
        self.replacements.insert(removed, kept);
    }

    /// `name` is what follows the `%`. Only a numbered register can have a row, or be named in the header.
    pub fn rename_register(&mut self, vreg: VReg, name: &str) {
        if name.parse::<u32>().is_err() {
            self.rowless.insert(vreg);
        }
        self.names.insert(vreg, name.to_owned());
    }

    pub(super) fn write_registers(&mut self) {
        let function = self.function;
        let in_header = self.header_mentions();
        for &(vreg, range) in &in_header {
            self.write_name(range, vreg);
        }
        let in_header: BTreeSet<_> = in_header.into_iter().map(|(vreg, _)| self.survivor(vreg)).collect();
        let of_erased = self.erased.iter().flat_map(|&it| function.regs(it)).filter_map(|(_, operand)| operand.vreg());
        let changed =
            [self.replacements.keys().collect_vec(), self.names.keys().collect(), self.rowless.iter().collect()];
        let touched = changed.into_iter().flatten().copied().chain(of_erased).map(|vreg| (self.survivor(vreg), vreg));
        let touched: BTreeSet<_> = touched.flat_map(|pair| [pair, (pair.0, pair.0)]).collect();
        for (kept, members) in &touched.into_iter().chunk_by(|pair| pair.0) {
            self.write_register(kept, &members.map(|pair| pair.1).collect_vec(), in_header.contains(&kept));
        }
    }

    /// `members` are `kept` and the registers that it replaces.
    fn write_register(&mut self, kept: VReg, members: &[VReg], is_in_header: bool) {
        let function = self.function;
        let sites = members.iter().flat_map(|&vreg| function.sites(vreg));
        let is_gone = |site: Site| {
            self.erased.contains(&site.instr)
                || (self.constants.contains(&site.instr) && !function.reg_at(site).is_def())
        };
        let mut sites = sites.filter(|&site| !is_gone(site)).collect_vec();
        sites.sort_by_key(|&site| (!function.reg_at(site).is_def(), site));
        self.rowless.extend(members.iter().filter(|&&vreg| vreg != kept));
        let lost_defs = !function.defs(kept).is_empty() && !sites.iter().any(|&site| function.reg_at(site).is_def());
        if lost_defs {
            sites.extract_if(.., |site| function.is_debug(site.instr)).collect_vec().into_iter().for_each(|site| {
                self.edits.push(TextEdit::replace(self.operand_range(site), "$noreg"));
            });
            self.rowless.extend((sites.is_empty() && !is_in_header).then_some(kept));
        }
        for &site in &sites {
            self.write_name(function.name_range(site), kept);
        }
        if let Some(row) = function.vreg_row(kept) {
            self.write_name(row.id, kept);
        }
        let is_gained = |&site: &Site| function.reg_at(site).vreg() != Some(kept) && function.reg_at(site).reads();
        if sites.iter().any(is_gained) {
            sites.iter().for_each(|&site| self.clear_register_flags(site, RegFlags::DEAD | RegFlags::KILLED));
        }
        self.write_class(kept, members, &sites);
    }

    /// Makes each statement of the class give one that suits all `members`, and sees to it that one is left.
    fn write_class(&mut self, kept: VReg, members: &[VReg], sites: &[Site]) {
        let function = self.function;
        let own = function.vregs[kept].class;
        let class = members
            .iter()
            .fold(own, |class, &it| common_class(function, class, function.vregs[it].class).unwrap_or(class));
        let name = match class {
            RegClass::Class(class) => function.target().class_name(class),
            RegClass::Bank(bank) => function.target().bank_name(bank),
            RegClass::Unknown(name) => &function.text[name],
            RegClass::Generic => "_",
            RegClass::Unstated => return,
        };
        let in_row = if self.keeps_row(kept) { function.vreg_row(kept).and_then(|row| row.class) } else { None };
        let statements =
            sites.iter().filter_map(|&site| function.register_syntax(site).class).chain(in_row).collect_vec();
        if members.len() > 1 {
            self.edits.extend(statements.iter().map(|&range| TextEdit::replace(range, name)));
        }
        if let ([], [first, ..]) = (&statements[..], sites) {
            let written = function.register_syntax(*first);
            self.edits.push(TextEdit::insert(written.subreg.unwrap_or(written.name).end(), format!(":{name}")));
        }
    }

    /// Makes the mention at `range`, with a `%` or without, name what has become of `vreg`.
    fn write_name(&mut self, range: TextRange, vreg: VReg) {
        let text = &self.function.text;
        let vreg = self.survivor(vreg);
        let bare = range_of(text, text[range].trim_start_matches('%'));
        let written = || self.function.vreg_name(vreg).to_string();
        match self.names.get(&vreg) {
            Some(name) => self.edits.push(TextEdit::replace(bare, name)),
            None if bare != range && text[range] != written() => self.edits.push(TextEdit::replace(range, written())),
            None => {}
        }
    }

    /// The register that has the uses of `vreg` in the end.
    fn survivor(&self, vreg: VReg) -> VReg {
        let chain = std::iter::successors(Some(vreg), |vreg| self.replacements.get(vreg).copied());
        chain.take(self.replacements.len() + 1).last().unwrap_or(vreg)
    }

    /// Such as another register's `preferred-register`.
    fn header_mentions(&self) -> Vec<(VReg, TextRange)> {
        let function = self.function;
        if self.erased.is_empty() && self.names.is_empty() && self.replacements.is_empty() {
            return Vec::new();
        }
        let all = header_references(function).into_iter().filter(|it| it.kind == RefKind::VirtualRegister);
        all.filter_map(|it| Some((function.vreg_named(&function.text[it.range])?, it.range))).collect()
    }
}
