//! Classifies bytes, and measures runs of them, many at a time.
//!
//! A loop over single bytes would end in a branch that the processor cannot predict, once for each
//! token.

use wide::u8x16;

pub const KEYWORD: u8 = 1;
/// A space, or what may start a comment.
pub const TRIVIA: u8 = 2;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => KEYWORD,
            b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/' => TRIVIA,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// For one byte, which is quicker to look up than to scan.
#[inline]
pub fn is(class: u8, byte: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// How many bytes come before the first for which `stops` gives a lane of ones.
#[inline(always)]
fn len_before(bytes: &[u8], stops: impl Fn(u8x16) -> u8x16) -> usize {
    let found = |chunk| stops(u8x16::from_array(chunk)).to_bitmask();
    let mut len = 0;
    while let Some(&chunk) = bytes[len..].first_chunk() {
        match found(chunk) {
            0 => len += chunk.len(),
            mask => return len + mask.trailing_zeros() as usize,
        }
    }
    bytes.len().min(len + found(padded(&bytes[len..])).trailing_zeros() as usize)
}

/// The end of the input, which is shorter than `N`, and then zeros.
#[cold]
fn padded<const N: usize>(end: &[u8]) -> [u8; N] {
    let mut chunk = [0; N];
    chunk[..end.len()].copy_from_slice(end);
    chunk
}

#[inline(always)]
fn among<const N: usize>(chunk: u8x16, bytes: [u8; N]) -> u8x16 {
    bytes.iter().fold(u8x16::splat(0), |any, &byte| any | chunk.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    let above = chunk - u8x16::splat(first);
    above.min(u8x16::splat(last - first)).simd_eq(above)
}

#[inline(always)]
fn in_keyword(chunk: u8x16) -> u8x16 {
    let lower_case = chunk | u8x16::splat(b'a' - b'A');
    within(lower_case, b'a', b'z') | within(chunk, b'0', b'9') | among(chunk, *b"_")
}

#[inline(always)]
pub fn keyword(bytes: &[u8]) -> usize {
    len_before(bytes, |chunk| !in_keyword(chunk))
}

/// What can follow a sigil without quotes.
#[inline]
pub fn name(bytes: &[u8]) -> usize {
    len_before(bytes, |chunk| !(in_keyword(chunk) | among(chunk, *b"-$.")))
}

#[inline]
pub fn spaces(bytes: &[u8]) -> usize {
    len_before(bytes, |chunk| !among(chunk, *b" \t\n\r"))
}

#[inline]
pub fn before_any<const N: usize>(bytes: &[u8], stops: [u8; N]) -> usize {
    len_before(bytes, |chunk| among(chunk, stops))
}

/// The value and the count of the leading digits, if there are one to seven.
#[inline(always)]
pub fn short_number(bytes: &[u8; 8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    // A carry only leaves a byte that is no digit, and so only spoils those after the number.
    let others = (digits.wrapping_add(EACH * (0x80 - 10)) | digits) & (EACH * 0x80);
    let len = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&len) {
        return None;
    }
    // With zeros in front, neighbours join into pairs, then fours, then all eight.
    if len <= 4 {
        let pairs = ((digits as u32) << (32 - 8 * len)).wrapping_mul(10 << 8 | 1) >> 8;
        return Some(((pairs & 0x00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16, len));
    }
    let join = |lanes: u64, scale: u64, bits: u32| lanes.wrapping_mul(scale << bits | 1) >> bits;
    let pairs = join(digits << (64 - 8 * len), 10, 8) & 0x00ff_00ff_00ff_00ff;
    let fours = join(pairs, 100, 16) & 0x0000_ffff_0000_ffff;
    Some((join(fours, 10_000, 32) as u32, len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_end_where_a_loop_over_bytes_ends_them() {
        let is_keyword = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        for (len, stop) in (0..40).flat_map(|len| (0..=u8::MAX).map(move |stop| (len, stop))) {
            let after = |filler| [vec![filler; len], vec![stop]].concat();
            let expected = |passes: bool| len + usize::from(passes);
            assert_eq!(is(KEYWORD, stop), is_keyword(stop));
            assert_eq!(keyword(&after(b'k')), expected(is_keyword(stop)));
            assert_eq!(name(&after(b'.')), expected(is_keyword(stop) || b"-$.".contains(&stop)));
            assert_eq!(spaces(&after(b' ')), expected(b" \t\n\r".contains(&stop)));
            assert_eq!(before_any(&after(0), *b";}"), expected(!b";}".contains(&stop)));
        }
    }

    #[test]
    fn short_numbers_have_their_value_whatever_follows() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let digits = random.usize(..=8);
            let bytes: [u8; 8] = std::array::from_fn(|at| {
                if at < digits { random.u8(b'0'..=b'9') } else { random.u8(..) }
            });
            let len = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let value = str::from_utf8(&bytes[..len]).unwrap().parse().ok();
            assert_eq!(short_number(&bytes), value.filter(|_| len < 8).map(|value| (value, len)));
        }
    }
}
