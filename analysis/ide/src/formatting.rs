//! Indents the bodies of functions as `llc` does. Nothing but the blanks at the start of a line changes.

use mir_db::document::chunk::Chunk;
use mir_syntax::statement::lex;
use mir_syntax::{ChunkKind, Line, TextRange, TokenKind, line_at, lines_from};

use super::indentation::{indent, is_label};
use super::{Document, TextEdit};

const STEP: usize = 2;

/// The edits for the lines that `range` touches.
pub fn formatting(document: &Document, range: TextRange) -> Vec<TextEdit> {
    let mut all = Vec::new();
    for (start, chunk) in document.functions_in(range).map(|function| document.function_chunk(function)) {
        let is_chosen = |line: &Line<'_>| {
            let own = line.range() + start;
            own.end() >= range.start() && (own.start() < range.end() || own.start() <= range.start())
        };
        for (line, width) in columns(chunk, is_chosen).unwrap_or_default() {
            let edit = indent(line, &" ".repeat(width));
            if is_chosen(&line) && chunk.text[edit.range] != edit.text {
                all.push(TextEdit { range: edit.range + start, ..edit });
            }
        }
    }
    all
}

/// The lines of the body that have a place, each with its column.
fn columns(chunk: &Chunk, is_chosen: impl Fn(&Line<'_>) -> bool) -> Option<Vec<(Line<'_>, usize)>> {
    let sections = chunk.sections();
    let body = sections.body?;
    if chunk.kind != ChunkKind::Function || chunk.is_masked() || !is_plain_literal(chunk) {
        return None;
    }
    let lines = lines_from(&chunk.text, body.start().into()).take_while(|line| line.start < body.end().into());
    let lines: Vec<_> = lines.filter(|line| !line.is_blank_or_comment()).collect();
    // The first line sets YAML's margin, which the lines that are left as they are must not fall below.
    let first = lines.first()?.indent();
    let keeps_margin = first > sections.margin && !lines.iter().all(is_chosen);
    let label = if keeps_margin { first } else { sections.margin + STEP };

    let is_marker = |line: &&Line<'_>| matches!(line.content(), "..." | "---");
    let (code, after) = lines.split_at(lines.iter().position(|line| is_marker(&line)).unwrap_or(lines.len()));
    let mut all = Vec::new();
    let mut depth = 0;
    for &line in code {
        let tokens = lex(line);
        let has = |kind| tokens.iter().any(|token| token.kind == kind);
        if is_label(line) {
            all.push((line, label));
            depth = 1;
            continue;
        }
        if tokens.first().is_some_and(|first| first.kind == TokenKind::CloseBrace) {
            depth = depth.min(1);
        }
        // Such a comment is about the block below it.
        let is_heading = line.content().starts_with(';') && line.indent() == first;
        all.push((line, if is_heading { label } else { label + STEP * depth }));
        match (has(TokenKind::OpenBrace), has(TokenKind::CloseBrace)) {
            (true, false) => depth = 2,
            (false, true) => depth = depth.min(1),
            _ => {}
        }
    }
    all.extend(after.iter().filter(is_marker).map(|&line| (line, 0)));
    Some(all)
}

/// In any other kind of YAML scalar, the indentation has a meaning.
fn is_plain_literal(chunk: &Chunk) -> bool {
    let key = chunk.sections().all.iter().find(|section| chunk.text[section.key] == *"body");
    let rest = key.and_then(|section| mir_syntax::key_of(line_at(&chunk.text, section.key.start()).content()));
    rest.is_some_and(|(_, rest)| matches!(rest.split_ascii_whitespace().next(), Some("|" | "|-" | "|+")))
}

#[cfg(test)]
mod tests {
    use mir_db::apply_edits;
    use mir_syntax::span;

    use super::*;

    const HEAD: &str = "---\nname: f\nbody: |\n";
    const NEAT: &str = "  ; CHECK-LABEL: f\n  bb.0: ; entry\n    liveins: $edi\n  \n    BUNDLE {\n      NOOP ; }\n    }\n    \
                        ; inside\n  ; about the next\n  bb.1 (align 4):\n    RET64\n...\n";

    fn formatted(text: &str, part: Option<&str>) -> String {
        let document = Document::new(text.to_owned(), Default::default());
        let range = part.map_or(document.range(), |part| span(text.find(part).unwrap(), part.len()));
        apply_edits(text, &formatting(&document, range))
    }

    #[test]
    fn any_indentation_becomes_that_of_llc() {
        let neat = format!("{HEAD}{NEAT}");
        assert_eq!(formatted(&neat, None), neat);
        for blanks in ["   ", "\t", "       "] {
            let shift = |line: &str| match line.trim() {
                "" => line.to_owned(),
                comment if comment.starts_with(';') => line.to_owned(),
                code => format!("{blanks}{code}"),
            };
            let body: String = NEAT.lines().map(|line| shift(line) + "\n").collect();
            assert_eq!(formatted(&format!("{HEAD}{body}"), None), neat);
            assert_eq!(formatted(&format!("{HEAD}{body}").replace('\n', "\r\n"), None), neat.replace('\n', "\r\n"));
        }
    }

    #[test]
    fn a_range_keeps_the_margin_of_the_rest() {
        let text = format!("{HEAD}    bb.0:\n      NOOP\n      bb.1:\n        NOOP\n        RET64\n");
        let expected = format!("{HEAD}    bb.0:\n      NOOP\n    bb.1:\n      NOOP\n        RET64\n");
        assert_eq!(formatted(&text, Some("bb.1:\n        NOOP\n")), expected);
    }

    #[test]
    fn the_module_the_header_and_a_dump_stay() {
        let texts = [
            "--- |\n     define void @f() {\n      ret void\n     }\n...\n---\nname: f\nliveins:\n      - { reg: '$edi' }\n",
            "---\nname: f\nbody: |4\n    bb.0:\n    RET64\n",
            "# Machine code for function f: IsSSA\n\n   bb.0:\nRET64\n\n# End machine code for function f.\n",
        ];
        texts.into_iter().for_each(|text| assert_eq!(formatted(text, None), text));
    }
}
