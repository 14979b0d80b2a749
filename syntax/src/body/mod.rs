//! A function's body, line by line: blocks, their lists, instructions and bundles.

mod explain;
mod grammar;
pub(crate) mod known_lines;
pub(crate) mod reuse;
mod salvage;

use std::cell::LazyCell;

use chumsky::error::{EmptyErr, Rich};
use chumsky::inspector::SimpleState;
use grammar::{Grammar, State, Statement, Tokens};
use known_lines::{Known, ParsedLine};

use crate::TextRange;
use crate::ast::{
    ASM_KINDS, ASM_PROPERTIES, Block, BlockFlags, Bundle, Diagnostic, DiagnosticKind, Function, Instr, MiFlags,
    RefKind, Reference,
};
use crate::lexer::{Kinds, REFERENCES, Token, TokenKind, cover, tokens};
use crate::lines::Line;

/// A grammar borrows its tokens, so lines are lexed in batches, with a grammar for each.
const BATCH_TOKENS: usize = 1 << 13;
/// Room is made ahead for this much of a body at most.
const RESERVED_BYTES: usize = 1 << 24;

/// Makes room for what the function's body will hold.
pub(crate) fn reserve(function: &mut Function) {
    // Compiler output is about this dense.
    function.instrs.reserve(reserved_bytes(function) / 48);
    function.operands.reserve(reserved_bytes(function) / 14);
    function.lines.reserve(if function.is_dump { reserved_bytes(function) / 48 } else { 0 });
}

fn reserved_bytes(function: &Function) -> usize {
    function.body.map_or(0, |body| usize::from(body.len()).min(RESERVED_BYTES))
}

pub(crate) enum Input<'a> {
    New(Line<'a>),
    Known(Known<'a>),
}

/// A line of a batch.
enum Lexed<'a> {
    /// Its tokens end at `end`, and have at most `kinds`.
    New {
        line: Line<'a>,
        comment: Option<TextRange>,
        end: usize,
        kinds: Kinds,
    },
    Known(Known<'a>),
}

/// Adds the blocks and instructions of `lines` to `function`.
pub(crate) fn parse<'a>(function: Function, lines: impl Iterator<Item = Input<'a>>) -> Function {
    let mut body = Body { state: SimpleState(Box::new(function)), open_bundle: None, nested_bundles: 0, parsed: None };
    let mut lines = lines.peekable();
    let mut batch = Vec::with_capacity((reserved_bytes(&body.state) / 4).min(BATCH_TOKENS + 64));
    let mut lexed = Vec::new();
    while lines.peek().is_some() {
        while batch.len() < BATCH_TOKENS
            && let Some(line) = lines.next()
        {
            let function = &mut *body.state.0;
            lexed.push(match line {
                Input::New(line) => {
                    let comments = function.comments.len();
                    let kinds = lex(line, &mut batch, function);
                    Lexed::New { line, comment: function.comments.get(comments).copied(), end: batch.len(), kinds }
                }
                Input::Known(known) => {
                    function.comments.extend(known.comment());
                    Lexed::Known(known)
                }
            });
        }
        body.batch(&batch, &lexed);
        batch.clear();
        lexed.clear();
    }
    body.end_block(None);
    *body.state.0
}

/// Adds the tokens of `line` to `batch`, and returns at least their kinds.
fn lex<'a>(line: Line<'a>, batch: &mut Vec<Token<'a>>, function: &mut Function) -> Kinds {
    use TokenKind::*;
    let first = batch.len();
    let mut kinds = Kinds::default();
    let mut may_be_asm = false;
    for token in tokens(line.text, line.start) {
        kinds = kinds.with(token.kind);
        may_be_asm |= token.text.as_bytes().first_chunk().is_some_and(|start| start == b"INLI");
        batch.push(token);
    }
    if kinds.has_any([Invalid])
        && let Some((at, diagnostic)) = (first..batch.len())
            .filter(|&at| batch[at].kind == Invalid)
            .find_map(|at| Some((at, explain::foreign_comment(&batch[at], line)?)))
    {
        // The rest of the line is left out, so that this is its only diagnostic and it hides no instruction.
        batch.truncate(at);
        function.diagnostics.push(diagnostic);
    }
    if may_be_asm || kinds.has_any([String, AbbreviatedMask, AsmProperty, MetadataString, Opaque]) {
        settle_kinds(&mut batch[first..], function.is_dump);
    }
    if let Some(comment) = batch.pop_if(|last| last.kind == Comment) {
        // A dump prints a bundle's brace after the source location.
        let text = comment.text.trim_ascii_end();
        if function.is_dump && text.ends_with(" {") {
            let start = usize::from(comment.range().start());
            let brace = text.len() - 1;
            function.comments.push(crate::span(start, brace));
            batch.extend(tokens(&text[brace..], start + brace));
            return kinds.with(OpenBrace);
        }
        function.comments.push(comment.range());
    }
    kinds
}

