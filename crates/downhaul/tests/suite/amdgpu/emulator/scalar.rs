//! The scalar unit, and branches.

use super::Fallible;
use super::arithmetic::{compare, field};
use super::listing::{EXEC, Instruction, Place, VCC};
use super::wave::{Queue, State, Wave};

/// Gives the address that it jumps to, if it does. `address` is its own.
pub fn run(wave: &mut Wave, inst: &Instruction, address: u64) -> Fallible<Option<u64>> {
    let (name, next) = (&inst.name["s_".len()..], address + 4);
    let place = |index: usize| inst.operands.get(index).map_or(Place::Off, |it| it.place);
    if let Some(condition) = name.strip_prefix("cbranch_").or((name == "branch").then_some("")) {
        let is_taken = match condition {
            "scc0" | "scc1" => wave.scc == (condition == "scc1"),
            "vccz" | "vccnz" => {
                (wave.uniform(Place::Scalar(VCC, 1), b'i') == 0) == (condition == "vccz")
            }
            "execz" | "execnz" => (wave.exec() == 0) == (condition == "execz"),
            _ => true,
        };
        return Ok(is_taken.then(|| next.wrapping_add_signed(4 * i64::from(inst.immediate as i16))));
    }
    match name {
        "delay_alu" | "clause" | "nop" | "sleep" | "set_inst_prefetch_distance" => {}
        "sendmsg" if inst.text.contains("DEALLOC_VGPRS") => {}
        "endpgm" => wave.state = State::Ended,
        "barrier" if wave.is_storing() => {
            return Err("a store is under way at a barrier".to_owned());
        }
        "barrier" => wave.state = State::AtBarrier,
        "trap" => return Err("the kernel traps".to_owned()),
        "denorm_mode" => wave.subnormals = u32::from(inst.immediate & 3),
        "waitcnt" => {
            inst.number("vmcnt(")
                .into_iter()
                .for_each(|count| wave.wait(Queue::Loads, count as usize));
            inst.number("lgkmcnt(")
                .into_iter()
                .for_each(|count| wave.wait(Queue::Local, count as usize));
            inst.number("lgkmcnt(")
                .filter(|&count| count == 0)
                .into_iter()
                .for_each(|_| wave.wait(Queue::Scalar, 0));
        }
        "waitcnt_vscnt" => wave.wait(Queue::Stores, inst.immediate.into()),
        "waitcnt_depctr" if inst.immediate >> 12 == 0 => wave.slow.clear(),
        "waitcnt_depctr" => {}
        "getpc_b64" => wave.set_scalar(place(0), next),
        "setpc_b64" => return Ok(Some(wave.uniform(place(0), b'l'))),
        "swappc_b64" => {
            let target = wave.uniform(place(1), b'l');
            wave.set_scalar(place(0), next);
            return Ok(Some(target));
        }
        _ => compute(wave, inst, name, [0, 1, 2].map(place))?,
    }
    Ok(None)
}

