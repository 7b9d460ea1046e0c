//! The vector unit.

use super::Fallible;
use super::arithmetic::{self, class_of, compare, narrow, widen};
use super::listing::{EXEC, Instruction, M0, Operand, Place, VCC};
use super::wave::{Lanes, Wave, overlap, units};

const UNKNOWN: &str = "the emulator lacks this instruction";

/// A vector result: where it goes, for which lanes, and its values.
type Written = Option<(Place, u32, Lanes)>;

pub fn run(wave: &mut Wave, inst: &Instruction) -> Fallible {
    check_hazard(wave, inst)?;
    // Both halves of a dual instruction read before either writes.
    let first = compute(wave, inst)?;
    let second = inst.partner.as_ref().map(|partner| compute(wave, partner)).transpose()?;
    first
        .into_iter()
        .chain(second.flatten())
        .for_each(|(place, mask, values)| wave.write(place, mask, &values));
    Ok(())
}

/// The result of a transcendental instruction is not forwarded until five others, or one like it, have
/// passed.
fn check_hazard(wave: &mut Wave, inst: &Instruction) -> Fallible {
    let is_slow = ["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"]
        .iter()
        .any(|it| inst.name.starts_with(it));
    if !wave.slow.is_empty() {
        let mut sources = [inst]
            .into_iter()
            .chain(inst.partner.as_deref())
            .flat_map(|it| it.operands.iter().skip(1));
        if sources.any(|source| wave.slow.iter().any(|it| overlap(&it.0, &units(source.place)))) {
            return Err("the result of a transcendental instruction is read too soon".to_owned());
        }
        wave.slow.retain_mut(|(_, slow, all)| {
            (*slow, *all) = (*slow + u32::from(is_slow), *all + 1);
            *slow <= 1 && *all <= 5
        });
    }
    wave.slow.extend(is_slow.then(|| (units(inst.operands[0].place), 0, 0)));
    Ok(())
}

fn each_lane(mut value: impl FnMut(usize) -> u64) -> Lanes {
    let (mut lanes, mut lane) = ([0; 32], 0);
    while lane < 32 {
        lanes[lane] = value(lane);
        lane += 1;
    }
    lanes
}

fn mask_where(wave: &Wave, mut holds: impl FnMut(usize) -> bool) -> u64 {
    wave.active().map(|lane| u64::from(holds(lane)) << lane).sum()
}

fn letter_of(kind: &str) -> u8 {
    match kind {
        "f16" => b'h',
        "f32" => b'f',
        "f64" => b'd',
        _ if kind.ends_with("16") => b'w',
        _ if kind.ends_with("64") => b'l',
        _ => b'i',
    }
}

fn flushed(bits: u64) -> u64 {
    if bits & 0x7f80_0000 == 0 { bits & 0x8000_0000 } else { bits }
}

fn sources(wave: &mut Wave, operands: &[Operand], letters: &[u8]) -> [Lanes; 3] {
    let mut all = [[0; 32]; 3];
    for ((lanes, &operand), &letter) in all.iter_mut().zip(operands).zip(letters) {
        *lanes = wave.read(operand, letter);
        if letter == b'f' && wave.subnormals & 1 == 0 {
            *lanes = lanes.map(flushed);
        }
    }
    all
}