/// Corrects the kinds that depend on where a token stands.
fn settle_kinds(line: &mut [Token<'_>], is_dump: bool) {
    use TokenKind::*;
    let mut is_asm = false;
    let mut before = None::<Token<'_>>;
    for token in line {
        token.kind = match token.kind {
            Word if is_asm && before.is_some_and(|it| it.kind == Comma) && is_asm_word(token.text) => AsmWord,
            // A dump prints the name of a `DBG_LABEL` in place of its metadata.
            String if is_dump && before.is_some_and(|it| it.is_word("DBG_LABEL")) => MetadataString,
            AbbreviatedMask | AsmProperty | MetadataString | Opaque if !is_dump => Invalid,
            kind => kind,
        };
        is_asm |= token.kind == Word && token.text.starts_with("INLINEASM");
        before = Some(*token);
    }
}

/// The first words of the operands that LLVM 23 writes in place of inline assembly's flag words.
pub(crate) fn is_asm_word(word: &str) -> bool {
    ASM_PROPERTIES.contains(&word) || ASM_KINDS.contains(&word) || word == "attdialect"
}

struct Body {
    state: State,
    open_bundle: Option<TextRange>,
    /// The `{`s that were reported for standing in a bundle. Each excuses one `}`.
    nested_bundles: u32,
    /// The last statement that had no error, and the range of its tokens.
    parsed: Option<(Statement, TextRange)>,
}

struct Grammars<'t> {
    quick: Grammar<'t, EmptyErr>,
    detailed: LazyCell<Grammar<'t, Rich<'t, Token<'t>>>>,
}

impl Body {
    fn batch<'t>(&mut self, batch: Tokens<'t>, lines: &[Lexed<'_>]) {
        let grammars = Grammars { quick: Grammar::new(), detailed: LazyCell::new(Grammar::new) };
        let mut start = 0;
        for line in lines {
            match *line {
                Lexed::Known(known) => self.copy_line(known),
                Lexed::New { line, comment, end, kinds } => {
                    let tokens = &batch[std::mem::replace(&mut start, end)..end];
                    let before = self.state.is_dump.then(|| salvage::Mark::new(&self.state));
                    self.line(&grammars, tokens, kinds);
                    let whole = self.parsed.take().filter(|&(_, range)| before.is_some() && range == cover(tokens));
                    if let Some(before) = before.filter(|_| whole.is_some() || tokens.is_empty()) {
                        let parsed = ParsedLine::new(line, comment, whole, &before, &self.state);
                        self.state.lines.push(parsed);
                    }
                }
            }
        }
    }

