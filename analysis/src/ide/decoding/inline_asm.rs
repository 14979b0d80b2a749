//! The flag words of `INLINEASM`: one for the statement, then one before each group of operands.

use std::fmt::Write;

use super::{is_explained, operand_text};
use crate::ide::markup::code;
use crate::ids::{Id, InstrId};
use crate::ir::{Function, Role, Site};
use crate::target::{ClassId, Target};
use crate::wording::plural;

/// The position of the statement's word. The groups follow it.
const STATEMENT: usize = 1;
/// How many words a hint decodes.
const SHOWN: usize = 4;

/// By bit.
const PROPERTIES: [&str; 7] =
    ["side effects", "aligns the stack", "Intel syntax", "may load", "may store", "convergent", "may unwind"];
/// By the low three bits of a group's word, from 1.
const KINDS: [&str; 7] = ["use", "def", "early-clobber def", "clobber", "immediate", "memory", "function"];
const MEMORY: usize = 6;
/// By LLVM's `ConstraintCode`, from 1.
const CONSTRAINTS: [&str; 28] = [
    "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut", "Uv", "Uy", "X", "Z", "ZB",
    "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];

#[derive(Clone, Copy)]
struct Group {
    /// The position of its word.
    index: usize,
    word: u32,
}

/// `llc` writes a comment after each word, so only words that were typed bare get a hint.
pub(super) fn hint(function: &Function, instr: InstrId) -> Option<String> {
    let statement = statement_word(function, instr)?;
    let mut words = Vec::new();
    if !is_explained(function, instr, STATEMENT) {
        words.extend(properties(statement).map(String::from));
    }
    for group in groups(function, instr).filter(|group| !is_explained(function, instr, group.index)) {
        let operand = operand_text(function, instr, group.index + 1);
        words.push(format!("{} {operand}", group.kind()?).trim_end().into());
    }
    if words.len() > SHOWN {
        words.splice(SHOWN.., ["…".into()]);
    }
    (!words.is_empty()).then(|| words.join(", "))
}

pub(super) fn hover(function: &Function, site: Site) -> Option<String> {
    let statement = statement_word(function, site.instr)?;
    if site.index as usize == STATEMENT {
        let all = properties(statement).collect::<Vec<_>>().join(", ");
        return Some(format!(
            "**Inline assembly**: {}",
            if all.is_empty() { "no effects but its operands" } else { &all }
        ));
    }
    let group = groups(function, site.instr).find(|group| group.index == site.index as usize)?;
    let mut text =
        format!("**Inline-assembly operand**: {}, in the next {}", group.kind()?, plural(group.len(), "operand"));
    group.describe_constraint(function.target(), &mut text);
    Some(text)
}

fn statement_word(function: &Function, instr: InstrId) -> Option<i64> {
    function.operands(instr).get(STATEMENT)?.imm().filter(|_| function.instrs[instr].role == Role::InlineAsm)
}

fn properties(word: i64) -> impl Iterator<Item = &'static str> {
    PROPERTIES.into_iter().enumerate().filter_map(move |(bit, name)| (word >> bit & 1 != 0).then_some(name))
}

fn groups(function: &Function, instr: InstrId) -> impl Iterator<Item = Group> {
    let at = move |index: usize| Some(Group { index, word: function.operands(instr).get(index)?.imm()? as u32 });
    std::iter::successors(at(STATEMENT + 1), move |group| at(group.index + 1 + group.len()))
}

impl Group {
    fn kind(self) -> Option<&'static str> {
        Some(KINDS[(self.word as usize & 7).checked_sub(1)?])
    }

    fn len(self) -> usize {
        self.word as usize >> 3 & 0x1fff
    }

    /// The upper half of the word is a tie, a memory constraint or a register class.
    fn describe_constraint(self, target: &Target, text: &mut String) {
        let data = self.word as usize >> 16 & 0x7fff;
        if self.word >> 31 != 0 {
            _ = write!(text, "\n- Tied to the assembly's operand `${data}`");
        } else if self.word as usize & 7 >= MEMORY {
            let letters = data.checked_sub(1).and_then(|code| CONSTRAINTS.get(code));
            text.extend(letters.map(|letters| format!("\n- Constraint `{letters}`")));
        } else if let Some(class) = (data & 0x3fff).checked_sub(1) {
            _ = write!(text, "\n- Register class number {class}");
            if class < target.num_classes() {
                let name = code(target.class_name(ClassId::new(class)));
                _ = write!(text, ", which in LLVM {} is {name}", target.llvm_version());
            }
            text.extend((data & 0x4000 != 0).then_some("\n- May be folded into a memory operand"));
        }
    }
}
