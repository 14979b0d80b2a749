//! The opcodes that every target has. A description numbers them in its own way, so they are found by name. One that
//! a later LLVM adds is in neither enum.

use super::schema::Text;
use super::{Opcode, Target};
use crate::ids::Id;

macro_rules! opcodes {
    ($(#[$doc:meta])* $enum:ident: $($variant:ident $name:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $($variant,)*
        }

        impl $enum {
            const ALL: &[(Self, &str)] = &[$((Self::$variant, $name),)*];

            pub fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }

            fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().find(|known| known.1 == name).map(|known| known.0)
            }
        }
    };
}

opcodes! {
    /// LLVM's standard pseudo-instructions.
    Standard:
    Phi "PHI", InlineAsm "INLINEASM", InlineAsmBr "INLINEASM_BR", CfiInstruction "CFI_INSTRUCTION", EhLabel "EH_LABEL",
    GcLabel "GC_LABEL", AnnotationLabel "ANNOTATION_LABEL", Kill "KILL", ExtractSubreg "EXTRACT_SUBREG",
    InsertSubreg "INSERT_SUBREG", ImplicitDef "IMPLICIT_DEF", InitUndef "INIT_UNDEF", SubregToReg "SUBREG_TO_REG",
    CopyToRegclass "COPY_TO_REGCLASS", DbgValue "DBG_VALUE", DbgValueList "DBG_VALUE_LIST", DbgInstrRef "DBG_INSTR_REF",
    DbgPhi "DBG_PHI", DbgLabel "DBG_LABEL", RegSequence "REG_SEQUENCE", Copy "COPY", CopyLanemask "COPY_LANEMASK",
    Bundle "BUNDLE", LifetimeStart "LIFETIME_START", LifetimeEnd "LIFETIME_END", PseudoProbe "PSEUDO_PROBE",
    ArithFence "ARITH_FENCE", Stackmap "STACKMAP", FentryCall "FENTRY_CALL", Patchpoint "PATCHPOINT",
    LoadStackGuard "LOAD_STACK_GUARD", PreallocatedSetup "PREALLOCATED_SETUP", PreallocatedArg "PREALLOCATED_ARG",
    Statepoint "STATEPOINT", LocalEscape "LOCAL_ESCAPE", FaultingOp "FAULTING_OP", PatchableOp "PATCHABLE_OP",
    PatchableFunctionEnter "PATCHABLE_FUNCTION_ENTER", PatchableRet "PATCHABLE_RET",
    PatchableFunctionExit "PATCHABLE_FUNCTION_EXIT", PatchableTailCall "PATCHABLE_TAIL_CALL",
    PatchableEventCall "PATCHABLE_EVENT_CALL", PatchableTypedEventCall "PATCHABLE_TYPED_EVENT_CALL",
    IcallBranchFunnel "ICALL_BRANCH_FUNNEL", FakeUse "FAKE_USE", Membarrier "MEMBARRIER",
    JumpTableDebugInfo "JUMP_TABLE_DEBUG_INFO", RelocNone "RELOC_NONE", ConvergenceEntry "CONVERGENCECTRL_ENTRY",
    ConvergenceAnchor "CONVERGENCECTRL_ANCHOR", ConvergenceLoop "CONVERGENCECTRL_LOOP",
    ConvergenceGlue "CONVERGENCECTRL_GLUE",
}

