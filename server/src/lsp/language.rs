//! The everyday language requests: navigation, outline, folding, semantic tokens, completion and rename.

use mir_ide::{HighlightKind, Symbol};
use mir_syntax::TextRange;
use tower_lsp::lsp_types::*;

use super::snapshot::Snapshot;

/// A longer file gets semantic tokens by range alone, since the whole answer would be sent again after each keystroke.
const WHOLE_TOKENS_BYTES: u32 = 1 << 20;
const WORKSPACE_SYMBOLS: usize = 500;

const TOKEN_TYPES: [(HighlightKind, SemanticTokenType, CompletionItemKind); 10] = [
    (HighlightKind::Opcode, SemanticTokenType::FUNCTION, CompletionItemKind::FUNCTION),
    (HighlightKind::VirtualRegister, SemanticTokenType::VARIABLE, CompletionItemKind::VARIABLE),
    (HighlightKind::PhysicalRegister, SemanticTokenType::ENUM_MEMBER, CompletionItemKind::ENUM_MEMBER),
    (HighlightKind::Type, SemanticTokenType::TYPE, CompletionItemKind::CLASS),
    (HighlightKind::SubregIndex, SemanticTokenType::PROPERTY, CompletionItemKind::PROPERTY),
    (HighlightKind::Flag, SemanticTokenType::KEYWORD, CompletionItemKind::KEYWORD),
    (HighlightKind::Block, SemanticTokenType::NAMESPACE, CompletionItemKind::MODULE),
    (HighlightKind::Symbol, SemanticTokenType::PARAMETER, CompletionItemKind::REFERENCE),
    (HighlightKind::Number, SemanticTokenType::NUMBER, CompletionItemKind::VALUE),
    (HighlightKind::Comment, SemanticTokenType::COMMENT, CompletionItemKind::TEXT),
];

fn token_type(kind: HighlightKind) -> usize {
    TOKEN_TYPES.iter().position(|row| row.0 == kind).unwrap_or_default()
}

pub(super) fn legend() -> SemanticTokensLegend {
    let token_types = TOKEN_TYPES.map(|row| row.1).into();
    SemanticTokensLegend { token_types, token_modifiers: vec![SemanticTokenModifier::DEFINITION] }
}

pub(super) fn definitions(snapshot: &Snapshot, position: Position) -> GotoDefinitionResponse {
    let ranges = snapshot.document.definitions(snapshot.text.offset(position));
    GotoDefinitionResponse::Array(ranges.into_iter().map(|range| snapshot.location(range)).collect())
}

pub(super) fn references(snapshot: &Snapshot, position: Position, with_definitions: bool) -> Vec<Location> {
    let all = snapshot.document.occurrences(snapshot.text.offset(position)).into_iter();
    all.filter(|found| with_definitions || !found.is_definition).map(|found| snapshot.location(found.range)).collect()
}

