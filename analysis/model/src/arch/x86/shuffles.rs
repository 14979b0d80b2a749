//! Where each element of a shuffle's result comes from, given its control byte. The elements are those that `llc`'s
//! comments count in.

/// Most shuffles do the same in each group of this many bits.
const LANE: u32 = 128;

#[derive(Clone, Copy)]
pub(super) enum Shuffle {
    /// Two bits for each of four elements of this size, in each group of four. The high two may have a second source.
    Quad {
        element: u32,
        sources: usize,
    },
    /// The same for the low or the high four words of each lane. The others stay.
    Words {
        is_high: bool,
    },
    /// A bit for each 64-bit element, which picks within its pair.
    Pairs {
        sources: usize,
    },
    /// A bit for each element of this size.
    Blend(u32),
    /// A half of either source, or zero, for each half.
    Halves,
    /// Lanes of the first source for the low half, and of the second for the high.
    Lanes(u32),
    Insert,
    /// The two sources joined and shifted down: by bytes in each lane, or by elements of this size in the whole.
    AlignBytes,
    Align(u32),
    ShiftBytes {
        is_left: bool,
    },
}

pub(super) enum Pick {
    Zero,
    /// A source, in the order of the operands, and its element.
    Element(usize, u32),
}

impl Shuffle {
    /// `mnemonic` lacks its `v`.
    pub(super) fn named(mnemonic: &str) -> Option<Self> {
        Some(match mnemonic {
            "pshufd" | "permilps" => Self::Quad { element: 32, sources: 1 },
            "pshufw" => Self::Quad { element: 16, sources: 1 },
            "permq" | "permpd" => Self::Quad { element: 64, sources: 1 },
            "shufps" => Self::Quad { element: 32, sources: 2 },
            "pshuflw" | "pshufhw" => Self::Words { is_high: mnemonic == "pshufhw" },
            "permilpd" => Self::Pairs { sources: 1 },
            "shufpd" => Self::Pairs { sources: 2 },
            "blendpd" => Self::Blend(64),
            "blendps" | "pblendd" => Self::Blend(32),
            "pblendw" => Self::Blend(16),
            "perm2f128" | "perm2i128" => Self::Halves,
            "shuff32x4" | "shufi32x4" => Self::Lanes(32),
            "shuff64x2" | "shufi64x2" => Self::Lanes(64),
            "insertps" => Self::Insert,
            "palignr" => Self::AlignBytes,
            "alignd" => Self::Align(32),
            "alignq" => Self::Align(64),
            "pslldq" | "psrldq" => Self::ShiftBytes { is_left: mnemonic == "pslldq" },
            _ => return None,
        })
    }

    pub(super) fn sources(self) -> usize {
        match self {
            Self::Quad { sources, .. } | Self::Pairs { sources } => sources,
            Self::Words { .. } | Self::ShiftBytes { .. } => 1,
            _ => 2,
        }
    }

    /// For a result of `bits`. `loads` if the last source is memory.
    pub(super) fn picks(self, control: u8, bits: u32, loads: bool) -> Vec<Pick> {
        let count = bits / self.element_bits();
        (0..count).map(|at| self.pick(control.into(), at, count, loads)).collect()
    }

    fn element_bits(self) -> u32 {
        match self {
            Self::Quad { element, .. } | Self::Blend(element) | Self::Lanes(element) | Self::Align(element) => element,
            Self::Words { .. } => 16,
            Self::Pairs { .. } | Self::Halves => 64,
            Self::Insert => 32,
            Self::AlignBytes | Self::ShiftBytes { .. } => 8,
        }
    }

    /// For the element `at` of `count`.
    fn pick(self, control: u32, at: u32, count: u32, loads: bool) -> Pick {
        let in_lane = (LANE / self.element_bits()).min(count);
        let (lane_start, within) = (at / in_lane * in_lane, at % in_lane);
        let of_quad = at / 4 * 4 + (control >> (2 * (at % 4)) & 3);
        match self {
            Self::Quad { sources, .. } => Pick::Element(at as usize / 2 % sources, of_quad),
            Self::Words { is_high } => Pick::Element(0, if (within >= 4) == is_high { of_quad } else { at }),
            Self::Pairs { sources } => Pick::Element(at as usize % sources, lane_start + (control >> (at % 8) & 1)),
            Self::Blend(_) => Pick::Element((control >> (at % 8) & 1) as usize, at),
            Self::Halves => match control >> (4 * (at / in_lane % 2)) & 15 {
                8.. => Pick::Zero,
                nibble => Pick::Element((nibble >> 1 & 1) as usize, (nibble & 1) * in_lane + within),
            },
            Self::Lanes(_) => {
                let lanes = count / in_lane;
                let chosen = control / lanes.pow(at / in_lane) % lanes;
                Pick::Element(usize::from(2 * at >= count), chosen * in_lane + within)
            }
            Self::Insert if control >> at & 1 == 1 => Pick::Zero,
            Self::Insert if at == control >> 4 & 3 => Pick::Element(1, if loads { 0 } else { control >> 6 }),
            Self::Insert => Pick::Element(0, at),
            Self::AlignBytes => match (within + control) / in_lane {
                low @ (0 | 1) => Pick::Element(1 - low as usize, lane_start + (within + control) % in_lane),
                _ => Pick::Zero,
            },
            Self::Align(_) => Pick::Element(usize::from(at + control % count < count), (at + control) % count),
            Self::ShiftBytes { is_left } => {
                let from = if is_left { within.checked_sub(control) } else { Some(within + control) };
                from.filter(|&from| from < in_lane).map_or(Pick::Zero, |from| Pick::Element(0, lane_start + from))
            }
        }
    }
}
