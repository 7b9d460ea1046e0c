//! Loads, stores and atomic updates. Each takes effect at once, and leaves its result unready.

use super::Fallible;
use super::arithmetic::field;
use super::listing::{Instruction, LOCAL_APERTURE, Operand, PRIVATE_APERTURE, Place};
use super::wave::{Lanes, Queue, Wave};

const UNKNOWN: &str = "the emulator lacks this instruction";

pub struct Memory {
    /// Each part of global memory, with its address.
    pub regions: Vec<(u64, Vec<u8>)>,
    pub local: Vec<u8>,
}

pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The part of a run of vector registers that starts `skipped` words in.
fn part(place: Place, skipped: usize, words: usize) -> Place {
    if let Place::Vector(first, _) = place { Place::Vector(first + skipped, words) } else { place }
}

fn read(wave: &mut Wave, place: Place) -> Lanes {
    wave.read(Operand { place, is_negated: false, is_absolute: false }, b'l')
}

impl Memory {
    /// What lies at a flat address.
    fn bytes<'a>(
        &'a mut self,
        stack: &'a mut [u8],
        address: u64,
        size: usize,
    ) -> Fallible<&'a mut [u8]> {
        let (start, bytes) = match address & !0xffff_ffff {
            LOCAL_APERTURE => (LOCAL_APERTURE, &mut self.local[..]),
            PRIVATE_APERTURE => (PRIVATE_APERTURE, stack),
            _ => {
                let region = self
                    .regions
                    .iter_mut()
                    .find(|it| address.wrapping_sub(it.0) < it.1.len() as u64);
                region.map_or((address, &mut [][..]), |it| (it.0, &mut it.1[..]))
            }
        };
        let offset = (address - start) as usize;
        bytes
            .get_mut(offset..offset + size)
            .ok_or_else(|| format!("nothing is at the address {address:#x}"))
    }

    pub fn run(&mut self, wave: &mut Wave, inst: &Instruction) -> Fallible {
        let (unit, name) = inst.name.split_once('_').ok_or(UNKNOWN)?;
        let mut places = inst.operands.iter().map(|it| it.place);
        let mut next = || places.next().unwrap_or(Place::Off);
        let (offset, (stem, kind)) =
            (inst.number("offset:").unwrap_or(0) as u64, name.rsplit_once('_').ok_or(UNKNOWN)?);
        match unit {
            "buffer" if kind == "inv" => return Ok(()),
            "s" => return self.load_scalars(wave, [next(), next(), next()], offset),
            _ => wave.slow.clear(),
        }
        let crosses = matches!(stem, "permute" | "bpermute" | "swizzle");
        let gives = stem.starts_with("load")
            || stem.contains("_rtn")
            || crosses
            || stem.starts_with("atomic") && inst.modifier("glc").is_some();
        let (mut result, address) = (if gives { next() } else { Place::Off }, next());
        let queue = if unit == "ds" {
            Queue::Local
        } else if gives {
            Queue::Loads
        } else {
            Queue::Stores
        };
        let mut data = if stem.starts_with("load") { Place::Off } else { next() };
        let (last, half) =
            (next(), stem.contains("d16").then_some(stem.ends_with("_hi") || kind == "hi"));
        for place in [&mut result, &mut data] {
            if let (Place::Vector(number, 1), Some(is_high)) = (*place, half) {
                *place = Place::Half(number, is_high);
            }
        }
        let (index, base) =
            (read(wave, address), if unit == "ds" { 0 } else { wave.uniform(last, b'l') });
        let addresses = match unit {
            "ds" => index.map(|it| LOCAL_APERTURE | (it + offset) & 0xffff_ffff),
            "scratch" => {
                index.map(|it| PRIVATE_APERTURE.wrapping_add(it + base).wrapping_add(offset))
            }
            "global" | "flat" => index.map(|it| it.wrapping_add(base).wrapping_add(offset)),
            _ => return Err(UNKNOWN.to_owned()),
        };
        let space = |address: u64| {
            Some(address >> 32 << 32).filter(|&it| it == LOCAL_APERTURE || it == PRIVATE_APERTURE)
        };
        let wanted = |lane: usize| if unit == "flat" { space(index[lane]) } else { None };
        if matches!(unit, "flat" | "global")
            && wave.active().any(|lane| space(addresses[lane]) != wanted(lane))
        {
            return Err("the address is in another space than the instruction says".to_owned());
        }
        let (first, second) = (data, if unit == "ds" { last } else { Place::Off });
        if !(wave.check(result, Some(queue)) && wave.check(first, None) && wave.check(second, None))
        {
            return Ok(());
        }
        // Those checks have allowed for loads that end in order.
        let pending = std::mem::take(&mut wave.pending);
        let kind = name
            .rsplit('_')
            .find(|it| it.len() > 1 && it[1..].parse::<usize>().is_ok() && *it != "d16")
            .unwrap_or(kind);
        let size = kind[1..].parse::<usize>().map_err(|_| UNKNOWN)? / 8;
        if crosses {
            cross(wave, inst, stem, result, &index, data);
        } else if stem.contains("2addr") {
            for (at, (key, data)) in
                [("offset0:", first), ("offset1:", second)].into_iter().enumerate()
            {
                let distance = inst.number(key).unwrap_or(0) as u64
                    * size as u64
                    * if stem.contains("stride64") { 64 } else { 1 };
                let place = if gives { part(result, at * size / 4, size / 4) } else { data };
                self.transfer(
                    wave,
                    gives,
                    place,
                    &addresses.map(|it| LOCAL_APERTURE | (it + distance) & 0xffff_ffff),
                    size,
                    false,
                )?;
            }
        } else if stem.starts_with("load") || stem.starts_with("store") && !gives {
            self.transfer(
                wave,
                gives,
                if gives { result } else { data },
                &addresses,
                size,
                kind.starts_with('i'),
            )?;
        } else {
            let operation = stem.trim_start_matches("atomic_").trim_end_matches("_rtn");
            let values = if operation == "cmpswap" {
                [0, size / 4].map(|at| part(data, at, size / 4))
            } else {
                [first, second]
            };
            self.update(wave, (operation, kind), result, &addresses, values)?;
        }
        wave.pending = pending;
        wave.start(queue, result);
        if unit == "flat" {
            wave.start(Queue::Local, result);
        }
        Ok(())
    }

    fn load_scalars(
        &mut self,
        wave: &mut Wave,
        [result, base, distance]: [Place; 3],
        offset: u64,
    ) -> Fallible {
        let Place::Scalar(first, count) = result else { return Err(UNKNOWN.to_owned()) };
        let distance = if let Place::Integer(signed) = distance {
            signed as u64
        } else {
            wave.uniform(distance, b'i')
        };
        // The hardware drops the low bits of each part.
        let address = [wave.uniform(base, b'l'), distance, offset]
            .into_iter()
            .fold(0u64, |sum, it| sum.wrapping_add(it & !3));
        wave.check(result, None);
        for (at, word) in self.bytes(&mut [], address, 4 * count)?.chunks(4).enumerate() {
            wave.scalars[first + at] = number(word) as u32;
        }
        wave.start(Queue::Scalar, result);
        Ok(())
    }

    fn transfer(
        &mut self,
        wave: &mut Wave,
        loads: bool,
        place: Place,
        addresses: &Lanes,
        size: usize,
        is_signed: bool,
    ) -> Fallible {
        for word in 0..size.div_ceil(4) {
            let (place, size) = (part(place, word, 1), size.min(4));
            let mut values = if loads { [0; 32] } else { read(wave, place) };
            for lane in wave.active() {
                let bytes =
                    self.bytes(&mut wave.stacks[lane], addresses[lane] + 4 * word as u64, size)?;
                match loads {
                    true => values[lane] = field(number(bytes), 0, 8 * size as u64, is_signed),
                    false => bytes.copy_from_slice(&values[lane].to_le_bytes()[..size]),
                }
            }
            if loads {
                wave.write(place, wave.exec(), &values);
            }
        }
        Ok(())
    }

    fn update(
        &mut self,
        wave: &mut Wave,
        (operation, kind): (&str, &str),
        result: Place,
        addresses: &Lanes,
        values: [Place; 2],
    ) -> Fallible {
        let ([values, expected], size) =
            (values.map(|it| read(wave, it)), if kind.ends_with("64") { 8 } else { 4 });
        let (key, mut olds) =
            (|it: u64| it ^ u64::from(kind.starts_with('i')) << (8 * size - 1), [0; 32]);
        for lane in wave.active() {
            let bytes = self.bytes(&mut [], addresses[lane], size)?;
            let (old, value) = (number(bytes), values[lane]);
            let new = match operation {
                "swap" | "storexchg" => value,
                "cmpswap" | "cmpstore" => [old, value][usize::from(old == expected[lane])],
                "add" if kind == "f32" => {
                    (f32::from_bits(old as u32) + f32::from_bits(value as u32)).to_bits().into()
                }
                "add" => old.wrapping_add(value),
                "sub" => old.wrapping_sub(value),
                "and" => old & value,
                "or" => old | value,
                "xor" => old ^ value,
                "min" if kind != "f32" => std::cmp::min_by_key(old, value, |&it| key(it)),
                "max" if kind != "f32" => std::cmp::max_by_key(old, value, |&it| key(it)),
                "inc" => [old.wrapping_add(1), 0][usize::from(old >= value)],
                "dec" => old.wrapping_sub(1).min(value),
                _ => return Err(UNKNOWN.to_owned()),
            };
            bytes.copy_from_slice(&new.to_le_bytes()[..size]);
            olds[lane] = old;
        }
        if result != Place::Off {
            wave.write(result, wave.exec(), &olds);
        }
        Ok(())
    }
}

/// Moves values between lanes. One that no active lane gives is zero.
fn cross(
    wave: &mut Wave,
    inst: &Instruction,
    stem: &str,
    result: Place,
    first: &Lanes,
    data: Place,
) {
    let (values, pattern) =
        (if stem == "swizzle" { *first } else { read(wave, data) }, usize::from(inst.immediate));
    let mut moved = [0; 32];
    for lane in wave.active() {
        let named = (first[lane] as usize + pattern) / 4 % 32;
        let (to, from) = match stem {
            "permute" => (named, lane),
            "bpermute" => (lane, named),
            _ if pattern >> 15 == 1 => (lane, lane & 28 | pattern >> (lane % 4 * 2) & 3),
            _ => (lane, (lane & pattern | pattern >> 5 & 31) ^ pattern >> 10),
        };
        moved[to] = values[from] * u64::from(wave.exec() >> from & 1);
    }
    wave.write(result, wave.exec(), &moved);
}
