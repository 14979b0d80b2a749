//! The sizes of a compute unit, and how many waves its registers and its local memory let run at once. LLVM has these in
//! `IsaInfo` and `AMDGPUSubtarget`.

use crate::target::Subtarget;

/// The most blocks of VGPRs that a wave can ask for while it runs.
const DYNAMIC_BLOCKS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Hardware {
    pub(super) wave_size: u32,
    /// On one SIMD.
    pub(super) most_waves: u32,
    /// VGPRs and AGPRs are one file.
    pub(super) is_unified: bool,
    /// 6 to 9, or 10 for that and later.
    pub(super) generation: u32,
    simds: u32,
    barriers: u32,
    local_memory: u32,
    vgprs: u32,
    addressable_vgprs: u32,
    /// VGPRs are given to a wave in blocks of this many.
    granule: u32,
    /// The SGPRs above a kernel's own that are taken whatever it uses: for the XNACK mask, or for flat scratch too.
    pub(super) special_sgprs: u32,
    /// The CPU must be told this many SGPRs, however few are used.
    pub(super) fixed_sgprs: Option<u32>,
}

impl Hardware {
    pub(super) fn new(subtarget: &Subtarget, dynamic_block: Option<u32>) -> Self {
        let has = |feature| subtarget.has_feature(feature);
        let generations = [(10, "gfx10-insts"), (9, "gfx9-insts"), (8, "gfx8-insts"), (7, "ci-insts")];
        let generation = generations.into_iter().find(|(_, feature)| has(feature)).map_or(6, |(number, _)| number);
        let is_unified = has("gfx90a-insts");
        let wave_size = if has("wavefrontsize32") { 32 } else { 64 };
        let per_lane = 64 / wave_size;
        let (most_waves, vgprs, granule) = match generation {
            _ if is_unified => (8, 512, 8),
            ..10 => (10, 256, 4),
            _ if has("allocate1_5xvgprs") => (16, 768 * per_lane, 12 * per_lane),
            _ if has("gfx10-3-insts") => (16, 512 * per_lane, 8 * per_lane),
            _ => (20, 512 * per_lane, 4 * per_lane),
        };
        let by_feature = has("dynamic-vgpr").then(|| if has("dynamic-vgpr-block-size-32") { 32 } else { 16 });
        let dynamic_block = if generation == 10 { dynamic_block.or(by_feature) } else { None };
        // From GFX10 on, a work-group has two compute units unless it runs in CU mode.
        let units = if generation == 10 && !has("cumode") { 2 } else { 1 };
        let is_local_memory = |bytes: &u32| subtarget.has_feature(&format!("addressablelocalmemorysize{bytes}"));
        Self {
            wave_size,
            most_waves,
            is_unified,
            generation,
            simds: if generation == 10 && !has("gfx1250-insts") { 2 * units } else { 4 },
            barriers: 16 * units,
            local_memory: units * [327_680, 163_840, 65_536].into_iter().find(is_local_memory).unwrap_or(32_768),
            vgprs,
            addressable_vgprs: if is_unified {
                512
            } else if let Some(block) = dynamic_block {
                DYNAMIC_BLOCKS * block
            } else if has("1024-addressable-vgprs") {
                512 * per_lane
            } else {
                256
            },
            granule: dynamic_block.unwrap_or(granule),
            special_sgprs: if has("architected-flat-scratch") {
                6
            } else if has("xnack-support") {
                4
            } else {
                0
            },
            fixed_sgprs: has("sgpr-init-bug").then_some(96),
        }
    }

    pub(super) fn waves_with_vgprs(self, count: u32) -> u32 {
        (self.vgprs / count.max(1).next_multiple_of(self.granule)).clamp(1, self.most_waves)
    }

    /// The most VGPRs with which `waves` still fit.
    pub(super) fn vgprs_for(self, waves: u32) -> u32 {
        self.share_of(waves).min(self.addressable_vgprs)
    }

    fn share_of(self, waves: u32) -> u32 {
        self.vgprs / waves / self.granule * self.granule
    }

    /// The fewest VGPRs with which no more than `waves` fit.
    pub(super) fn least_vgprs_for(self, waves: u32) -> u32 {
        let waves = waves.max(self.waves_with_vgprs(self.addressable_vgprs));
        let most = self.share_of(waves);
        if most == self.share_of(self.most_waves) {
            return 0;
        }
        (self.share_of(waves + 1).min(most - self.granule) + 1).min(self.addressable_vgprs)
    }

    /// `count` includes `$vcc` and its kin.
    pub(super) fn waves_with_sgprs(self, count: u32) -> u32 {
        (1..=self.most_waves).rev().find(|&waves| count <= self.sgprs_for(waves)).unwrap_or(1)
    }

    /// The most SGPRs with which `waves` still fit.
    pub(super) fn sgprs_for(self, waves: u32) -> u32 {
        match (self.generation, waves) {
            (8 | 9, 10..) => 80,
            (8 | 9, 9) => 88,
            (8 | 9, 8) => 100,
            (6 | 7, 6..) => 128 - 8 * waves,
            _ => u32::MAX,
        }
    }

    /// The waves on one SIMD that a work-group of `threads` needs.
    pub(super) fn waves_of_group(self, threads: u32) -> u32 {
        threads.div_ceil(self.wave_size).div_ceil(self.simds)
    }

    /// The most waves on one SIMD for any size of work-group in the range, where each group has `bytes` of local memory.
    pub(super) fn waves_with_groups(self, [least, most]: [u32; 2], bytes: u32) -> u32 {
        let slots = self.most_waves * self.simds;
        let on_unit = |waves: u32| {
            // A group of one wave needs no barrier.
            let groups = if waves == 1 { slots } else { (slots / waves).min(self.barriers) };
            waves * groups.min(self.local_memory / bytes.max(1))
        };
        let [small, large] = [least, most].map(|threads| threads.div_ceil(self.wave_size).max(1));
        let best = match (on_unit(small), on_unit(large)) {
            (of_small, of_large) if of_large >= of_small => of_large,
            // The groups that fit can each grow until the unit is full.
            (of_small, _) => of_small / small * (slots / (of_small / small)).min(large),
        };
        best.div_ceil(self.simds).clamp(1, self.most_waves)
    }
}
