//! The forms of the values in `machineFunctionInfo`.

use mir_syntax::schema::Shape::*;
use mir_syntax::schema::{Key, Shape, key};

pub(super) const KEYS: &[Key] = &[
    key("explicitKernArgSize", Unsigned),
    key("maxKernArgAlign", Alignment).or("1"),
    key("ldsSize", Unsigned),
    key("gdsSize", Unsigned),
    key("dynLDSAlign", Alignment).or("1"),
    key("isEntryFunction", Bool),
    key("isChainFunction", Bool),
    key("noSignedZerosFPMath", Bool),
    key("memoryBound", Bool),
    key("waveLimiter", Bool),
    key("hasSpilledSGPRs", Bool),
    key("hasSpilledVGPRs", Bool),
    key("scratchRSrcReg", PhysicalIn("sgpr_128", "$private_rsrc_reg")).or("$private_rsrc_reg"),
    key("frameOffsetReg", PhysicalIn("sgpr_32", "$fp_reg")).or("$fp_reg"),
    key("stackPtrOffsetReg", PhysicalIn("sgpr_32", "$sp_reg")).or("$sp_reg"),
    key("bytesInStackArgArea", Unsigned),
    key("returnsVoid", Bool).or("true"),
    key("argumentInfo", Map(ARGUMENTS)),
    key("psInputAddr", Unsigned),
    key("psInputEnable", Unsigned),
    key("mode", Map(MODE)),
    key("highBitsOf32BitAddress", Unsigned),
    key("occupancy", Unsigned),
    key("spillPhysVGPRs", List(&Physical)),
    key("wwmReservedRegs", List(&Physical)),
    key("scavengeFI", StackObject),
    key("vgprForAGPRCopy", Optional(&Physical)),
    key("sgprForEXECCopy", Optional(&Physical)),
    key("longBranchReservedReg", Optional(&Physical)),
    key("hasInitWholeWave", Bool),
    key("minNumAGPRs", Unsigned).without_default(),
    key("maxMemoryClusterDWords", Unsigned).or("8"),
    key("numWaveDispatchSGPRs", Unsigned),
    key("numWaveDispatchVGPRs", Unsigned),
    key("dynamicVGPRBlockSize", Unsigned),
    key("scratchReservedForDynamicVGPRs", Unsigned),
    key("numKernargPreloadSGPRs", Unsigned),
    key("isWholeWaveFunction", Bool),
];

const MODE: &[Key] = &[
    key("ieee", Bool).or("true"),
    key("dx10-clamp", Bool).or("true"),
    key("fp32-input-denormals", Bool).or("true"),
    key("fp32-output-denormals", Bool).or("true"),
    key("fp64-fp16-input-denormals", Bool).or("true"),
    key("fp64-fp16-output-denormals", Bool).or("true"),
];

/// The keys of an argument that is passed on the stack or in a register of `class`.
const fn argument(class: &'static str) -> [Key; 3] {
    [
        key("reg", PhysicalIn(class, "")),
        key("offset", Unsigned).without_default(),
        key("mask", Unsigned).without_default(),
    ]
}

const SCALAR: Shape = Map(&argument("sgpr_32"));
const POINTER: Shape = Map(&argument("sreg_64"));
const BUFFER: Shape = Map(&argument("sgpr_128"));
const PER_LANE: Shape = Map(&argument("vgpr_32"));

const ARGUMENTS: &[Key] = &[
    key("privateSegmentBuffer", BUFFER),
    key("dispatchPtr", POINTER),
    key("queuePtr", POINTER),
    key("kernargSegmentPtr", POINTER),
    key("dispatchID", POINTER),
    key("flatScratchInit", POINTER),
    key("privateSegmentSize", SCALAR),
    key("firstKernArgPreloadReg", SCALAR),
    key("workGroupIDX", SCALAR),
    key("workGroupIDY", SCALAR),
    key("workGroupIDZ", SCALAR),
    key("workGroupInfo", SCALAR),
    key("LDSKernelId", SCALAR),
    key("privateSegmentWaveByteOffset", SCALAR),
    key("implicitArgPtr", POINTER),
    key("implicitBufferPtr", POINTER),
    key("workItemIDX", PER_LANE),
    key("workItemIDY", PER_LANE),
    key("workItemIDZ", PER_LANE),
];