fn compute(wave: &mut Wave, inst: &Instruction, name: &str, places: [Place; 3]) -> Fallible {
    let (stem, kind) = name.rsplit_once('_').ok_or("the emulator lacks this instruction")?;
    let (bits, is_signed) = (if kind.ends_with("64") { 64 } else { 32 }, kind.starts_with('i'));
    let letter = if bits == 64 { b'l' } else { b'i' };
    let signed = |value: u64| (value as i64) << (64 - bits) >> (64 - bits);
    let short = if is_signed { inst.immediate as i16 as u32 } else { inst.immediate.into() }.into();
    if stem.starts_with("cmp") || stem.starts_with("bitcmp") {
        let (a, b) = (
            wave.uniform(places[0], letter),
            if stem.starts_with("cmpk") { short } else { wave.uniform(places[1], letter) },
        );
        wave.scc = match stem.split_once('_') {
            Some((_, relation)) => {
                compare(relation, kind).ok_or("the emulator lacks this comparison")?(a, b)
            }
            None => (a >> (b % bits) & 1 == 1) == (stem == "bitcmp1"),
        };
        return Ok(());
    }
    let (stem, [a, b]) = match stem {
        "movk" => ("mov", [short, 0]),
        "addk" | "mulk" => (&stem[..3], [wave.uniform(places[0], letter), short]),
        "bitset0" | "bitset1" => (stem, [places[0], places[1]].map(|it| wave.uniform(it, letter))),
        _ if let Some(stem) = stem.strip_suffix("_saveexec") => {
            (stem, [wave.uniform(places[1], letter), wave.exec().into()])
        }
        _ => (stem, [places[1], places[2]].map(|it| wave.uniform(it, letter))),
    };
    let (carry, mask) = (u64::from(wave.scc), u64::MAX >> (64 - bits));
    let wraps = |exact: i64| (exact as u64, Some(exact != signed(exact as u64)));
    let carries = |exact: u64| (exact, Some(exact >> 32 != 0));
    let tested = |value: u64| (value, Some(value & mask != 0));
    let is_less = if is_signed { signed(a) < signed(b) } else { a < b };
    let (value, scc) = match stem {
        "mov" => (a, None),
        "cselect" => (if wave.scc { a } else { b }, None),
        "add" if is_signed => wraps(signed(a) + signed(b)),
        "sub" if is_signed => wraps(signed(a) - signed(b)),
        "add" => carries(a + b),
        "addc" => carries(a + b + carry),
        "sub" => carries(a.wrapping_sub(b)),
        "subb" => carries(a.wrapping_sub(b + carry)),
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => {
            carries((a << (stem.as_bytes()[4] - b'0')) + b)
        }
        "mul" => (a * b, None),
        "mul_hi" if is_signed => (((signed(a) * signed(b)) >> 32) as u64, None),
        "mul_hi" => ((a * b) >> 32, None),
        "min" => (if is_less { a } else { b }, Some(is_less)),
        "max" => (if is_less { b } else { a }, Some(!is_less)),
        "and" => tested(a & b),
        "or" => tested(a | b),
        "xor" => tested(a ^ b),
        "nand" => tested(!(a & b)),
        "nor" => tested(!(a | b)),
        "xnor" => tested(!(a ^ b)),
        "and_not1" => tested(a & !b),
        "or_not1" => tested(a | !b),
        "not" => tested(!a),
        "abs" => tested(signed(a).unsigned_abs()),
        "absdiff" => tested(signed(a.wrapping_sub(b)).unsigned_abs()),
        "lshl" => tested(a << (b % bits)),
        "lshr" => tested(a >> (b % bits)),
        "ashr" => tested((signed(a) >> (b % bits)) as u64),
        "bfe" => tested(field(
            if is_signed { signed(a) as u64 } else { a },
            b % bits,
            b >> 16 & 127,
            is_signed,
        )),
        "bfm" => (((1u64 << (a % bits)) - 1) << (b % bits), None),
        "brev" => (a.reverse_bits() >> (64 - bits), None),
        "bcnt1_i32" => tested(a.count_ones().into()),
        "ctz_i32" => (if a == 0 { u64::MAX } else { a.trailing_zeros().into() }, None),
        "clz_i32" => {
            (if a == 0 { u64::MAX } else { u64::from(a.leading_zeros()) + bits - 64 }, None)
        }
        "cls" => (
            if a == 0 || a == mask {
                u64::MAX
            } else {
                u64::from((signed(a) ^ signed(a) >> 63).leading_zeros()) - 32
            },
            None,
        ),
        "sext_i32" => (field(a, 0, if kind == "i8" { 8 } else { 16 }, true), None),
        "bitset0" => (a & !(1 << (b % bits)), None),
        "bitset1" => (a | 1 << (b % bits), None),
        "pack_ll_b32" => (a & 0xffff | b << 16, None),
        "pack_lh_b32" => (a & 0xffff | b & !0xffff, None),
        "pack_hl_b32" => (a >> 16 | b << 16, None),
        "pack_hh_b32" => (a >> 16 | b & !0xffff, None),
        _ => return Err("the emulator lacks this instruction".to_owned()),
    };
    wave.scc = scc.unwrap_or(wave.scc);
    if name.contains("saveexec") {
        wave.set_scalar(places[0], b);
        wave.scalars[EXEC] = value as u32;
    } else {
        wave.set_scalar(places[0], value & mask);
    }
    Ok(())
}
