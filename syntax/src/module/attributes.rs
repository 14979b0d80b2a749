//! The attributes of a function, on its own line and in its groups.

use super::lexer::{Kind, Token, unquote};

const HARMLESS_STRINGS: [&str; 5] =
    ["target-cpu", "target-features", "min-legal-vector-width", "no-trapping-math", "stack-protector-buffer-size"];

/// Those of one `define` line or one group.
#[derive(Debug, Default)]
pub(super) struct AttributeList {
    /// Keywords, such as `optnone` or a calling convention.
    words: Vec<Box<str>>,
    /// `"key"="value"`, or `"key"` with an empty value.
    strings: Vec<(Box<str>, Box<str>)>,
}

/// The default has none, as for a function without IR.
#[derive(Clone, Debug, Default)]
pub struct Attributes<'a>(pub(super) Vec<&'a AttributeList>);

impl AttributeList {
    pub(super) fn new(tokens: &[Token<'_>]) -> Self {
        let mut list = Self::default();
        let mut rest = tokens;
        while let [first, after @ ..] = rest {
            rest = after;
            match (first.kind, after) {
                (Kind::String, [equals, value, after @ ..]) if equals.kind == Kind::Equals => {
                    list.strings.push((unquote(first.text).into(), unquote(value.text).into()));
                    rest = after;
                }
                (Kind::String, _) => list.strings.push((unquote(first.text).into(), Box::default())),
                (Kind::Word, _) if !list.words.iter().any(|word| **word == *first.text) => {
                    list.words.push(first.text.into())
                }
                _ => {}
            }
        }
        list
    }
}

impl<'a> Attributes<'a> {
    /// The value of a string attribute, such as `target-cpu`.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().flat_map(|list| &list.strings).find(|(own, _)| **own == *key).map(|(_, value)| &**value)
    }

    /// The keywords, with those of the parameters' types.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(|list| &list.words).map(|word| &**word)
    }

    /// Whether code generation does the same for a function without any, given the CPU and the features. In doubt it
    /// does not.
    pub fn are_plain(&self) -> bool {
        let is_harmless_word = |word: &str| match word {
            "optnone" | "optsize" | "minsize" | "naked" | "personality" | "strictfp" | "gc" | "noredzone" | "..." => {
                false
            }
            "dso_local" | "local_unnamed_addr" | "unnamed_addr" | "linkonce_odr" | "weak_odr" => true,
            _ => {
                word.starts_with("dead_on")
                    || !(word.contains('_') || word.starts_with("ssp") || word.starts_with("swift"))
            }
        };
        let is_harmless_string = |(key, value): &(Box<str>, Box<str>)| match &**key {
            "frame-pointer" => **value == *"none",
            "tune-cpu" => **value == *"generic" || self.get("target-cpu") == Some(value),
            key => HARMLESS_STRINGS.contains(&key),
        };
        !self.has_own_convention()
            && self.words().all(is_harmless_word)
            && self.0.iter().flat_map(|list| &list.strings).all(is_harmless_string)
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// Whether it may preserve other registers than a C function does, by its calling convention or as an interrupt
    /// handler.
    pub fn has_own_convention(&self) -> bool {
        let is_convention = |word: &str| match word {
            "ccc" | "fastcc" | "arm_aapcscc" | "arm_aapcs_vfpcc" => false,
            // Passing a scalable vector selects a vector calling convention.
            "vscale" => true,
            // A convention is a keyword such as `preserve_mostcc` or `aarch64_vector_pcs`, or `cc` and a number.
            _ => {
                word.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("cc")
                    || ["_pcs", "_gfx", "_chain", "_preservemost"].iter().any(|part| word.contains(part))
            }
        };
        let saves_more = |key: &str| key.contains("interrupt") || key == "no_caller_saved_registers";
        self.words().any(is_convention)
            || self.0.iter().flat_map(|list| &list.strings).any(|(key, _)| saves_more(key))
            || self.get("target-features").is_some_and(|features| features.contains("+call-saved-"))
    }
}