fn compute(wave: &mut Wave, inst: &Instruction) -> Fallible<Written> {
    let (name, operands) = (&inst.name["v_".len()..], &inst.operands[..]);
    let ((stem, kind), result) =
        (name.rsplit_once('_').ok_or(UNKNOWN)?, operands.first().ok_or(UNKNOWN)?.place);
    let (letter, mut mask) = (letter_of(kind), wave.exec());
    if stem.starts_with("cmp") {
        return test(wave, stem, kind, operands).map(|()| None);
    }
    let values = match stem {
        "cndmask" => {
            let [no, yes, _] = sources(wave, &operands[1..3], &[letter; 2]);
            let picks =
                wave.uniform(operands.get(3).map_or(Place::Scalar(VCC, 1), |it| it.place), b'i');
            each_lane(|lane| if picks >> lane & 1 == 1 { yes[lane] } else { no[lane] })
        }
        "add_co" | "sub_co" | "subrev_co" | "add_co_ci" | "sub_co_ci" | "subrev_co_ci"
        | "mad_u64" | "mad_i64" => carrying(wave, stem, operands),
        "div_scale" => {
            let [a, b, c] = sources(wave, &operands[2..], &[letter; 3]);
            let scaled = |lane: usize| {
                arithmetic::scale_for_division(
                    [&a, &b, &c].map(|it| widen(letter, it[lane])),
                    letter == b'd',
                )
            };
            wave.set_scalar(operands[1].place, mask_where(wave, |lane| scaled(lane).1));
            each_lane(|lane| narrow(letter, scaled(lane).0))
        }
        "div_fmas" => {
            let ([a, b, c], scaled) = (
                sources(wave, &operands[1..], &[letter; 3]),
                wave.uniform(Place::Scalar(VCC, 1), b'i'),
            );
            each_lane(|lane| {
                arithmetic::finish_division(
                    [a[lane], b[lane], c[lane]],
                    scaled >> lane & 1 == 1,
                    letter == b'd',
                )
            })
        }
        "readlane" | "readfirstlane" => {
            let [value, lane, _] = sources(wave, &operands[1..], b"ii");
            let lane = if stem == "readlane" { lane[0] as u32 } else { mask.trailing_zeros() };
            wave.set_scalar(result, value[lane as usize % 32]);
            return Ok(None);
        }
        "writelane" => {
            let [value, lane, _] = sources(wave, &operands[1..], b"ii");
            mask = 1 << (lane[0] % 32);
            value
        }
        "mbcnt_lo_u32" | "mbcnt_hi_u32" => {
            let [bits, addend, _] = sources(wave, &operands[1..], b"ii");
            let counts = u64::from(stem == "mbcnt_lo_u32");
            each_lane(|lane| {
                counts * u64::from((bits[lane] & ((1 << lane) - 1)).count_ones()) + addend[lane]
            })
        }
        "permlane16" | "permlanex16" => {
            let [value, low, high] = sources(wave, &operands[1..], b"iii");
            let source = |lane: usize| {
                ((high[0] << 32 | low[0]) >> (lane % 16 * 4) & 15) as usize
                    | (lane ^ (16 * usize::from(stem != "permlane16"))) & 16
            };
            let [fetches_inactive, gives_zero] =
                [0, 1].map(|at| inst.listed("op_sel:", at) == Some(1));
            fetch(wave, &value, &mut mask, gives_zero, |lane| Some(source(lane)), fetches_inactive)
        }
        "swap" => {
            let [first, second, _] = sources(wave, operands, b"ii");
            wave.write(operands[1].place, mask, &first);
            second
        }
        "movrels" | "movreld" => {
            let index = wave.uniform(Place::Scalar(M0, 1), b'i') as usize;
            let moved = |place, own| match place {
                Place::Vector(first, 1) if stem == own => Place::Vector(first + index, 1),
                _ => place,
            };
            let source = Operand { place: moved(operands[1].place, "movrels"), ..operands[1] };
            return Ok(Some((moved(result, "movreld"), mask, wave.read(source, b'i'))));
        }
        _ if let Some(name) = name.strip_prefix("pk_") => packed(wave, inst, name)?,
        _ if stem.starts_with("fma_mix") => mixed(wave, inst, stem)?,
        _ => return plain(wave, inst, stem, kind),
    };
    Ok(Some((result, mask, values)))
}

fn test(wave: &mut Wave, stem: &str, kind: &str, operands: &[Operand]) -> Fallible {
    let ((prefix, relation), letter) = (stem.split_once('_').ok_or(UNKNOWN)?, letter_of(kind));
    let (result, operands) = if prefix == "cmpx" {
        (Place::Scalar(EXEC, 1), operands)
    } else {
        (operands[0].place, &operands[1..])
    };
    let mask = if relation == "class" {
        let (value, classes) = (wave.read(operands[0], letter), wave.read(operands[1], b'i'));
        let width = kind[1..].parse().map_err(|_| UNKNOWN)?;
        mask_where(wave, |lane| classes[lane] >> class_of(value[lane], width) & 1 == 1)
    } else {
        let (holds, [a, b, _]) =
            (compare(relation, kind).ok_or(UNKNOWN)?, sources(wave, operands, &[letter; 2]));
        mask_where(wave, |lane| holds(a[lane], b[lane]))
    };
    wave.set_scalar(result, mask);
    Ok(())
}

