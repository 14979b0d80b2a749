//! Memory operands, such as `(volatile load (s32) from %ir.p + 4, align 8)`.

use chumsky::prelude::*;

use super::register::llt;
use super::{
    BoxedRule, ParseError, Rule, alignment, any_word, close, comma, integer, matching, metadata, offset, reference,
    token, word,
};
use crate::TextRange;
use crate::ast::{
    AccessMetadata, Attachment, AttachmentKind, DiagnosticKind, MemFlags, MemOperand, MemSize, MemSource, Ordering,
    RefKind,
};
use crate::lexer::Token;
use crate::lexer::TokenKind::*;

const METADATA_KINDS: [(&str, AccessMetadata); 5] = [
    ("!tbaa", AccessMetadata::Tbaa),
    ("!alias.scope", AccessMetadata::AliasScope),
    ("!noalias", AccessMetadata::NoAlias),
    ("!range", AccessMetadata::Range),
    ("!noalias.addrspace", AccessMetadata::NoAliasAddressSpace),
];

pub(super) fn memory_operand<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let scope = word("syncscope").then(super::parenthesised(token(String).expecting("a quoted scope")));
    let scope = scope.build(|_, range, function| {
        function.attachments.push(Attachment { kind: AttachmentKind::SyncScope, range });
    });
    let orderings = matching(ordering).then(matching(ordering).or_not());
    let size = choice((
        llt().delimited_by(token(Open), close()).map(MemSize::Type),
        integer::<u64, E>().map(MemSize::Bytes),
        word("unknown-size").to(MemSize::Unknown),
    ))
    .expecting("a size such as `(s32)`");
    let address = any_word(&["from", "into", "on"]).then(source()).then(offset());
    let details = empty().to(Details::default()).foldl(comma().ignore_then(detail()).repeated(), |all, one| Details {
        align: all.align.max(one.align),
        base_align: all.base_align.max(one.base_align),
        address_space: all.address_space.max(one.address_space),
    });
    group((access().then_ignore(scope.or_not()), orderings.or_not(), size, address.or_not(), details))
        .delimited_by(token(Open).expecting("a memory operand in parentheses"), close())
        .build(|(flags, orderings, size, address, Details { align, base_align, address_space }), range, function| {
            let offset = address.map_or(0, |(_, offset)| offset);
            if offset.unsigned_abs() % align.max(1) != 0 {
                let offset = offset.unsigned_abs();
                let message = format!("an offset of {offset} cannot have `align {align}`; the base's is `basealign`");
                function.report(DiagnosticKind::Version, range, message);
            }
            let address = address.map(|(address, _)| address);
            let right = match (flags.contains(MemFlags::LOAD), flags.contains(MemFlags::STORE)) {
                (true, true) => "on",
                (true, false) => "from",
                (false, _) => "into",
            };
            if let Some((written, _)) = address.filter(|(written, _)| written.text != right) {
                function.error(written.range(), format!("expected `{right}` for this access"));
            }
            let (source, source_name) = address.map_or((MemSource::Unknown, range), |(_, source)| source);
            function.memory.push(MemOperand {
                range,
                flags,
                ordering: orderings.map(|(success, _)| success),
                failure_ordering: orderings.and_then(|(_, failure)| failure),
                size,
                source,
                source_name,
                offset,
                base_align: base_align.checked_ilog2().or(align.checked_ilog2()).map(|log| log as u8),
                address_space,
            });
        })
        .boxed()
}

/// The flags, then `load`, `store` or both.
fn access<'t, E: ParseError<'t>>() -> impl Rule<'t, MemFlags, E> {
    let flag = matching(|token| MemFlags::from_word(token.text))
        .or(reference(String, RefKind::MemoryFlag).to(MemFlags::empty()));
    let flags = empty()
        .to((MemFlags::empty(), false))
        .foldl(flag.repeated(), |(all, twice), flag| (all | flag, twice || all.intersects(flag)));
    let store = || word("store").to(MemFlags::STORE);
    let load = word("load").ignore_then(store().or_not()).map(|store| MemFlags::LOAD | store.unwrap_or_default());
    flags.then(load.or(store()).expecting("`load` or `store`")).build(|((flags, twice), access), range, function| {
        if twice {
            function.error(range, "this memory operand has the same flag twice");
        }
        flags | access
    })
}

fn ordering(token: &Token<'_>) -> Option<Ordering> {
    Some(match token.text {
        "unordered" => Ordering::Unordered,
        "monotonic" => Ordering::Monotonic,
        "acquire" => Ordering::Acquire,
        "release" => Ordering::Release,
        "acq_rel" => Ordering::AcquireRelease,
        "seq_cst" => Ordering::SequentiallyConsistent,
        _ => return None,
    })
}

fn source<'t, E: ParseError<'t>>() -> impl Rule<'t, (MemSource, TextRange), E> {
    let simple = matching(|token| {
        let source = match (token.kind, token.text) {
            (IrValue | IrConstant, _) => MemSource::Value,
            (Global, _) => MemSource::Global,
            (Opaque, _) | (Word, "unknown-address") => MemSource::Unknown,
            (Stack, _) => MemSource::StackObject(token.number()?),
            (FixedStack, _) => MemSource::FixedStackObject(token.number()?),
            (Word, "stack") => MemSource::Stack,
            (Word, "got") => MemSource::Got,
            (Word, "jump-table") => MemSource::JumpTable,
            (Word, "constant-pool") => MemSource::ConstantPool,
            _ => return None,
        };
        Some((source, token.range()))
    });
    let callee =
        matching(|token| matches!(token.kind, Global | ExternalSymbol).then(|| (MemSource::CallEntry, token.range())));
    choice((
        simple,
        word("call-entry").ignore_then(callee.expecting("a global or an external symbol")),
        word("custom")
            .ignore_then(token(String).expecting("a quoted name"))
            .map(|name| (MemSource::Custom, name.range())),
    ))
    .expecting("an address such as `%ir.p` or `%stack.0`")
}

/// What follows the address. What is not written is 0.
#[derive(Clone, Copy, Default)]
struct Details {
    align: u64,
    base_align: u64,
    address_space: u32,
}

fn detail<'t, E: ParseError<'t>>() -> impl Rule<'t, Details, E> {
    let kind = token(MetadataWord).build(|word, range, function| {
        let kind = METADATA_KINDS.iter().find(|known| known.0 == word.text).map(|known| known.1);
        if kind.is_none() {
            function.report(DiagnosticKind::Version, range, format!("a memory operand takes no `{}`", word.text));
        }
        kind.map(AttachmentKind::AccessMetadata)
    });
    let node = kind.then_ignore(metadata()).build(|kind, range, function| {
        function.attachments.extend(kind.map(|kind| Attachment { kind, range }));
        Details::default()
    });
    choice((
        word("align").ignore_then(alignment()).map(|align| Details { align, ..Details::default() }),
        word("basealign").ignore_then(alignment()).map(|base_align| Details { base_align, ..Details::default() }),
        word("addrspace")
            .ignore_then(integer::<u32, E>())
            .map(|address_space| Details { address_space, ..Details::default() }),
        node,
    ))
    .expecting("`align`, `basealign`, `addrspace` or metadata")
}