    fn line<'t>(&mut self, grammars: &Grammars<'t>, mut line: Tokens<'t>, kinds: Kinds) {
        const BRACES: [TokenKind; 2] = [TokenKind::OpenBrace, TokenKind::CloseBrace];
        let end = cover(line).end();
        while let Some(first) = line.first() {
            let find_brace = || line.iter().position(|token| BRACES.contains(&token.kind));
            let brace = if kinds.has_any(BRACES) { find_brace() } else { None };
            let length = match brace {
                Some(0) => {
                    self.brace(first);
                    1
                }
                _ => self.statement(grammars, &line[..brace.unwrap_or(line.len())], kinds),
            };
            if self.open_bundle.is_some() && brace == Some(length) && line[length].kind == TokenKind::CloseBrace {
                self.state.error(line[length].range(), "a bundle's `}` starts a line");
            }
            line = &line[length..];
            if let Some(block) = self.state.blocks.last_mut() {
                block.range = block.range.cover_offset(end);
            }
        }
    }

    /// Returns how many of `tokens` the statement took.
    fn statement<'t>(&mut self, grammars: &Grammars<'t>, tokens: Tokens<'t>, kinds: Kinds) -> usize {
        let (statement, tokens) = classify(tokens, kinds);
        self.begin(statement, tokens);
        let mark = salvage::Mark::new(&self.state);
        if grammars.quick.parse(statement, tokens, &mut self.state).is_some() {
            // A dump is compiler output, so a line that does not parse is no mistake of the user's.
            let error = (!self.state.is_dump).then(|| grammars.detailed.parse(statement, tokens, &mut self.state));
            mark.restore(&mut self.state);
            self.state.diagnostics.extend(error.flatten().map(|error| explain::explain(&error, statement, tokens)));
            salvage::salvage(statement, tokens, &mut self.state);
        } else {
            self.parsed = Some((statement, cover(tokens)));
        }
        self.finish(tokens, kinds, &mark);
        let Function { blocks, references, .. } = &mut *self.state.0;
        if let (Statement::Header, Some(block)) = (statement, blocks.last_mut()) {
            block.first_reference = references.get(mark.references).map(|it| it.range);
        }
        tokens.len()
    }

    /// Adds the block or the instruction that the grammar then fills in.
    fn begin(&mut self, statement: Statement, tokens: Tokens<'_>) {
        let first = tokens[0];
        let range = cover(tokens);
        if statement == Statement::Header {
            let number = if matches!(first.kind, TokenKind::Label | TokenKind::Block) { first.number() } else { None };
            return self.begin_block(Block { number, label: first.range(), header: range, range, ..Block::default() });
        }
        self.ensure_block(first.range(), range);
        let bundle = self.bundle();
        let function = &mut *self.state.0;
        let Some(block) = function.blocks.last_mut() else { return };
        let list = match statement {
            Statement::Successors => &mut block.successor_list,
            Statement::LiveIns => &mut block.live_in_list,
            _ => {
                return function.instrs.push(Instr {
                    range,
                    opcode: TextRange::empty(range.end()),
                    flags: MiFlags::empty(),
                    operands: here(&function.operands),
                    memory: here(&function.memory),
                    bundle,
                    is_broken: false,
                    copy_of: None,
                });
            }
        };
        *list = Some(range);
        let keyword = if statement == Statement::Successors { "successors" } else { "liveins" };
        if first.text != keyword {
            let message = format!("expected `{keyword}`, found `{}`", first.text);
            let diagnostic = Diagnostic::new(DiagnosticKind::Syntax, first.range(), message);
            function.diagnostics.push(diagnostic.with_fix(format!("Change to `{keyword}`"), first.range(), keyword));
        } else if function.instrs[block.instrs.start as usize..].last().is_some_and(|above| !above.is_broken) {
            let message = format!("`{}:` must come before the block's instructions", first.text);
            function.error(first.range(), message);
        }
    }

    /// For a statement at `range` that starts with `first`.
    fn ensure_block(&mut self, first: TextRange, range: TextRange) {
        if self.state.blocks.is_empty() {
            self.state.error(first, "a block label such as `bb.0:` must come first");
            let start = TextRange::empty(range.start());
            let flags = BlockFlags::BROKEN_HEADER;
            self.begin_block(Block { label: start, header: start, range, flags, ..Block::default() });
        }
    }

    fn bundle(&self) -> Bundle {
        if self.open_bundle.is_some() { Bundle::Inside } else { Bundle::Outside }
    }

    /// Closes the statement's ranges and adds its references.
    fn finish(&mut self, tokens: Tokens<'_>, kinds: Kinds, mark: &salvage::Mark) {
        let function = &mut *self.state.0;
        if let Some(first) = function.successors.get_mut(mark.successors) {
            first.starts_list = true;
        }
        let from_grammar = &function.references[mark.references..];
        let needs_sorting = !from_grammar.is_empty();
        if let Some(instr) = function.instrs.last_mut() {
            instr.operands.end = function.operands.len() as u32;
            instr.memory.end = function.memory.len() as u32;
            // A misspelt `implicit-def` may turn a write into a read.
            instr.is_broken |= from_grammar.iter().any(|r| r.kind == RefKind::UnknownRegisterFlag);
        }
        if function.attachments.len() > mark.attachments && !function.is_dump {
            check_order(tokens, mark, function);
        }
        let searched = if kinds.has_any(REFERENCES.map(|row| row.0)) { tokens } else { &[] };
        for (index, token) in searched.iter().enumerate() {
            let Some((mut kind, by_number)) = token.referent() else { continue };
            if kind == RefKind::Global && index >= 2 && tokens[index - 2].is_word("intrinsic") {
                kind = RefKind::Intrinsic;
            }
            let number = by_number.then(|| token.number());
            if number == Some(None) {
                function.error(token.range(), "this number does not fit in 32 bits");
            } else {
                function.references.push(Reference { kind, range: token.range(), number: number.flatten() });
            }
        }
        if needs_sorting {
            function.references[mark.references..].sort_by_key(|reference| reference.range.start());
        }
    }

    fn brace(&mut self, brace: &Token<'_>) {
        let function = &mut *self.state.0;
        let first_of_block = function.blocks.last().map_or(0, |block| block.instrs.start as usize);
        let message = match (brace.kind, self.open_bundle, function.instrs[first_of_block..].last_mut()) {
            (TokenKind::OpenBrace, None, Some(header)) => {
                header.bundle = Bundle::Header;
                self.open_bundle = Some(brace.range());
                return;
            }
            (TokenKind::OpenBrace, None, None) => "a bundle's `{` follows its first instruction",
            (TokenKind::OpenBrace, Some(_), _) => {
                self.nested_bundles += 1;
                "a bundle cannot hold another; is a `}` missing above?"
            }
            (_, None, _) if self.nested_bundles > 0 => return self.nested_bundles -= 1,
            (_, None, _) => "this `}` closes no bundle",
            (_, Some(_), _) => return self.open_bundle = None,
        };
        function.error(brace.range(), message);
    }

    fn begin_block(&mut self, block: Block) {
        self.end_block(Some(block.label));
        let function = &mut *self.state.0;
        let successors = here(&function.successors);
        let live_ins = here(&function.live_ins);
        function.blocks.push(Block { successors, live_ins, instrs: here(&function.instrs), ..block });
    }

    fn end_block(&mut self, next_label: Option<TextRange>) {
        let function = &mut *self.state.0;
        if let Some(brace) = self.open_bundle.take() {
            match next_label {
                Some(label) => function.error(label, "a bundle in the block above has no closing `}`"),
                None => function.error(brace, "this bundle has no closing `}`"),
            }
        }
        self.nested_bundles = 0;
        if let Some(block) = function.blocks.last_mut() {
            block.successors.end = function.successors.len() as u32;
            block.live_ins.end = function.live_ins.len() as u32;
            block.instrs.end = function.instrs.len() as u32;
        }
    }
}