/// Those whose second operand gets a carry.
fn carrying(wave: &mut Wave, stem: &str, operands: &[Operand]) -> Lanes {
    let is_product = stem.starts_with("mad");
    let [a, b, c] = sources(wave, &operands[2..], if is_product { b"iil" } else { b"iii" });
    let operation: fn(i128, i128, i128) -> i128 = match stem.split('_').next() {
        Some("add") => |a, b, carry| a + b + carry,
        Some("sub") => |a, b, carry| a - b - carry,
        Some("subrev") => |a, b, carry| b - a - carry,
        _ if stem == "mad_u64" => |a, b, c| a * b + c,
        _ => |a, b, c| i128::from(a as i32) * i128::from(b as i32) + c,
    };
    let mut carries = 0;
    let values = each_lane(|lane| {
        let exact = operation(
            a[lane] as i128,
            b[lane] as i128,
            (if is_product { c[lane] } else { c[0] >> lane & 1 }) as i128,
        );
        carries |= ((exact >> if is_product { 64 } else { 32 } != 0) as u32) << lane;
        exact as u64
    });
    wave.set_scalar(operands[1].place, (carries & wave.exec()).into());
    values
}

/// Each source is a `float`, or one half of its register.
fn mixed(wave: &mut Wave, inst: &Instruction, stem: &str) -> Fallible<Lanes> {
    let [a, b, c] = [0, 1, 2].map(|at| {
        match (inst.listed("op_sel_hi:", at) == Some(1), inst.operands[at + 1]) {
            (true, operand @ Operand { place: Place::Vector(number, _), .. }) => {
                let place = Place::Half(number, inst.listed("op_sel:", at) == Some(1));
                wave.read(Operand { place, ..operand }, b'h').map(|it| widen(b'h', it))
            }
            (is_half, operand) => {
                let letter = if is_half { b'h' } else { b'f' };
                wave.read(operand, letter).map(|it| widen(letter, it))
            }
        }
    });
    let (old, sum) = (wave.read(inst.operands[0], b'i'), |lane: usize| {
        (a[lane] as f32).mul_add(b[lane] as f32, c[lane] as f32).into()
    });
    match stem {
        "fma_mix" => Ok(each_lane(|lane| narrow(b'f', sum(lane)))),
        "fma_mixlo" => Ok(each_lane(|lane| old[lane] & !0xffff | narrow(b'h', sum(lane)))),
        "fma_mixhi" => Ok(each_lane(|lane| old[lane] & 0xffff | narrow(b'h', sum(lane)) << 16)),
        _ => Err(UNKNOWN.to_owned()),
    }
}

/// An operation on integers, for each half of a register.
fn packed(wave: &mut Wave, inst: &Instruction, name: &str) -> Fallible<Lanes> {
    let name = match name {
        "add_u16" | "add_i16" => "add_nc_u16",
        "sub_u16" | "sub_i16" => "sub_nc_u16",
        _ => name,
    };
    let is_known =
        |it: &arithmetic::Operation| it.0.starts_with('w') && inst.modifier("clamp").is_none();
    let (_, function) = arithmetic::operation(name).filter(is_known).ok_or(UNKNOWN)?;
    let words = sources(wave, &inst.operands[1..], b"iii");
    let half = |lane: usize, key, usual| {
        let [a, b, c] = [0, 1, 2]
            .map(|at| words[at][lane] >> (16 * inst.listed(key, at).unwrap_or(usual)) & 0xffff);
        function(a, b, c) & 0xffff
    };
    Ok(each_lane(|lane| half(lane, "op_sel_hi:", 1) << 16 | half(lane, "op_sel:", 0)))
}

