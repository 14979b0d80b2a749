//! Costs for the opcodes of which no scheduling model speaks: generic ones, and most pseudo-instructions.
//!
//! The figures are round numbers for a scalar operation on a recent out-of-order core. They rank edits; they do not
//! predict times. `docs/targets.md` has the same table.

use super::{Cost, InstrFlags, Opcode, Target, Timing};
use crate::ids::Id;

const NOTHING: Cost = Cost::Known(Timing { latency: 0.0, rthroughput: 0.0 });
const FREE: Cost = estimated(0.0, 0.0);
const SIMPLE: Cost = estimated(1.0, 0.25);
const BRANCH: Cost = estimated(1.0, 0.5);
const SHUFFLE: Cost = estimated(2.0, 1.0);
const MULTIPLY: Cost = estimated(3.0, 1.0);
const FLOAT: Cost = estimated(4.0, 0.5);
const LOAD: Cost = estimated(4.0, 0.5);
const STORE: Cost = estimated(1.0, 1.0);
const CALL: Cost = estimated(5.0, 2.0);
const REDUCE: Cost = estimated(8.0, 3.0);
const DIVIDE: Cost = estimated(20.0, 8.0);
const ATOMIC: Cost = estimated(20.0, 20.0);
const LIBRARY: Cost = estimated(40.0, 20.0);

const fn estimated(latency: f32, rthroughput: f32) -> Cost {
    Cost::Estimated(Timing { latency, rthroughput })
}

/// Target-independent opcodes by the start of their names; a final `$` asks for the whole name. The first match
/// counts, and an opcode that matches nothing goes by its flags.
const BY_NAME: [(Cost, &str); 11] = [
    (NOTHING, "PHI G_PHI BUNDLE DBG_ EH_LABEL GC_LABEL ANNOTATION_LABEL G_IMPLICIT_DEF G_ASSERT_ CONVERGENCECTRL_"),
    (Cost::Unknown, "INLINEASM G_INTRINSIC$ G_INTRINSIC_W_ G_INTRINSIC_CONVERGENT"),
    (
        FREE,
        "INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG REG_SEQUENCE INIT_UNDEF G_BITCAST G_FREEZE G_ANYEXT G_TRUNC$ \
         G_INTTOPTR G_PTRTOINT G_CONSTANT_FOLD_BARRIER",
    ),
    (ATOMIC, "G_ATOMIC G_FENCE"),
    (LIBRARY, "G_MEM G_BZERO G_FPOW G_FEXP G_FLOG G_FSIN G_FCOS G_FTAN G_FASIN G_FACOS G_FATAN G_FREM G_STRICT_FREM"),
    (DIVIDE, "G_SDIV G_UDIV G_SREM G_UREM G_FDIV G_FSQRT G_STRICT_FDIV G_STRICT_FSQRT"),
    (REDUCE, "G_VECREDUCE_"),
    (MULTIPLY, "G_MUL G_SMUL G_UMUL G_CTPOP G_CTLZ G_CTTZ"),
    (
        SHUFFLE,
        "G_SHUFFLE_ G_BUILD_VECTOR G_SPLAT_ G_CONCAT_ G_INSERT_VECTOR_ G_EXTRACT_VECTOR_ G_INSERT_SUBVECTOR \
         G_EXTRACT_SUBVECTOR G_VECTOR_",
    ),
    (SIMPLE, "G_FRAME_INDEX G_FCONSTANT G_FNEG G_FABS G_FCOPYSIGN G_FSH"),
    (FLOAT, "G_F G_STRICT_ G_SITOFP G_UITOFP G_INTRINSIC_"),
];

impl Target {
    /// The cost of `opcode` without a scheduling model.
    #[inline]
    pub(super) fn estimate(&'static self, opcode: Opcode) -> Cost {
        match self.generic_costs().get(opcode.index()) {
            Some(&Some(cost)) => cost,
            _ => by_flags(self.desc(opcode).flags),
        }
    }

    /// Per target-independent opcode, the cost that its name gives.
    #[inline]
    fn generic_costs(&self) -> &[Option<Cost>] {
        self.generic_costs.get_or_init(|| self.independent_names().map(by_name).collect())
    }
}

fn by_name(name: &str) -> Option<Cost> {
    let matches = |pattern: &str| pattern.strip_suffix('$').map_or(name.starts_with(pattern), |whole| name == whole);
    BY_NAME.iter().find(|(_, patterns)| patterns.split(' ').any(matches)).map(|&(cost, _)| cost)
}

fn by_flags(flags: InstrFlags) -> Cost {
    let costs = [
        (InstrFlags::META, NOTHING),
        (InstrFlags::CALL, CALL),
        (InstrFlags::BRANCH | InstrFlags::RETURN, BRANCH),
        (InstrFlags::MAY_LOAD, LOAD),
        (InstrFlags::MAY_STORE, STORE),
        (InstrFlags::MAY_RAISE_FP_EXCEPTION, FLOAT),
    ];
    costs.into_iter().find_map(|(any, cost)| flags.intersects(any).then_some(cost)).unwrap_or(SIMPLE)
}
