//! The values and blocks of one IR function, which `%ir.name` and `%ir-block.name` refer to.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token, tokens, unquote};
use crate::{TextRange, range_of};

#[derive(Debug, Default)]
pub struct Locals<'a> {
    names: FxHashMap<Cow<'a, str>, Local>,
    /// The function may have unnamed values or blocks whose numbers are not written.
    pub has_hidden_numbers: bool,
    /// No value or block has this number or a higher one, unless it is written.
    pub number_limit: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub range: TextRange,
    pub is_block: bool,
}

impl Local {
    /// Whether its definition in the module `text` plainly makes it an integer or a floating-point value.
    pub fn is_number(&self, text: &str) -> bool {
        let is_type = |word: &str| {
            let word = word.trim_end_matches(',');
            matches!(word, "half" | "float" | "double")
                || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
        };
        let mut after = text[self.range.end().into()..].split_ascii_whitespace();
        match (after.next(), after.next()) {
            (Some("="), Some("load")) => after.next().is_some_and(|ty| ty.ends_with(',') && is_type(ty)),
            (Some("="), Some(opcode)) => ARITHMETIC.contains(&opcode),
            _ if self.is_block => false,
            _ => text[..self.range.start().into()].trim_ascii_end().rsplit([' ', '(', ',']).next().is_some_and(is_type),
        }
    }
}

const ARITHMETIC: &[&str] = &[
    "add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "icmp", "fcmp", "fadd", "fsub", "fmul", "fdiv",
    "zext", "sext", "trunc", "ptrtoint",
];

const TERMINATORS: &[&str] = &["br", "ret", "unreachable", "switch", "indirectbr", "resume"];

impl<'a> Locals<'a> {
    /// `definition` is a [`Global`](super::Global)'s, in the module `text`.
    pub fn parse(text: &'a str, definition: TextRange) -> Self {
        let mut locals = Self::default();
        // Compiler output defines a name in about every 64 bytes.
        locals.names.reserve((usize::from(definition.len()) / 64).min(1 << 16));
        let mut tokens = tokens(&text[definition]);
        let unnamed = locals.parameters(text, &mut tokens);
        let Some(brace) = tokens.find(|token| token.text == "{") else { return locals };
        // Whether the next statement starts a block, and whether that is the entry block.
        let (mut needs_label, mut is_entry) = (true, true);
        let mut depth = 0usize;
        let mut at_start = true;
        while let Some(token) = tokens.next() {
            let starts_statement = at_start && depth == 0;
            at_start = matches!(token.kind, Kind::LineEnd | Kind::Label);
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close => depth = depth.saturating_sub(1),
                Kind::Label if depth == 0 => {
                    locals.add(text, &token.text[..token.text.len() - 1], 0, true);
                    (needs_label, is_entry) = (false, false);
                }
                Kind::Local if tokens.take_equals() => {
                    locals.add(text, token.text, 1, false);
                    tokens.skip_operands();
                }
                Kind::Word if starts_statement => {
                    let mut line = tokens.clone().take_while(|next| next.kind != Kind::LineEnd);
                    let has_no_value = TERMINATORS.contains(&token.text)
                        || matches!(token.text, "store" | "fence")
                        || line.any(|next| next.text == "void");
                    locals.number_limit += u32::from(!has_no_value);
                    if matches!(token.text, "store" | "br" | "call" | "tail") {
                        tokens.skip_operands();
                    }
                }
                _ => {}
            }
            if starts_statement && matches!(token.kind, Kind::Word | Kind::Local) {
                if is_entry {
                    let entry = Local { range: range_of(text, brace.text), is_block: true };
                    locals.names.insert(unnamed.to_string().into(), entry);
                }
                locals.number_limit += u32::from(needs_label && !is_entry);
                (needs_label, is_entry) = (TERMINATORS.contains(&token.text), false);
            }
        }
        locals.has_hidden_numbers = locals.number_limit > 0;
        locals.number_limit +=
            locals.names.keys().filter(|name| name.starts_with(|c: char| c.is_ascii_digit())).count() as u32;
        locals
    }

    /// The names of the parameters, if each is a scalar that fits one register of `bits`. `definition` is as above.
    pub fn scalar_parameters(text: &'a str, definition: TextRange, bits: u32) -> Option<Vec<Cow<'a, str>>> {
        let mut depth = 0;
        let inside = tokens(&text[definition]).map_while(|token| {
            depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
            (depth > 0).then_some((depth, token))
        });
        let list: Vec<_> = inside.skip(1).collect();
        let name = |parameter: &[(i32, Token<'a>)]| {
            let [(_, ty), .., (_, name)] = parameter else { return None };
            let size = if matches!(ty.text, "ptr" | "float") {
                bits
            } else if ty.text == "double" {
                64
            } else {
                ty.text.strip_prefix('i')?.parse().ok()?
            };
            (size <= bits && name.kind == Kind::Local).then(|| unquote(&name.text[1..]))
        };
        list.split(|(depth, token)| *depth == 1 && token.kind == Kind::Comma).map(name).collect()
    }

    /// The value or block `name`, given without sigil or quotes.
    pub fn get(&self, name: &str) -> Option<Local> {
        self.names.get(name).copied()
    }

    /// The names of the blocks, or of the values, sorted.
    pub fn names(&self, of_blocks: bool) -> Vec<&str> {
        let mut names: Vec<_> =
            self.names.iter().filter(|(_, local)| local.is_block == of_blocks).map(|(name, _)| &**name).collect();
        names.sort_unstable();
        names
    }

    /// Adds the parameters, and returns how many have a number for a name.
    fn parameters(&mut self, text: &'a str, tokens: &mut impl Iterator<Item = Token<'a>>) -> u32 {
        let mut depth = 0usize;
        let mut unnamed = 0;
        // The last token of the current parameter, and how many it has.
        let mut last = None::<Token<'a>>;
        let mut length = 0;
        for token in tokens.filter(|token| token.kind != Kind::LineEnd) {
            let ends_parameter = depth == 1 && matches!(token.kind, Kind::Comma | Kind::Close);
            match if ends_parameter { last } else { None } {
                Some(name) if name.kind == Kind::Local && length > 1 => {
                    unnamed += u32::from(name.text[1..].parse::<u32>().is_ok());
                    self.add(text, name.text, 1, false);
                }
                Some(ty) if ty.text != "..." => {
                    let parameter = Local { range: range_of(text, ty.text), is_block: false };
                    self.names.insert(unnamed.to_string().into(), parameter);
                    unnamed += 1;
                }
                _ => {}
            }
            (last, length) = if ends_parameter || depth == 0 { (None, 0) } else { (Some(token), length + 1) };
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close if depth <= 1 => break,
                Kind::Close => depth -= 1,
                _ => {}
            }
        }
        unnamed
    }

    fn add(&mut self, text: &str, written: &'a str, sigil: usize, is_block: bool) {
        self.names.insert(unquote(&written[sigil..]), Local { range: range_of(text, written), is_block });
    }
}