opcodes! {
    /// GlobalISel's opcodes, without those of a target's own.
    Generic:
    AssertSext "G_ASSERT_SEXT", AssertZext "G_ASSERT_ZEXT", AssertAlign "G_ASSERT_ALIGN", Add "G_ADD", Sub "G_SUB",
    Mul "G_MUL", SDiv "G_SDIV", UDiv "G_UDIV", SRem "G_SREM", URem "G_UREM", SDivrem "G_SDIVREM", UDivrem "G_UDIVREM",
    And "G_AND", Or "G_OR", Xor "G_XOR", Abds "G_ABDS", Abdu "G_ABDU", UAvgfloor "G_UAVGFLOOR", UAvgceil "G_UAVGCEIL",
    SAvgfloor "G_SAVGFLOOR", SAvgceil "G_SAVGCEIL", ImplicitDef "G_IMPLICIT_DEF", Phi "G_PHI",
    FrameIndex "G_FRAME_INDEX", GlobalValue "G_GLOBAL_VALUE", PtrauthGlobalValue "G_PTRAUTH_GLOBAL_VALUE",
    ConstantPool "G_CONSTANT_POOL", Extract "G_EXTRACT", UnmergeValues "G_UNMERGE_VALUES", Insert "G_INSERT",
    MergeValues "G_MERGE_VALUES", BuildVector "G_BUILD_VECTOR", BuildVectorTrunc "G_BUILD_VECTOR_TRUNC",
    ConcatVectors "G_CONCAT_VECTORS", PtrToInt "G_PTRTOINT", IntToPtr "G_INTTOPTR", Bitcast "G_BITCAST",
    Freeze "G_FREEZE", ConstantFoldBarrier "G_CONSTANT_FOLD_BARRIER", IntrinsicFpTruncRound "G_INTRINSIC_FPTRUNC_ROUND",
    IntrinsicTrunc "G_INTRINSIC_TRUNC", IntrinsicRound "G_INTRINSIC_ROUND", IntrinsicLrint "G_INTRINSIC_LRINT",
    IntrinsicLlrint "G_INTRINSIC_LLRINT", IntrinsicRoundeven "G_INTRINSIC_ROUNDEVEN",
    Readcyclecounter "G_READCYCLECOUNTER", Readsteadycounter "G_READSTEADYCOUNTER", Load "G_LOAD",
    SextLoad "G_SEXTLOAD", ZextLoad "G_ZEXTLOAD", IndexedLoad "G_INDEXED_LOAD", IndexedSextLoad "G_INDEXED_SEXTLOAD",
    IndexedZextLoad "G_INDEXED_ZEXTLOAD", Store "G_STORE", IndexedStore "G_INDEXED_STORE",
    AtomicCmpxchgWithSuccess "G_ATOMIC_CMPXCHG_WITH_SUCCESS", AtomicCmpxchg "G_ATOMIC_CMPXCHG",
    AtomicRmwXchg "G_ATOMICRMW_XCHG", AtomicRmwAdd "G_ATOMICRMW_ADD", AtomicRmwSub "G_ATOMICRMW_SUB",
    AtomicRmwAnd "G_ATOMICRMW_AND", AtomicRmwNand "G_ATOMICRMW_NAND", AtomicRmwOr "G_ATOMICRMW_OR",
    AtomicRmwXor "G_ATOMICRMW_XOR", AtomicRmwMax "G_ATOMICRMW_MAX", AtomicRmwMin "G_ATOMICRMW_MIN",
    AtomicRmwUMax "G_ATOMICRMW_UMAX", AtomicRmwUMin "G_ATOMICRMW_UMIN", AtomicRmwFAdd "G_ATOMICRMW_FADD",
    AtomicRmwFSub "G_ATOMICRMW_FSUB", AtomicRmwFMax "G_ATOMICRMW_FMAX", AtomicRmwFMin "G_ATOMICRMW_FMIN",
    AtomicRmwFMaximum "G_ATOMICRMW_FMAXIMUM", AtomicRmwFMinimum "G_ATOMICRMW_FMINIMUM",
    AtomicRmwUincWrap "G_ATOMICRMW_UINC_WRAP", AtomicRmwUdecWrap "G_ATOMICRMW_UDEC_WRAP",
    AtomicRmwUSubCond "G_ATOMICRMW_USUB_COND", AtomicRmwUSubSat "G_ATOMICRMW_USUB_SAT", Fence "G_FENCE",
    Prefetch "G_PREFETCH", BrCond "G_BRCOND", BrIndirect "G_BRINDIRECT", InvokeRegionStart "G_INVOKE_REGION_START",
    Intrinsic "G_INTRINSIC", IntrinsicWithSideEffects "G_INTRINSIC_W_SIDE_EFFECTS",
    IntrinsicConvergent "G_INTRINSIC_CONVERGENT",
    IntrinsicConvergentWithSideEffects "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS", AnyExt "G_ANYEXT", Trunc "G_TRUNC",
    TruncSsatS "G_TRUNC_SSAT_S", TruncSsatU "G_TRUNC_SSAT_U", TruncUsatU "G_TRUNC_USAT_U", Constant "G_CONSTANT",
    FConstant "G_FCONSTANT", Vastart "G_VASTART", Vaarg "G_VAARG", Sext "G_SEXT", SextInReg "G_SEXT_INREG",
    Zext "G_ZEXT", Shl "G_SHL", LShr "G_LSHR", AShr "G_ASHR", Fshl "G_FSHL", Fshr "G_FSHR", Rotr "G_ROTR",
    Rotl "G_ROTL", ICmp "G_ICMP", FCmp "G_FCMP", SCmp "G_SCMP", UCmp "G_UCMP", Select "G_SELECT", UAddo "G_UADDO",
    UAdde "G_UADDE", USubo "G_USUBO", USube "G_USUBE", SAddo "G_SADDO", SAdde "G_SADDE", SSubo "G_SSUBO",
    SSube "G_SSUBE", UMulo "G_UMULO", SMulo "G_SMULO", UMulh "G_UMULH", SMulh "G_SMULH", UAddsat "G_UADDSAT",
    SAddsat "G_SADDSAT", USubsat "G_USUBSAT", SSubsat "G_SSUBSAT", UShlsat "G_USHLSAT", SShlsat "G_SSHLSAT",
    SMulfix "G_SMULFIX", UMulfix "G_UMULFIX", SMulfixsat "G_SMULFIXSAT", UMulfixsat "G_UMULFIXSAT", SDivfix "G_SDIVFIX",
    UDivfix "G_UDIVFIX", SDivfixsat "G_SDIVFIXSAT", UDivfixsat "G_UDIVFIXSAT", FAdd "G_FADD", FSub "G_FSUB",
    FMul "G_FMUL", FMa "G_FMA", FMad "G_FMAD", FDiv "G_FDIV", FRem "G_FREM", FModf "G_FMODF", FPow "G_FPOW",
    FPowi "G_FPOWI", FExp "G_FEXP", FExp2 "G_FEXP2", FExp10 "G_FEXP10", FLog "G_FLOG", FLog2 "G_FLOG2",
    FLog10 "G_FLOG10", FLdexp "G_FLDEXP", FFrexp "G_FFREXP", FNeg "G_FNEG", FpExt "G_FPEXT", FpTrunc "G_FPTRUNC",
    FpToSi "G_FPTOSI", FpToUi "G_FPTOUI", SiToFp "G_SITOFP", UiToFp "G_UITOFP", FpToSiSat "G_FPTOSI_SAT",
    FpToUiSat "G_FPTOUI_SAT", FAbs "G_FABS", FCopysign "G_FCOPYSIGN", IsFpClass "G_IS_FPCLASS",
    FCanonicalize "G_FCANONICALIZE", FMinnum "G_FMINNUM", FMaxnum "G_FMAXNUM", FMinnumIeee "G_FMINNUM_IEEE",
    FMaxnumIeee "G_FMAXNUM_IEEE", FMinimum "G_FMINIMUM", FMaximum "G_FMAXIMUM", FMinimumnum "G_FMINIMUMNUM",
    FMaximumnum "G_FMAXIMUMNUM", GetFpEnv "G_GET_FPENV", SetFpEnv "G_SET_FPENV", ResetFpEnv "G_RESET_FPENV",
    GetFpMode "G_GET_FPMODE", SetFpMode "G_SET_FPMODE", ResetFpMode "G_RESET_FPMODE", GetRounding "G_GET_ROUNDING",
    SetRounding "G_SET_ROUNDING", PtrAdd "G_PTR_ADD", PtrMask "G_PTRMASK", SMin "G_SMIN", SMax "G_SMAX", UMin "G_UMIN",
    UMax "G_UMAX", Abs "G_ABS", Lround "G_LROUND", Llround "G_LLROUND", Br "G_BR", BrJt "G_BRJT", Vscale "G_VSCALE",
    InsertSubvector "G_INSERT_SUBVECTOR", ExtractSubvector "G_EXTRACT_SUBVECTOR", InsertVectorElt "G_INSERT_VECTOR_ELT",
    ExtractVectorElt "G_EXTRACT_VECTOR_ELT", ShuffleVector "G_SHUFFLE_VECTOR", SplatVector "G_SPLAT_VECTOR",
    StepVector "G_STEP_VECTOR", VectorCompress "G_VECTOR_COMPRESS", Cttz "G_CTTZ", CttzZeroUndef "G_CTTZ_ZERO_UNDEF",
    Ctlz "G_CTLZ", CtlzZeroUndef "G_CTLZ_ZERO_UNDEF", Ctpop "G_CTPOP", Bswap "G_BSWAP", Bitreverse "G_BITREVERSE",
    FCeil "G_FCEIL", FCos "G_FCOS", FSin "G_FSIN", FSincos "G_FSINCOS", FTan "G_FTAN", FAcos "G_FACOS", FAsin "G_FASIN",
    FAtan "G_FATAN", FAtan2 "G_FATAN2", FCosh "G_FCOSH", FSinh "G_FSINH", FTanh "G_FTANH", FSqrt "G_FSQRT",
    FFloor "G_FFLOOR", FRint "G_FRINT", FNearbyint "G_FNEARBYINT", AddrSpaceCast "G_ADDRSPACE_CAST",
    BlockAddr "G_BLOCK_ADDR", JumpTable "G_JUMP_TABLE", DynStackAlloc "G_DYN_STACKALLOC", Stacksave "G_STACKSAVE",
    Stackrestore "G_STACKRESTORE", StrictFAdd "G_STRICT_FADD", StrictFSub "G_STRICT_FSUB", StrictFMul "G_STRICT_FMUL",
    StrictFDiv "G_STRICT_FDIV", StrictFRem "G_STRICT_FREM", StrictFMa "G_STRICT_FMA", StrictFSqrt "G_STRICT_FSQRT",
    StrictFLdexp "G_STRICT_FLDEXP", ReadRegister "G_READ_REGISTER", WriteRegister "G_WRITE_REGISTER", Memcpy "G_MEMCPY",
    MemcpyInline "G_MEMCPY_INLINE", Memmove "G_MEMMOVE", Memset "G_MEMSET", Bzero "G_BZERO", Trap "G_TRAP",
    Debugtrap "G_DEBUGTRAP", Ubsantrap "G_UBSANTRAP", VecReduceSeqFAdd "G_VECREDUCE_SEQ_FADD",
    VecReduceSeqFMul "G_VECREDUCE_SEQ_FMUL", VecReduceFAdd "G_VECREDUCE_FADD", VecReduceFMul "G_VECREDUCE_FMUL",
    VecReduceFMax "G_VECREDUCE_FMAX", VecReduceFMin "G_VECREDUCE_FMIN", VecReduceFMaximum "G_VECREDUCE_FMAXIMUM",
    VecReduceFMinimum "G_VECREDUCE_FMINIMUM", VecReduceAdd "G_VECREDUCE_ADD", VecReduceMul "G_VECREDUCE_MUL",
    VecReduceAnd "G_VECREDUCE_AND", VecReduceOr "G_VECREDUCE_OR", VecReduceXor "G_VECREDUCE_XOR",
    VecReduceSMax "G_VECREDUCE_SMAX", VecReduceSMin "G_VECREDUCE_SMIN", VecReduceUMax "G_VECREDUCE_UMAX",
    VecReduceUMin "G_VECREDUCE_UMIN", Sbfx "G_SBFX", Ubfx "G_UBFX",
}

