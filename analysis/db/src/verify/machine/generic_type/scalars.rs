//! The rules of constants, conversions, pointers, comparisons and intrinsics.

use mir_model::ir::{Operand, RegClass};
use mir_model::target::{Generic, Intrinsic};
use mir_syntax::ast::{ElementKind, Llt};

use super::{Outcome, Rules, Stop, bits, element, is_vector};

/// The size of a vector index is known where that of this is.
const POINTER: Llt = Llt { element: 0, lanes: 0, kind: ElementKind::Pointer, is_scalable: false };

impl Rules<'_> {
    pub(super) fn scalars(&self) -> Outcome {
        let Some(opcode) = self.instr.generic else { return Ok(()) };
        match opcode {
            Generic::Constant | Generic::FConstant => {
                self.no_vector(0)?;
                self.need(self.constant_bits(1)? == self.bits(0)?, &[1, 0], "needs a constant as wide as its result")
            }
            Generic::Sext | Generic::Zext | Generic::AnyExt | Generic::FpExt => self.resize(0, 1, "widens"),
            Generic::Trunc | Generic::FpTrunc | Generic::TruncSsatS | Generic::TruncSsatU | Generic::TruncUsatU => {
                self.resize(1, 0, "narrows")
            }
            Generic::Bitcast => {
                let is_pointer = |index| self.ty(index).map(|ty| ty.is_pointer() && !is_vector(ty));
                self.need(is_pointer(0)? == is_pointer(1)?, &[1, 0], "cannot convert to or from a pointer")?;
                self.need(self.instr.ty(0) != self.instr.ty(1), &[1, 0], "changes the type")?;
                self.need(self.bits(0)? == self.bits(1)?, &[1, 0], "keeps the size")
            }
            Generic::IntToPtr => self.pointers(0).and(self.no_pointers(1)).and(self.same_lanes(1, 0)),
            Generic::PtrToInt => self.no_pointers(0).and(self.pointers(1)).and(self.same_lanes(1, 0)),
            Generic::AddrSpaceCast => {
                self.pointers(0).and(self.pointers(1)).and(self.same_lanes(1, 0))?;
                self.need(self.ty(0)? != self.ty(1)?, &[1, 0], "changes the address space")
            }
            Generic::PtrAdd => {
                self.pointers(1).and(self.no_pointers(2))?;
                let [pointer, offset] = [1, 2].map(|index| bits(self.cx.function, element(self.ty(index).ok()?)));
                self.need(pointer.is_none() || pointer == offset, &[2, 1], "needs an offset as wide as its pointer")
            }
            Generic::ExtractVectorElt => self.vector_index(2),
            Generic::InsertVectorElt => self.vector_index(3),
            Generic::PtrMask => self.pointers(0).and(self.no_pointers(2)).and(self.same_lanes(2, 0)),
            Generic::Load | Generic::SextLoad | Generic::ZextLoad | Generic::Store | Generic::PtrauthGlobalValue => {
                self.pointer(1)
            }
            Generic::Memcpy | Generic::MemcpyInline | Generic::Memmove => self.pointer(0).and(self.pointer(1)),
            Generic::Memset | Generic::Bzero | Generic::Prefetch | Generic::JumpTable | Generic::ConstantPool => {
                self.pointer(0)
            }
            Generic::BrJt => self.pointer(0).and(self.no_pointers(2)),
            Generic::DynStackAlloc => self.pointer(0).and(self.scalar(1)),
            Generic::ICmp | Generic::FCmp => self.same_lanes(2, 0),
            Generic::SCmp | Generic::UCmp => {
                self.no_pointers(0).and(self.no_pointers(1)).and(self.same_lanes(1, 0))?;
                self.is(0, |ty| ty.element >= 2, "needs two bits for its result")
            }
            Generic::Select if is_vector(self.ty(1)?) => self.same_lanes(1, 0),
            Generic::Lround | Generic::Llround | Generic::IsFpClass => {
                self.no_pointers(0).and(self.no_pointers(1)).and(self.same_lanes(1, 0))
            }
            Generic::Shl | Generic::LShr | Generic::AShr | Generic::Rotl | Generic::Rotr => {
                let agree = is_vector(self.ty(1)?) == is_vector(self.ty(2)?);
                self.need(agree, &[2, 1], "takes two scalars or two vectors")
            }
            Generic::Sbfx | Generic::Ubfx => self.no_vector(0),
            Generic::Bswap => self.is(0, |ty| ty.is_pointer() || ty.element % 16 == 0, "needs a multiple of 16 bits"),
            Generic::SextInReg => self.extends_in_place(),
            Generic::AssertSext | Generic::AssertZext => self.extends_in_place().and(self.keeps_bank()),
            Generic::Extract => self.bit_field(0, 1, 2),
            Generic::Insert => self.bit_field(2, 0, 3),
            _ if opcode.calls_intrinsic() => self.intrinsic(opcode),
            _ => Ok(()),
        }
    }

    pub(super) fn constant_bits(&self, index: usize) -> Outcome<u64> {
        match self.instr.operands.get(index) {
            Some(&(Operand::Int { bits, .. } | Operand::WideInt { bits, .. })) => Ok(bits.into()),
            Some(Operand::Float { ty, .. } | Operand::FloatBits { ty, .. }) => Ok(ty.bits().into()),
            _ => Err(Stop::Unknown),
        }
    }

    fn vector_index(&self, index: usize) -> Outcome {
        let function = self.cx.function;
        let wanted = if self.ty(index).is_ok() && bits(function, POINTER).is_some() {
            function.subtarget.vector_index_bits()
        } else {
            None
        };
        wanted.map_or(Ok(()), |wanted| {
            self.is(index, |ty| ty.element as usize == wanted, &format!("takes an index of {wanted} bits"))
        })
    }

    fn resize(&self, wide: usize, narrow: usize, rule: &str) -> Outcome {
        self.no_pointers(0).and(self.no_pointers(1)).and(self.same_lanes(1, 0))?;
        self.need(self.ty(wide)?.element > self.ty(narrow)?.element, &[1, 0], rule)
    }

    fn extends_in_place(&self) -> Outcome {
        let ty = self.ty(1)?;
        let from = self.imm(2)?;
        let fits = from > 0 && (ty.is_pointer() || from < ty.element.into());
        self.need(fits, &[2, 1], "extends from at least one bit and less than the whole value")
    }

    /// An assertion is dropped in the end, so its result must be able to become its source.
    fn keeps_bank(&self) -> Outcome {
        let class = |index| self.instr.vreg(index).map(|vreg| self.cx.function.vregs[vreg].class).ok_or(Stop::Unknown);
        let keeps = match (class(0)?, class(1)?) {
            (RegClass::Bank(bank), RegClass::Class(class)) => self.cx.target.bank_covers(bank, class),
            (_, RegClass::Unknown(_) | RegClass::Unstated) => true,
            (result @ (RegClass::Bank(_) | RegClass::Class(_)), source) => result == source,
            _ => true,
        };
        if keeps { Ok(()) } else { Err(Stop::Broken(0, "keeps the bank or class of its source".into())) }
    }

    fn bit_field(&self, part: usize, whole: usize, offset: usize) -> Outcome {
        let (size, room) = (self.bits(part)?, self.bits(whole)?);
        self.need(size < room, &[part, whole], "works on a part that is smaller than the whole")?;
        let fits = self.imm(offset)? + i128::from(size) <= room.into();
        self.need(fits, &[offset, part, whole], "needs an offset that keeps the part inside the whole")
    }

    /// The opcode repeats two properties of the intrinsic.
    fn intrinsic(&self, opcode: Generic) -> Outcome {
        let index = self.instr.results();
        let Some(&Operand::Intrinsic { name, properties: Some(properties) }) = self.instr.operands.get(index) else {
            return Err(Stop::Unknown);
        };
        let accesses_memory = properties.intersects(Intrinsic::READS_MEMORY | Intrinsic::WRITES_MEMORY);
        let right = match (properties.contains(Intrinsic::CONVERGENT), accesses_memory) {
            (false, false) => Generic::Intrinsic,
            (false, true) => Generic::IntrinsicWithSideEffects,
            (true, false) => Generic::IntrinsicConvergent,
            (true, true) => Generic::IntrinsicConvergentWithSideEffects,
        };
        if opcode == right {
            return Ok(());
        }
        let name = &self.cx.function.literals.names[name];
        Err(Stop::Broken(index, format!("cannot call `{name}`, which takes `{}`", right.name())))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::check_rules;

    #[test]
    fn each_rule_admits_one_form_and_refuses_its_neighbour() {
        check_rules(&[
            ("(s32) = G_CONSTANT i32 1", "(s32) = G_CONSTANT i64 1"),
            ("(s64) = G_FCONSTANT double 1.0", "(s64) = G_FCONSTANT float 1.0"),
            ("(s64) = G_SEXT %w", "(s32) = G_SEXT %w"),
            ("(s32) = G_TRUNC %d", "(s32) = G_TRUNC %p"),
            ("(<2 x s64>) = G_ZEXT %v2", "(<2 x s64>) = G_ZEXT %v4"),
            ("(s64) = G_BITCAST %v2", "(s64) = G_BITCAST %v4"),
            ("(p0) = G_INTTOPTR %d", "(s64) = G_INTTOPTR %d"),
            ("(s32) = G_PTRTOINT %p", "(s32) = G_PTRTOINT %d"),
            ("(p0) = G_ADDRSPACE_CAST %q", "(p0) = G_ADDRSPACE_CAST %p"),
            ("(p0) = G_PTR_ADD %p, %d", "(p0) = G_PTR_ADD %p, %p"),
            ("(s32) = G_LOAD %p :: (load (s32))", "(s32) = G_LOAD %d :: (load (s32))"),
            ("(s1) = G_ICMP intpred(eq), %p, %p", "(s1) = G_ICMP intpred(eq), %v2, %v2"),
            ("(s2) = G_SCMP %w, %w", "(s1) = G_SCMP %w, %w"),
            ("(<2 x s32>) = G_SELECT %b, %v2, %v2", "(s32) = G_SELECT %v2, %w, %w"),
            ("(s32) = G_SHL %w, %d", "(s32) = G_SHL %w, %v2"),
            ("(s16) = G_BSWAP %h", "(s1) = G_BSWAP %b"),
            ("(s32) = G_SEXT_INREG %w, 31", "(s32) = G_SEXT_INREG %w, 32"),
            ("(s32) = G_ASSERT_ZEXT %w, 1", "(s32) = G_ASSERT_ZEXT %w, 0"),
            ("(s32) = G_EXTRACT %d, 32", "(s32) = G_EXTRACT %d, 33"),
            ("(s64) = G_INSERT %d, %w, 0", "(s64) = G_INSERT %d, %d, 0"),
            ("(p0) = G_INTRINSIC intrinsic(@llvm.thread.pointer)", "(p0) = G_INTRINSIC intrinsic(@llvm.stacksave)"),
        ]);
    }
}
