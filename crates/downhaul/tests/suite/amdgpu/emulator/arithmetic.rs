//! What vector instructions compute in one lane, by AMD's "RDNA 3 Instruction Set Architecture".
//! Those that approximate give the nearest value here.

use std::cmp::Ordering;

/// The letters of the result's type and of its sources', and the function.
pub type Operation = (&'static str, fn(u64, u64, u64) -> u64);

pub fn from_half(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

pub fn to_half(value: f64) -> u64 {
    let exponent = (exponent_of(value) - 1023).max(-14);
    let units =
        (value.abs() * 2f64.powi(10 - exponent.min(16))).round_ties_even().min(2048.0) as u64;
    let size = if value.is_nan() {
        0x7e00
    } else {
        (((exponent + 14) as u64) << 10).saturating_add(units).min(0x7c00)
    };
    value.to_bits() >> 63 << 15 | size
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32
}

fn f(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn d(bits: u64) -> f64 {
    f64::from_bits(bits)
}

fn i(bits: u64) -> i32 {
    bits as i32
}

fn single(value: f32) -> u64 {
    value.to_bits().into()
}

pub fn field(value: u64, position: u64, width: u64, is_signed: bool) -> u64 {
    let spare = 64 - width.min(64);
    match (width, is_signed) {
        (0, _) => 0,
        (_, true) => ((value as i64) >> position << spare >> spare) as u64,
        (_, false) => value >> position << spare >> spare,
    }
}

fn ldexp(value: f64, by: i32) -> f64 {
    // In steps that are each exact, but for the last.
    let by = by.clamp(-2200, 2200);
    let (step, count) = (1000 * by.signum(), by.abs() / 1000);
    (0..count).fold(value * 2f64.powi(by % 1000), |value, _| value * 2f64.powi(step))
}

fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let exponent = if value.is_normal() {
        exponent_of(value) - 1022
    } else {
        exponent_of(ldexp(value, 64)) - 1086
    };
    (ldexp(value, -exponent), exponent)
}

/// The test of a relation such as `lt`, on a type such as `i32`.
pub fn compare(relation: &str, kind: &str) -> Option<impl Fn(u64, u64) -> bool + use<>> {
    let order: fn(u64, u64) -> Option<Ordering> = match kind {
        "f16" => |a, b| from_half(a).partial_cmp(&from_half(b)),
        "f32" => |a, b| f(a).partial_cmp(&f(b)),
        "f64" => |a, b| d(a).partial_cmp(&d(b)),
        "i16" => |a, b| Some((a as i16).cmp(&(b as i16))),
        "i32" => |a, b| Some(i(a).cmp(&i(b))),
        "i64" => |a, b| Some((a as i64).cmp(&(b as i64))),
        _ => |a, b| Some(a.cmp(&b)),
    };
    // A bit for less, equal, greater and unordered.
    let names = [
        "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq",
        "nlt", "t",
    ];
    let wanted =
        names.iter().position(|&it| it == if relation == "ne" { "lg" } else { relation })?;
    Some(move |a, b| wanted >> order(a, b).map_or(3, |it| it as i32 + 1) & 1 != 0)
}

/// The bit that `v_cmp_class` has for a float.
pub fn class_of(bits: u64, width: u32) -> u32 {
    let fraction_bits = [10, 23, 52][width as usize / 32];
    let (size, is_negative) = (bits & ((1 << (width - 1)) - 1), bits >> (width - 1) & 1 == 1);
    let infinity = ((1 << (width - 1)) - 1) >> fraction_bits << fraction_bits;
    let rank =
        [1, 1 << fraction_bits, infinity].into_iter().filter(|&bound| size >= bound).count() as u32;
    match size > infinity {
        true => (size >> (fraction_bits - 1) & 1) as u32,
        false if is_negative => 5 - rank,
        false => 6 + rank,
    }
}

/// `v_div_scale`, on floats that are given as doubles. Says whether the quotient is scaled.
pub fn scale_for_division([value, divisor, dividend]: [f64; 3], is_double: bool) -> (f64, bool) {
    let (gap, step, tiny, least) = if is_double {
        (768, 128, 53, f64::MIN_POSITIVE)
    } else {
        (96, 64, 23, f32::MIN_POSITIVE.into())
    };
    let exponent =
        |it: f64| if is_double { exponent_of(it) } else { (exponent_of(it) - 896).max(0) };
    let [inverse_is_small, quotient_is_small] =
        [1.0, dividend].map(|it| (it / divisor).abs() < least);
    let only =
        |side: f64, by| if value.to_bits() == side.to_bits() { ldexp(value, by) } else { value };
    match () {
        () if divisor == 0.0 || dividend == 0.0 => (f64::NAN, false),
        () if exponent(dividend) - exponent(divisor) >= gap => (only(divisor, step), true),
        () if divisor.abs() < least => (ldexp(value, step), false),
        () if inverse_is_small && quotient_is_small => (only(divisor, -step), true),
        () if inverse_is_small => (ldexp(value, -step), false),
        () if quotient_is_small => (only(dividend, step), true),
        () if exponent(dividend) <= tiny => (ldexp(value, step), false),
        () => (value, false),
    }
}

/// `v_div_fmas`.
pub fn finish_division([a, b, quotient]: [u64; 3], is_scaled: bool, is_double: bool) -> u64 {
    let by = |quotient: f64, step: i32| {
        i32::from(is_scaled) * if quotient.abs() >= 1.0 { step } else { -step }
    };
    match is_double {
        true => ldexp(d(a).mul_add(d(b), d(quotient)), by(d(quotient), 128)).to_bits(),
        false if is_scaled => single(ldexp(
            f64::from(f(a)).mul_add(f(b).into(), f(quotient).into()),
            by(f(quotient).into(), 64),
        ) as f32),
        false => single(f(a).mul_add(f(b), f(quotient))),
    }
}

/// The quotient, unless the two sides decide it alone.
fn fix_division(quotient: f64, divisor: f64, dividend: f64, lost_exponent: i32) -> f64 {
    let is_special = [divisor, dividend].iter().any(|it| *it == 0.0 || !it.is_finite());
    let size = match () {
        () if is_special => dividend / divisor,
        () if frexp(dividend).1 - frexp(divisor).1 < lost_exponent => 0.0,
        () if !quotient.is_finite() => f64::INFINITY,
        () => quotient,
    };
    size.copysign(dividend.signum() * divisor.signum())
}

fn permute(a: u64, b: u64, picks: u64) -> u64 {
    let (bytes, pick) = (a << 32 | b, |at: u64| picks >> (8 * at) & 0xff);
    let byte = |pick: u64| match pick {
        0..8 => bytes >> (8 * pick) & 0xff,
        8..12 => (bytes >> (16 * (pick - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    };
    (0..4).map(|at| byte(pick(at)) << (8 * at)).sum()
}

fn median<T: Copy + PartialOrd>(a: T, b: T, c: T) -> T {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if c < low {
        low
    } else if c > high {
        high
    } else {
        c
    }
}

fn s24(bits: u64) -> i64 {
    field(bits, 0, 24, true) as i64
}

type OnFloats = fn(f64, f64, f64) -> f64;

/// Those whose names are `v_NAME_f16`, `_f32` or `_f64`, on doubles. Rounding twice is harmless to them.
pub fn on_floats(name: &str) -> Option<(usize, OnFloats)> {
    Some(match name {
        "add" => (2, |a, b, _| a + b),
        "sub" => (2, |a, b, _| a - b),
        "subrev" => (2, |a, b, _| b - a),
        "mul" => (2, |a, b, _| a * b),
        "min" => (2, |a, b, _| if a == b { d(a.to_bits() | b.to_bits()) } else { a.min(b) }),
        "max" => (2, |a, b, _| if a == b { d(a.to_bits() & b.to_bits()) } else { a.max(b) }),
        "min3" => (3, |a, b, c| a.min(b).min(c)),
        "max3" => (3, |a, b, c| a.max(b).max(c)),
        "minmax" => (3, |a, b, c| a.min(b).max(c)),
        "maxmin" => (3, |a, b, c| a.max(b).min(c)),
        "med3" => (3, median),
        "floor" => (1, |a, _, _| a.floor()),
        "ceil" => (1, |a, _, _| a.ceil()),
        "trunc" => (1, |a, _, _| a.trunc()),
        "rndne" => (1, |a, _, _| a.round_ties_even()),
        "fract" => (1, |a, _, _| a - a.floor()),
        "frexp_mant" => (1, |a, _, _| frexp(a).0),
        "rcp" | "rcp_iflag" => (1, |a, _, _| a.recip()),
        "sqrt" => (1, |a, _, _| a.sqrt()),
        "rsq" => (1, |a, _, _| a.sqrt().recip()),
        "exp" => (1, |a, _, _| a.exp2()),
        "log" => (1, |a, _, _| a.log2()),
        "sin" => (1, |a, _, _| (a * std::f64::consts::TAU).sin()),
        "cos" => (1, |a, _, _| (a * std::f64::consts::TAU).cos()),
        _ => return None,
    })
}

/// `name` lacks its `v_`.
pub fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b32" => ("ii", |a, _, _| a),
        "add_nc_u32" => ("iii", |a, b, _| a + b),
        "sub_nc_u32" => ("iii", |a, b, _| a.wrapping_sub(b)),
        "subrev_nc_u32" => ("iii", |a, b, _| b.wrapping_sub(a)),
        "and_b32" => ("iii", |a, b, _| a & b),
        "or_b32" => ("iii", |a, b, _| a | b),
        "xor_b32" => ("iii", |a, b, _| a ^ b),
        "xnor_b32" => ("iii", |a, b, _| !(a ^ b)),
        "not_b32" => ("ii", |a, _, _| !a),
        "lshlrev_b32" => ("iii", |a, b, _| b << (a & 31)),
        "lshrrev_b32" => ("iii", |a, b, _| b >> (a & 31)),
        "ashrrev_i32" => ("iii", |a, b, _| (i(b) >> (a & 31)) as u64),
        "lshlrev_b64" => ("lil", |a, b, _| b << (a & 63)),
        "lshrrev_b64" => ("lil", |a, b, _| b >> (a & 63)),
        "ashrrev_i64" => ("lil", |a, b, _| (b as i64 >> (a & 63)) as u64),
        "mul_lo_u32" => ("iii", |a, b, _| a * b),
        "mul_hi_u32" => ("iii", |a, b, _| (a * b) >> 32),
        "mul_hi_i32" => ("iii", |a, b, _| ((i64::from(i(a)) * i64::from(i(b))) >> 32) as u64),
        "mul_u32_u24" => ("iii", |a, b, _| (a & 0xff_ffff) * (b & 0xff_ffff)),
        "mul_hi_u32_u24" => ("iii", |a, b, _| ((a & 0xff_ffff) * (b & 0xff_ffff)) >> 32),
        "mad_u32_u24" => ("iiii", |a, b, c| (a & 0xff_ffff) * (b & 0xff_ffff) + c),
        "mul_i32_i24" => ("iii", |a, b, _| (s24(a) * s24(b)) as u64),
        "mul_hi_i32_i24" => ("iii", |a, b, _| ((s24(a) * s24(b)) >> 32) as u64),
        "mad_i32_i24" => ("iiii", |a, b, c| (s24(a) * s24(b) + c as i64) as u64),
        "add3_u32" => ("iiii", |a, b, c| a + b + c),
        "or3_b32" => ("iiii", |a, b, c| a | b | c),
        "xor3_b32" => ("iiii", |a, b, c| a ^ b ^ c),
        "xad_u32" => ("iiii", |a, b, c| (a ^ b) + c),
        "and_or_b32" => ("iiii", |a, b, c| a & b | c),
        "lshl_add_u32" => ("iiii", |a, b, c| (a << (b & 31)) + c),
        "lshl_or_b32" => ("iiii", |a, b, c| a << (b & 31) | c),
        "add_lshl_u32" => ("iiii", |a, b, c| (a + b) << (c & 31)),
        "bfe_u32" => ("iiii", |a, b, c| field(a, b & 31, c & 31, false)),
        "bfe_i32" => ("iiii", |a, b, c| field(i(a) as u64, b & 31, c & 31, true)),
        "bfi_b32" => ("iiii", |a, b, c| a & b | !a & c),
        "bfm_b32" => ("iii", |a, b, _| ((1 << (a & 31)) - 1) << (b & 31)),
        "alignbit_b32" => ("iiii", |a, b, c| (a << 32 | b) >> (c & 31)),
        "alignbyte_b32" => ("iiii", |a, b, c| (a << 32 | b) >> (8 * (c & 3))),
        "perm_b32" => ("iiii", permute),
        "sad_u32" => ("iiii", |a, b, c| a.abs_diff(b) + c),
        "bfrev_b32" => ("ii", |a, _, _| a.reverse_bits() >> 32),
        "bcnt_u32_b32" => ("iii", |a, b, _| u64::from(a.count_ones()) + b),
        "clz_i32_u32" => {
            ("ii", |a, _, _| if a == 0 { u64::MAX } else { (a as u32).leading_zeros().into() })
        }
        "ctz_i32_b32" => {
            ("ii", |a, _, _| if a == 0 { u64::MAX } else { a.trailing_zeros().into() })
        }
        "cls_i32" => ("ii", |a, _, _| {
            Some((i(a) ^ i(a) >> 31).leading_zeros())
                .filter(|&it| it < 32)
                .map_or(u64::MAX, u64::from)
        }),
        "min_u32" => ("iii", |a, b, _| a.min(b)),
        "max_u32" => ("iii", |a, b, _| a.max(b)),
        "min_i32" => ("iii", |a, b, _| i(a).min(i(b)) as u64),
        "max_i32" => ("iii", |a, b, _| i(a).max(i(b)) as u64),
        "min3_u32" => ("iiii", |a, b, c| a.min(b).min(c)),
        "max3_u32" => ("iiii", |a, b, c| a.max(b).max(c)),
        "min3_i32" => ("iiii", |a, b, c| i(a).min(i(b)).min(i(c)) as u64),
        "max3_i32" => ("iiii", |a, b, c| i(a).max(i(b)).max(i(c)) as u64),
        "minmax_u32" => ("iiii", |a, b, c| a.min(b).max(c)),
        "maxmin_u32" => ("iiii", |a, b, c| a.max(b).min(c)),
        "minmax_i32" => ("iiii", |a, b, c| i(a).min(i(b)).max(i(c)) as u64),
        "maxmin_i32" => ("iiii", |a, b, c| i(a).max(i(b)).min(i(c)) as u64),
        "med3_u32" => ("iiii", median),
        "med3_i32" => ("iiii", |a, b, c| median(i(a), i(b), i(c)) as u64),

        "mov_b16" => ("ww", |a, _, _| a),
        "add_nc_u16" => ("www", |a, b, _| a + b),
        "sub_nc_u16" => ("www", |a, b, _| a.wrapping_sub(b)),
        "mul_lo_u16" => ("www", |a, b, _| a * b),
        "mad_u16" => ("wwww", |a, b, c| a * b + c),
        "and_b16" => ("www", |a, b, _| a & b),
        "or_b16" => ("www", |a, b, _| a | b),
        "xor_b16" => ("www", |a, b, _| a ^ b),
        "not_b16" => ("ww", |a, _, _| !a),
        "lshlrev_b16" => ("www", |a, b, _| b << (a & 15)),
        "lshrrev_b16" => ("www", |a, b, _| b >> (a & 15)),
        "ashrrev_i16" => ("www", |a, b, _| (b as i16 >> (a & 15)) as u64),
        "min_u16" => ("www", |a, b, _| a.min(b)),
        "max_u16" => ("www", |a, b, _| a.max(b)),
        "min_i16" => ("www", |a, b, _| (a as i16).min(b as i16) as u64),
        "max_i16" => ("www", |a, b, _| (a as i16).max(b as i16) as u64),
        "pack_b32_f16" => ("ihh", |a, b, _| b << 16 | a),

        "fma_f16" => ("hhhh", |a, b, c| to_half(from_half(a).mul_add(from_half(b), from_half(c)))),
        "fma_f32" => ("ffff", |a, b, c| single(f(a).mul_add(f(b), f(c)))),
        "fma_f64" => ("dddd", |a, b, c| d(a).mul_add(d(b), d(c)).to_bits()),
        "ldexp_f32" => ("ffi", |a, b, _| single(ldexp(f(a).into(), i(b)) as f32)),
        "ldexp_f64" => ("ddi", |a, b, _| ldexp(d(a), i(b)).to_bits()),
        "frexp_exp_i32_f32" => ("if", |a, _, _| frexp(f(a).into()).1 as u64),
        "frexp_exp_i32_f64" => ("id", |a, _, _| frexp(d(a)).1 as u64),
        "div_fixup_f16" => {
            ("hhhh", |a, b, c| to_half(fix_division(from_half(a), from_half(b), from_half(c), -99)))
        }
        "div_fixup_f32" => ("ffff", |a, b, c| {
            single(fix_division(f(a).into(), f(b).into(), f(c).into(), -150) as f32)
        }),
        "div_fixup_f64" => ("dddd", |a, b, c| fix_division(d(a), d(b), d(c), -1075).to_bits()),
        "cvt_f32_i32" => ("fi", |a, _, _| single(i(a) as f32)),
        "cvt_f32_u32" => ("fi", |a, _, _| single(a as f32)),
        "cvt_f64_i32" => ("di", |a, _, _| f64::from(i(a)).to_bits()),
        "cvt_f64_u32" => ("di", |a, _, _| (a as f64).to_bits()),
        "cvt_i32_f32" => ("if", |a, _, _| f(a) as i32 as u64),
        "cvt_u32_f32" => ("if", |a, _, _| (f(a) as u32).into()),
        "cvt_i32_f64" => ("id", |a, _, _| d(a) as i32 as u64),
        "cvt_u32_f64" => ("id", |a, _, _| (d(a) as u32).into()),
        "cvt_f32_f64" => ("fd", |a, _, _| single(d(a) as f32)),
        "cvt_f64_f32" => ("df", |a, _, _| f64::from(f(a)).to_bits()),
        "cvt_f16_f32" => ("hf", |a, _, _| to_half(f(a).into())),
        "cvt_f32_f16" => ("fh", |a, _, _| single(from_half(a) as f32)),
        "cvt_f16_u16" => ("hw", |a, _, _| to_half(a as f64)),
        "cvt_f16_i16" => ("hw", |a, _, _| to_half((a as i16).into())),
        "cvt_u16_f16" => ("wh", |a, _, _| (from_half(a) as u16).into()),
        "cvt_i16_f16" => ("wh", |a, _, _| from_half(a) as i16 as u64),
        "cvt_f32_ubyte0" => ("fi", |a, _, _| single((a as u8).into())),
        "cvt_f32_ubyte1" => ("fi", |a, _, _| single(((a >> 8) as u8).into())),
        "cvt_f32_ubyte2" => ("fi", |a, _, _| single(((a >> 16) as u8).into())),
        "cvt_f32_ubyte3" => ("fi", |a, _, _| single(((a >> 24) as u8).into())),
        _ => return None,
    })
}

/// A float of the type with this letter, as a double, and back.
pub fn widen(letter: u8, bits: u64) -> f64 {
    match letter {
        b'h' => from_half(bits),
        b'f' => f(bits).into(),
        _ => d(bits),
    }
}

pub fn narrow(letter: u8, value: f64) -> u64 {
    match letter {
        b'h' => to_half(value),
        b'f' => single(value as f32),
        _ => value.to_bits(),
    }
}
