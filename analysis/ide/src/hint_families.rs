//! The families of inlay hints, which a request switches on and off.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hints: u32 {
        const TARGET = 1;
        const LOOPS = 1 << 1;
        const COST = 1 << 2;
        const CSE = 1 << 3;
        const DOMAINS = 1 << 4;
        const PRESSURE = 1 << 5;
        const REUSE = 1 << 6;
        const ALIASES = 1 << 7;
        const DECODING = 1 << 8;
        const INSTRUCTION_COST = 1 << 9;
        const INSTRUCTION_PRESSURE = 1 << 10;
        const ASSEMBLY = 1 << 11;
        const ALL_ASSEMBLY = 1 << 12;
        const SPILLS = 1 << 13;
        const INVARIANTS = 1 << 14;
        /// What a lens would say, for a client that shows none.
        const FUNCTION_DELTA = 1 << 15;
        const BOTTLENECKS = 1 << 16;
        const WAITS = 1 << 17;
        const SOURCE = 1 << 18;
    }
}

impl Default for Hints {
    /// The families that would put a hint on most lines are off.
    fn default() -> Self {
        !(Self::REUSE
            | Self::BOTTLENECKS
            | Self::INSTRUCTION_COST
            | Self::INSTRUCTION_PRESSURE
            | Self::ALL_ASSEMBLY
            | Self::FUNCTION_DELTA)
    }
}
