//! The constants that one instruction repeats in every 64 bits of a vector (Arm ARM,
//! `AdvSIMDExpandImm`).

/// Lanes in which one byte has zeros above it, and zeros or ones below.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShiftedByte {
    pub lane_bits: u32,
    pub byte: u8,
    /// How many bytes lie below it.
    pub position: u32,
    pub has_ones: bool,
    /// The constant is the complement of such lanes.
    pub is_inverted: bool,
}

impl ShiftedByte {
    pub fn of(bits: u64) -> Option<Self> {
        let forms = [(16, false), (32, false), (16, true), (32, true)];
        let with_zeros = forms.map(|(lane_bits, is_inverted)| (lane_bits, is_inverted, false));
        let mut forms = with_zeros.into_iter().chain([(32, false, true), (32, true, true)]);
        forms.find_map(|(lane_bits, is_inverted, has_ones)| {
            let bits = if is_inverted { !bits } else { bits };
            let lane_starts = u64::MAX / ((1 << lane_bits) - 1);
            let positions = if has_ones { 1..3 } else { 0..lane_bits / 8 };
            let mut candidates = positions.map(|position| {
                let byte = (bits >> (8 * position)) as u8;
                Self { lane_bits, byte, position, has_ones, is_inverted }
            });
            candidates.find(|it| bits == lane_starts * it.lane())
        })
    }

    /// One lane, before it is inverted.
    pub fn lane(self) -> u64 {
        let ones = u64::from(self.has_ones);
        ((u64::from(self.byte) + ones) << (8 * self.position)) - ones
    }
}

/// The 8 bits each of which stands for a byte of zeros or of ones.
pub fn encode_byte_mask(bits: u64) -> Option<i32> {
    let field = (0..8).map(|byte| (bits >> (8 * byte) & 1) << byte).sum::<u64>() as i32;
    (decode_byte_mask(field) == bits).then_some(field)
}

pub fn decode_byte_mask(field: i32) -> u64 {
    (0..8).filter(|byte| field >> byte & 1 != 0).map(|byte| 0xff << (8 * byte)).sum()
}
