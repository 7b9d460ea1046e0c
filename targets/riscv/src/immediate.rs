//! Immediates: where their bits lie in an instruction, and how constants are made of them.

use mc::fits_bits;

/// The pieces of an immediate. Each is its highest and lowest bit, and the bit of the instruction at
/// which that lowest one lies.
pub struct Layout(pub &'static [(u8, u8, u8)]);

impl Layout {
    #[inline(always)]
    pub fn place(&self, value: i32) -> u32 {
        self.0.iter().fold(0, |bits, &(high, low, at)| {
            bits | (value as u32 >> low & ((2 << (high - low)) - 1)) << at
        })
    }
}

pub const I_TYPE: Layout = Layout(&[(11, 0, 20)]);
pub const S_TYPE: Layout = Layout(&[(11, 5, 25), (4, 0, 7)]);
pub const U_TYPE: Layout = Layout(&[(19, 0, 12)]);
pub const B_TYPE: Layout = Layout(&[(12, 12, 31), (10, 5, 25), (4, 1, 8), (11, 11, 7)]);
pub const J_TYPE: Layout = Layout(&[(20, 20, 31), (10, 1, 21), (11, 11, 20), (19, 12, 12)]);
pub const CB_TYPE: Layout = Layout(&[(8, 8, 12), (4, 3, 10), (7, 6, 5), (2, 1, 3), (5, 5, 2)]);
pub const CJ_TYPE: Layout = Layout(&[
    (11, 11, 12),
    (4, 4, 11),
    (9, 8, 9),
    (10, 10, 8),
    (6, 6, 7),
    (7, 7, 6),
    (3, 1, 3),
    (5, 5, 2),
]);

/// Whether a value fits the immediate of `addi`, a load or a store.
#[inline]
pub fn fits(value: impl Into<i64>) -> bool {
    fits_bits(value.into(), 12)
}

/// The immediates of a `lui`, and of an instruction that adds a signed low half.
#[inline]
pub fn halves(value: i32) -> (i32, i32) {
    (value.wrapping_add(0x800) >> 12 & 0xf_ffff, value << 20 >> 20)
}

/// Two immediates whose sum is a value that does not fit one.
#[inline]
pub fn two_terms(value: i64) -> Option<[i32; 2]> {
    let first = if value < 0 { -2048 } else { 2047 };
    fits(value - first).then(|| [first as i32, (value - first) as i32])
}

/// What is done to a constant of 32 bits to make a wider one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Widening {
    /// A shift left, and then an addition unless that is zero.
    Left {
        amount: u32,
        addend: i32,
    },
    Right {
        amount: u32,
    },
}

/// How to make a constant of more than 32 bits in at most three instructions. Loading it takes two.
pub fn widening(value: i64) -> Option<(i32, Widening)> {
    let low = value << 52 >> 52;
    let left = |addend: i64, kept_zeros: u32| {
        let rest = value.wrapping_sub(addend);
        let amount = rest.trailing_zeros().checked_sub(kept_zeros).filter(|&it| it < 64)?;
        Some((rest >> amount, Widening::Left { amount, addend: addend as i32 }))
    };
    let right = |fill: i64| {
        let amount = Some(value.leading_zeros()).filter(|&amount| amount > 0)?;
        Some((value << amount | fill & ((1 << amount) - 1), Widening::Right { amount }))
    };
    let ways = [left(0, 0), left(0, 12), right(-1), right(0), left(low, 0), left(low, 12)];
    let ways = ways.into_iter().flatten().filter_map(|(start, way)| {
        let start = i32::try_from(start).ok()?;
        let has_both_halves = !fits(start) && halves(start).1 != 0;
        let adds = matches!(way, Widening::Left { addend, .. } if addend != 0);
        Some((2 + u32::from(has_both_halves) + u32::from(adds), start, way))
    });
    ways.min_by_key(|way| way.0).filter(|way| way.0 <= 3).map(|(_, start, way)| (start, way))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widening_gives_its_constant() {
        let seeds = [1i64, -1, 0xff, 0x7ff, 0x801, 0x12345, -0x5_4321, 0x7fff_ffff, 0xffff_ffff];
        let shifted = seeds.into_iter().flat_map(|seed| (0..64).map(move |by| seed << by));
        let values = shifted.flat_map(|it| [it, !it, it.wrapping_add(5), (it as u64 >> 7) as i64]);
        let mut found = 0;
        for value in values.filter(|&value| i32::try_from(value).is_err()) {
            let made = widening(value).map(|(start, way)| match way {
                Widening::Left { amount, addend } => {
                    (i64::from(start) << amount).wrapping_add(addend.into())
                }
                Widening::Right { amount } => (i64::from(start) as u64 >> amount) as i64,
            });
            assert!(made.is_none_or(|made| made == value), "{value:#x}");
            found += u32::from(made.is_some());
        }
        assert!(found > 500, "{found}");
        assert_eq!(widening(0xffff_ffff), Some((-1, Widening::Right { amount: 32 })));
        assert_eq!(widening(0x1234_5678_9abc_def1), None);
    }
}