impl Generic {
    /// Whether it has any number of results, and then the name of the intrinsic that it calls.
    pub fn calls_intrinsic(self) -> bool {
        use Generic::*;
        matches!(self, Intrinsic | IntrinsicWithSideEffects | IntrinsicConvergent | IntrinsicConvergentWithSideEffects)
    }

    pub fn is_vector_reduction(self) -> bool {
        (Self::VecReduceSeqFAdd as usize..=Self::VecReduceUMin as usize).contains(&(self as usize))
    }
}

impl Target {
    #[inline]
    pub fn standard(&self, opcode: Opcode) -> Option<Standard> {
        self.independent_opcodes().get(opcode.index())?.0
    }

    #[inline]
    pub fn generic(&self, opcode: Opcode) -> Option<Generic> {
        self.independent_opcodes().get(opcode.index())?.1
    }

    /// Whether every target has `opcode`, as with `PHI`, `COPY` and `G_ADD`.
    #[inline]
    pub fn is_target_independent(&self, opcode: Opcode) -> bool {
        opcode.index() < self.independent_opcodes().len()
    }

    pub(super) fn independent_names(&self) -> impl Iterator<Item = &str> {
        let count = self.text(Text::Meta).value("generic-opcodes").and_then(|count| count.parse().ok());
        self.opcode_names().take(count.unwrap_or_default())
    }

    #[inline]
    fn independent_opcodes(&self) -> &[(Option<Standard>, Option<Generic>)] {
        let resolve = |name| (Standard::named(name), Generic::named(name));
        self.independent_opcodes.get_or_init(|| self.independent_names().map(resolve).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_enums_have_the_opcodes_of_the_described_llvm_in_its_order() {
        let own = Standard::ALL.iter().map(|it| it.0.name()).chain(Generic::ALL.iter().map(|it| it.0.name()));
        assert_eq!(own.collect::<Vec<_>>(), Target::unknown().independent_names().collect::<Vec<_>>());
        assert!(Generic::ALL.iter().all(|(it, name)| it.is_vector_reduction() == name.starts_with("G_VECREDUCE_")));
    }
}
