//! The list of all features.

use super::Feature;

/// In the order in which their hints and hovers are shown.
pub(super) const FEATURES: &[Feature] = &[
    super::test_files::FEATURE,
    super::assembly::FEATURE,
    super::opcode::FEATURE,
    super::name_hover::FEATURE,
    super::target_info::FEATURE,
    super::decoding::FEATURE,
    super::renumber::FEATURE,
    super::loops::FEATURE,
    super::source::FEATURE,
    super::generic::FEATURE,
    super::divergence::FEATURE,
    super::behaviour::FEATURE,
    super::cost::FEATURE,
    super::waits::FEATURE,
    super::spills::FEATURE,
    super::cse::FEATURE,
    super::invariants::FEATURE,
    super::domains::FEATURE,
    super::pressure::FEATURE,
    super::explorer::FEATURE,
];