/// Attachments follow the operands, each once, in a fixed order.
fn check_order(tokens: Tokens<'_>, mark: &salvage::Mark, function: &mut Function) {
    const ORDER: [&str; 7] = [
        "pre-instr-symbol",
        "post-instr-symbol",
        "heap-alloc-marker",
        "pcsections",
        "cfi-type",
        "debug-instr-number",
        "debug-location",
    ];
    let attachments = &function.attachments[mark.attachments..];
    let first = attachments[0].range.start();
    let late_operand = function.operands.last().map(|operand| operand.range).filter(|range| range.start() > first);
    let keyword = |start| tokens[tokens.partition_point(|token| token.range().start() < start)];
    let keywords = attachments.iter().map(|attachment| keyword(attachment.range.start()));
    let ranked = keywords.filter_map(|keyword| Some((ORDER.iter().position(|known| *known == keyword.text)?, keyword)));
    let misplaced = ranked.clone().zip(ranked.skip(1)).find(|(above, below)| above.0 >= below.0);
    match (late_operand, misplaced) {
        (Some(range), _) => function.error(range, format!("operands come before `{}`", keyword(first).text)),
        (None, Some(((_, above), (_, below)))) => {
            function.error(below.range(), format!("`{}` cannot follow `{}`", below.text, above.text));
        }
        (None, None) => {}
    }
}

/// The empty range at the end of `items`.
fn here<T>(items: &[T]) -> std::ops::Range<u32> {
    items.len() as u32..items.len() as u32
}

/// The kind of the statement that starts `tokens`, and its tokens.
fn classify(tokens: Tokens<'_>, kinds: Kinds) -> (Statement, Tokens<'_>) {
    let first = tokens[0];
    let is_header = first.kind == TokenKind::Label
        || first.text.starts_with("bb.")
        || (first.kind == TokenKind::Block && tokens[tokens.len() - 1].kind == TokenKind::Colon)
        || (tokens.len() <= 3 && tokens[tokens.len() - 1].kind == TokenKind::Colon && first.text.starts_with("bb"));
    let has_equals = || tokens.iter().any(|token| token.kind == TokenKind::Equals);
    let statement = match first.text {
        _ if is_header => {
            // An instruction may share the header's line.
            let colon = tokens.iter().position(|token| token.kind == TokenKind::Colon);
            return (Statement::Header, &tokens[..colon.map_or(tokens.len(), |colon| colon + 1)]);
        }
        "successors" => Statement::Successors,
        "liveins" => Statement::LiveIns,
        _ if first.is_register() || first.kind == TokenKind::RegisterFlag => Statement::Assignment,
        word if first.kind == TokenKind::Word && tokens.get(1).is_some_and(|next| next.kind == TokenKind::Colon) => {
            // A misspelt list is still read as one, so that what it holds is not missed elsewhere.
            match tokens.get(2).map(|item| item.kind) {
                Some(TokenKind::Block) if !word.starts_with("pred") => Statement::Successors,
                Some(TokenKind::PhysicalRegister) => Statement::LiveIns,
                None => Statement::Header,
                _ => Statement::Instruction,
            }
        }
        _ if kinds.has_any([TokenKind::Equals]) && has_equals() && !looks_like_opcode(first.text) => {
            Statement::Assignment
        }
        _ => Statement::Instruction,
    };
    (statement, tokens)
}

/// Flags are in lower case, and all but a few opcodes have a capital.
pub(crate) fn looks_like_opcode(word: &str) -> bool {
    word.bytes().any(|b| b.is_ascii_uppercase())
}