/// The values that lanes take from others. One that has no source gets zero, or leaves `mask`.
fn fetch(
    wave: &Wave,
    value: &Lanes,
    mask: &mut u32,
    gives_zero: bool,
    source: impl Fn(usize) -> Option<usize>,
    takes_any: bool,
) -> Lanes {
    each_lane(|lane| {
        let source = source(lane).filter(|source| takes_any || wave.exec() >> source & 1 == 1);
        *mask &= !(u32::from(source.is_none() && !gives_zero) << lane);
        source.map_or(0, |it| value[it])
    })
}

/// The lane that DPP gives `lane` its first source from.
fn dpp_source(inst: &Instruction, lane: usize) -> Option<usize> {
    let (row, place, amount) = (lane & 16, lane & 15, |key| inst.number(key).map(|it| it as usize));
    let place = match () {
        () if let Some(pick) = inst.listed("quad_perm:", lane & 3) => place & 12 | pick as usize,
        () if let Some(by) = amount("row_shl:") => Some(place + by).filter(|&it| it < 16)?,
        () if let Some(by) = amount("row_shr:") => place.checked_sub(by)?,
        () if let Some(by) = amount("row_ror:") => (place + 16 - by) % 16,
        () if let Some(mask) = amount("row_xmask:") => place ^ mask,
        () if let Some(shared) = amount("row_share:") => shared,
        () if inst.modifier("row_mirror").is_some() => place ^ 15,
        () => place ^ 7,
    };
    Some(row | place)
}

fn plain(wave: &mut Wave, inst: &Instruction, stem: &str, kind: &str) -> Fallible<Written> {
    let (name, letter, all) = (&inst.name["v_".len()..], letter_of(kind), &inst.operands[..]);
    let on_floats = arithmetic::on_floats(stem).filter(|_| kind.starts_with('f'));
    let (name, operands) = match stem {
        "fmac" => {
            (["fma_f32", "fma_f16"][usize::from(letter == b'h')], &[all[1], all[2], all[0]][..])
        }
        "fmaak" | "fmamk" => (["fma_f32", "fma_f16"][usize::from(letter == b'h')], &all[1..]),
        _ => (name, &all[1..]),
    };
    let operation = arithmetic::operation(name);
    let letters = match (on_floats, operation) {
        (Some((count, _)), _) => &[letter; 4][..=count],
        (_, Some((letters, _))) => letters.as_bytes(),
        _ => return Err(UNKNOWN.to_owned()),
    };
    let ([mut a, b, c], mut mask) = (sources(wave, operands, &letters[1..]), wave.exec());
    let mut clamps = false;
    if inst.has_modifiers() {
        if let Some((rows, banks)) = inst.number("row_mask:").zip(inst.number("bank_mask:")) {
            mask &= mask_where(wave, |lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1)
                as u32;
            a = fetch(
                wave,
                &a,
                &mut mask,
                inst.modifier("bound_ctrl").is_some(),
                |lane| dpp_source(inst, lane),
                false,
            );
        }
        clamps = inst.modifier("clamp").is_some();
        if inst.modifier("mul:").or(inst.modifier("div:")).is_some()
            || clamps && !matches!(stem, "add_nc" | "sub_nc") && on_floats.is_none()
        {
            return Err("the emulator lacks this modifier".to_owned());
        }
    }
    let mut values = match (on_floats, operation) {
        (Some((_, function)), _) => each_lane(|lane| {
            let value =
                function(widen(letter, a[lane]), widen(letter, b[lane]), widen(letter, c[lane]));
            narrow(
                letter,
                match value {
                    _ if !clamps => value,
                    0.0.. => value.min(1.0).abs(),
                    _ => 0.0,
                },
            )
        }),
        (_, Some((_, function))) => each_lane(|lane| function(a[lane], b[lane], c[lane])),
        _ => [0; 32],
    };
    if clamps && on_floats.is_none() {
        values = values.map(|it| {
            (it as i64).clamp(0, if letter == b'w' { 0xffff } else { u32::MAX.into() }) as u64
        });
    } else if letters[0] == b'f' && wave.subnormals & 2 == 0 {
        values = values.map(flushed);
    }
    Ok(Some((all[0].place, mask, values)))
}