pub(super) fn highlights(snapshot: &Snapshot, position: Position) -> Vec<DocumentHighlight> {
    let all = snapshot.document.occurrences(snapshot.text.offset(position)).into_iter();
    all.map(|found| DocumentHighlight {
        range: snapshot.text.range(found.range),
        kind: Some(if found.is_definition { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    })
    .collect()
}

pub(super) fn outline(snapshot: &Snapshot) -> DocumentSymbolResponse {
    let symbols = mir_ide::outline(&snapshot.document);
    if snapshot.capabilities.nested_symbols {
        return DocumentSymbolResponse::Nested(symbols.into_iter().map(|symbol| nested(snapshot, symbol)).collect());
    }
    let mut all = Vec::new();
    let mut stack = Vec::from_iter(symbols.iter().rev().map(|symbol| (symbol, None)));
    while let Some((symbol, container)) = stack.pop() {
        all.push(flat(snapshot, &symbol.name, symbol_kind(symbol), symbol.range, container));
        stack.extend(symbol.children.iter().rev().map(|child| (child, Some(symbol.name.clone()))));
    }
    DocumentSymbolResponse::Flat(all)
}

#[expect(deprecated, reason = "the field must be given")]
fn nested(snapshot: &Snapshot, symbol: Symbol) -> DocumentSymbol {
    DocumentSymbol {
        kind: symbol_kind(&symbol),
        name: symbol.name,
        detail: symbol.detail,
        range: snapshot.text.range(symbol.range),
        selection_range: snapshot.text.range(symbol.selection),
        children: Some(symbol.children.into_iter().map(|child| nested(snapshot, child)).collect()),
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the field must be given")]
fn flat(
    snapshot: &Snapshot,
    name: &str,
    kind: SymbolKind,
    range: TextRange,
    container_name: Option<String>,
) -> SymbolInformation {
    let location = snapshot.location(range);
    SymbolInformation { name: name.to_owned(), kind, location, container_name, tags: None, deprecated: None }
}

fn symbol_kind(symbol: &Symbol) -> SymbolKind {
    match symbol.kind {
        mir_ide::SymbolKind::Module => SymbolKind::MODULE,
        mir_ide::SymbolKind::Pass => SymbolKind::PACKAGE,
        mir_ide::SymbolKind::Function => SymbolKind::FUNCTION,
        mir_ide::SymbolKind::Loop => SymbolKind::NAMESPACE,
        mir_ide::SymbolKind::Block => SymbolKind::FIELD,
    }
}

/// The functions whose names hold the letters of `query` in order.
pub(super) fn workspace_symbols(files: &[Snapshot], query: &str) -> Vec<SymbolInformation> {
    let matches = |name: &str| {
        let mut letters = name.chars();
        !name.trim().is_empty()
            && query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let functions = files.iter().flat_map(|file| (0..file.document.function_count()).map(move |index| (file, index)));
    let symbol = |(file, index): (&Snapshot, usize)| {
        let (name, range) = file.document.function_name(index).filter(|(name, _)| matches(name))?;
        Some(flat(file, name, SymbolKind::FUNCTION, range, file.document.pass_name(index)))
    };
    functions.filter_map(symbol).take(WORKSPACE_SYMBOLS).collect()
}

pub(super) fn folds(snapshot: &Snapshot) -> Vec<FoldingRange> {
    let folds = snapshot.document.folds().into_iter().map(|fold| FoldingRange {
        start_line: snapshot.text.line(fold.range.start()),
        end_line: snapshot.text.line(fold.range.end()),
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    });
    folds.filter(|fold| fold.start_line < fold.end_line).collect()
}

/// For `range`, or for the whole of a file that is not too long.
pub(super) fn semantic_tokens(snapshot: &Snapshot, range: Option<Range>) -> Option<SemanticTokens> {
    let whole = Some(snapshot.document.range()).filter(|whole| whole.len() <= WHOLE_TOKENS_BYTES.into());
    let mut previous = Position::default();
    let token = |highlight: mir_ide::Highlight| {
        let Range { start, end } = snapshot.text.range(highlight.range);
        let previous = std::mem::replace(&mut previous, start);
        SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: token_type(highlight.kind) as u32,
            token_modifiers_bitset: highlight.is_definition.into(),
        }
    };
    let range = range.map(|range| snapshot.text.offsets(range)).or(whole)?;
    Some(SemanticTokens {
        result_id: None,
        data: mir_ide::highlights(&snapshot.document, range).into_iter().map(token).collect(),
    })
}

pub(super) fn completions(snapshot: &Snapshot, position: Position) -> CompletionResponse {
    let found = mir_ide::completions(&snapshot.document, snapshot.text.offset(position));
    let range = snapshot.text.range(found.range);
    let items = found.items.into_iter().enumerate().map(|(index, item)| {
        let snippet = if snapshot.capabilities.snippets { item.snippet } else { None };
        CompletionItem {
            insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(range, snippet.or(item.text).unwrap_or_else(|| item.label.clone())).into()),
            insert_text_mode: item.indentation.is_some().then_some(InsertTextMode::AS_IS),
            additional_text_edits: item.indentation.map(|edit| vec![snapshot.edit(edit)]),
            label: item.label,
            kind: Some(match TOKEN_TYPES[token_type(item.kind)].2 {
                CompletionItemKind::ENUM_MEMBER if !snapshot.capabilities.enum_member_completions => {
                    CompletionItemKind::ENUM
                }
                kind => kind,
            }),
            detail: item.detail,
            filter_text: item.filter,
            sort_text: Some(format!("{index:05}")),
            ..Default::default()
        }
    });
    CompletionResponse::List(CompletionList { is_incomplete: found.is_incomplete, items: items.collect() })
}

pub(super) fn indentation(snapshot: &Snapshot, position: Position, typed: &str) -> Vec<TextEdit> {
    let edits = mir_ide::indentation(&snapshot.document, snapshot.text.offset(position), typed);
    edits.into_iter().map(|edit| snapshot.edit(edit)).collect()
}

/// For `range`, or for the whole file.
pub(super) fn formatting(snapshot: &Snapshot, range: Option<Range>) -> Vec<TextEdit> {
    let range = range.map_or(snapshot.document.range(), |range| snapshot.text.offsets(range));
    mir_ide::formatting(&snapshot.document, range).into_iter().map(|edit| snapshot.edit(edit)).collect()
}

pub(super) fn signature(snapshot: &Snapshot, position: Position) -> Option<SignatureHelp> {
    let found = mir_ide::signature(&snapshot.document, snapshot.text.offset(position))?;
    let parameters = found.parameters.iter().map(|range| ParameterInformation {
        label: match snapshot.capabilities.label_offsets {
            true => ParameterLabel::LabelOffsets([range.start().into(), range.end().into()]),
            false => ParameterLabel::Simple(found.label[*range].to_owned()),
        },
        documentation: None,
    });
    // An index past the last parameter marks none.
    let active_parameter = Some(found.active.unwrap_or(found.parameters.len()) as u32);
    let signature = SignatureInformation {
        parameters: Some(parameters.collect()),
        label: found.label,
        documentation: None,
        active_parameter: if snapshot.capabilities.active_parameter { active_parameter } else { None },
    };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

pub(super) fn prepare_rename(snapshot: &Snapshot, position: Position) -> Option<PrepareRenameResponse> {
    let range = snapshot.document.prepare_rename(snapshot.text.offset(position))?;
    Some(PrepareRenameResponse::Range(snapshot.text.range(range)))
}

pub(super) fn rename(snapshot: &Snapshot, position: Position, name: &str) -> Result<WorkspaceEdit, String> {
    snapshot.document.rename(snapshot.text.offset(position), name).map(|edits| snapshot.workspace_edit(edits))
}
