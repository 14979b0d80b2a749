//! The counterpart of `MachineMemOperand`.

use mir_syntax::TextRange;
use mir_syntax::ast::{self, AccessMetadata, AttachmentKind, MemFlags, MemSize, MemSource, Ordering, RefKind};

use super::{FrameObject, Function};
use crate::ids::InstrId;

#[derive(Clone, Copy)]
pub struct MemOperand<'a> {
    function: &'a Function,
    written: &'a ast::MemOperand,
}

/// An IR value or one of LLVM's pseudo source values. Names are as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base<'a> {
    Unknown,
    /// A local value, or a constant expression.
    Value(&'a str),
    Global(&'a str),
    Frame(FrameObject),
    /// The outgoing arguments.
    Stack,
    Got,
    JumpTable,
    ConstantPool,
    CallEntry(&'a str),
    /// One of the target's own.
    Custom(&'a str),
}

impl Function {
    #[inline]
    pub fn memory(
        &self,
        instr: InstrId,
    ) -> impl DoubleEndedIterator<Item = MemOperand<'_>> + ExactSizeIterator + Clone {
        self.syntax.memory_of(self.instr_syntax(instr)).iter().map(|written| MemOperand { function: self, written })
    }
}

impl<'a> MemOperand<'a> {
    pub fn range(self) -> TextRange {
        self.written.range
    }

    pub fn flags(self) -> MemFlags {
        self.written.flags
    }

    /// The flags of the target's own, with their quotes.
    pub fn target_flags(self) -> impl Iterator<Item = &'a str> {
        let all = self.function.syntax.references_in(self.range()).iter();
        all.filter(|it| it.kind == RefKind::MemoryFlag).map(|it| &self.function.text[it.range])
    }

    pub fn size(self) -> MemSize {
        self.written.size
    }

    /// `None` where it is unknown or scalable, or is that of a pointer.
    pub fn bits(self) -> Option<u64> {
        match self.size() {
            MemSize::Type(ty) if !ty.is_scalable && !ty.is_pointer() => {
                Some(u64::from(ty.element) * u64::from(ty.lanes.max(1)))
            }
            MemSize::Bytes(bytes) => bytes.checked_mul(8),
            _ => None,
        }
    }

    pub fn bytes(self) -> Option<u64> {
        self.bits().map(|bits| bits.div_ceil(8))
    }

    pub fn base(self) -> Base<'a> {
        let name = || &self.function.text[self.written.source_name];
        match self.written.source {
            MemSource::Unknown => Base::Unknown,
            MemSource::Value => Base::Value(name()),
            MemSource::Global => Base::Global(name()),
            MemSource::StackObject(number) => Base::Frame(FrameObject::Stack(number)),
            MemSource::FixedStackObject(number) => Base::Frame(FrameObject::Fixed(number)),
            MemSource::Stack => Base::Stack,
            MemSource::Got => Base::Got,
            MemSource::JumpTable => Base::JumpTable,
            MemSource::ConstantPool => Base::ConstantPool,
            MemSource::CallEntry => Base::CallEntry(name()),
            MemSource::Custom => Base::Custom(name()),
        }
    }

    /// In bytes from the base.
    pub fn offset(self) -> i64 {
        self.written.offset
    }

    /// In bytes. Where none is written it goes by the size, and so may be unknown.
    pub(crate) fn base_align(self) -> Option<u64> {
        match (self.written.base_align, self.size()) {
            (Some(log), _) => Some(1 << log),
            (None, MemSize::Unknown) => Some(1),
            (None, _) => self.bytes()?.checked_next_power_of_two(),
        }
    }

    /// That of the base with the offset.
    pub fn align(self) -> Option<u64> {
        Some(1 << (self.base_align()? | self.offset().cast_unsigned()).trailing_zeros())
    }

    /// 0 unless one is written, though the IR value's type may have another.
    pub(crate) fn address_space(self) -> u32 {
        self.written.address_space
    }

    pub fn ordering(self) -> Option<Ordering> {
        self.written.ordering
    }

    pub fn failure_ordering(self) -> Option<Ordering> {
        self.written.failure_ordering
    }

    /// `None` for the whole system.
    pub fn sync_scope(self) -> Option<&'a str> {
        self.attachment(AttachmentKind::SyncScope)?.split('"').nth(1)
    }

    /// The node, such as `!3`.
    pub fn metadata(self, kind: AccessMetadata) -> Option<&'a str> {
        Some(self.attachment(AttachmentKind::AccessMetadata(kind))?.split_once([' ', '\t'])?.1.trim_ascii())
    }

    pub fn is_load(self) -> bool {
        self.flags().contains(MemFlags::LOAD)
    }

    pub fn is_store(self) -> bool {
        self.flags().contains(MemFlags::STORE)
    }

    /// Whether it is volatile, or an atomic that orders other accesses.
    pub fn is_ordered(self) -> bool {
        self.flags().contains(MemFlags::VOLATILE) || !matches!(self.ordering(), None | Some(Ordering::Unordered))
    }

    /// Whether the memory never changes.
    pub(crate) fn is_immutable(self) -> bool {
        self.flags().contains(MemFlags::INVARIANT) || self.has_constant_base()
    }

    /// Whether the access cannot fault, wherever its address is available.
    pub(crate) fn is_dereferenceable(self) -> bool {
        self.flags().contains(MemFlags::DEREFERENCEABLE) || self.has_constant_base()
    }

    /// Whether the two may touch the same bytes, while any IR value that they name holds one address.
    pub fn may_alias(self, other: Self) -> bool {
        if self.is_immutable() || other.is_immutable() {
            return false;
        }
        match (self.base(), other.base()) {
            (Base::Unknown, Base::Unknown) | (Base::Custom(_), _) | (_, Base::Custom(_)) => true,
            (a, b) if a == b => !self.ends_before(other) && !other.ends_before(self),
            // A tail call's arguments lie over those of the function.
            (Base::Frame(FrameObject::Fixed(_)), Base::Frame(FrameObject::Fixed(_))) => true,
            (Base::Frame(_), Base::Frame(_)) => false,
            (Base::Value(_) | Base::Global(_), _) => !other.is_spill_slot(),
            (_, Base::Value(_) | Base::Global(_)) => !self.is_spill_slot(),
            _ => true,
        }
    }

    fn ends_before(self, other: Self) -> bool {
        self.bytes().is_some_and(|bytes| i128::from(self.offset()) + i128::from(bytes) <= other.offset().into())
    }

    fn is_spill_slot(self) -> bool {
        let Base::Frame(FrameObject::Stack(number)) = self.base() else { return false };
        self.function.object(RefKind::Stack, number).is_some_and(|object| object.is_spill_slot)
    }

    /// A tail call may overwrite any fixed object.
    pub fn has_constant_base(self) -> bool {
        match self.written.source {
            MemSource::ConstantPool | MemSource::Got | MemSource::JumpTable => true,
            MemSource::FixedStackObject(number) if !self.function.syntax.properties.has_tail_call => {
                self.function.object(RefKind::FixedStack, number).is_some_and(|object| object.is_immutable)
            }
            _ => false,
        }
    }

    fn attachment(self, kind: AttachmentKind) -> Option<&'a str> {
        let found = self.function.syntax.attachments_in(self.range()).iter().find(|it| it.kind == kind)?;
        Some(&self.function.text[found.range])
    }
}
