//! The formats of accesses: SMEM, DS, and FLAT with its kin for global and scratch memory.

use std::fmt::Display;

use mir::{Operand, PReg, RegSet, Ty};

use super::waits::Counter;
use super::{Encoder, register};
use crate::inst::{Access, Caching, Change, Op, Transfer, Update, two_offsets};
use crate::regs::{self, NULL, name};
use crate::space::Space;

/// For each [`Change`] but the last: its name and the letter of its type, and then the code in FLAT
/// and in DS for 32 bits without a result.
const CHANGES: [(&str, char, u32, u32); 12] = [
    ("swap", 'b', 51, 13),
    ("add", 'u', 53, 0),
    ("sub", 'u', 54, 1),
    ("min", 'i', 56, 5),
    ("min", 'u', 57, 7),
    ("max", 'i', 58, 6),
    ("max", 'u', 59, 8),
    ("and", 'b', 60, 9),
    ("or", 'b', 61, 10),
    ("xor", 'b', 62, 11),
    ("inc", 'u', 63, 3),
    ("dec", 'u', 64, 4),
];

/// The registers of an access. Only local memory takes a second one of data.
#[derive(Clone, Copy, Default)]
struct Parts {
    result: Option<PReg>,
    data: [Option<PReg>; 2],
    base: Option<PReg>,
    index: Option<PReg>,
}

impl Parts {
    fn all(self) -> RegSet {
        let registers = [self.result, self.data[0], self.data[1], self.base, self.index];
        registers.into_iter().flatten().fold(RegSet::EMPTY, |all, it| all | it.units())
    }
}

fn field(register: Option<PReg>) -> u32 {
    register.map_or(0, |it| regs::number(it).into())
}

/// How a load or store spells its size, and its codes in FLAT and in DS.
fn size(is_load: bool, bytes: u32, is_signed: bool) -> (&'static str, u32, u32) {
    match (is_load, bytes, is_signed) {
        (true, 1, false) => ("u8", 16, 58),
        (true, 1, true) => ("i8", 17, 57),
        (true, 2, false) => ("u16", 18, 60),
        (true, 2, true) => ("i16", 19, 59),
        (true, 4, _) => ("b32", 20, 54),
        (true, 8, _) => ("b64", 21, 118),
        (true, 12, _) => ("b96", 22, 254),
        (true, ..) => ("b128", 23, 255),
        (false, 1, _) => ("b8", 24, 30),
        (false, 2, _) => ("b16", 25, 31),
        (false, 4, _) => ("b32", 26, 13),
        (false, 8, _) => ("b64", 27, 77),
        (false, 12, _) => ("b96", 28, 222),
        (false, ..) => ("b128", 29, 223),
    }
}

impl Encoder<'_, '_> {
    pub(super) fn access(&mut self, Access { op, transfer, data, base, index, offset }: Access) {
        let items = data.list().map_or(&[][..], |list| self.out.function.items(list));
        let run = |items: &[(Operand, _)]| {
            let first = register(items[0].0);
            Some(PReg::run(first.unit(), first.width() * items.len() as u8))
        };
        let mut parts = Parts { base: base.preg(), index: index.preg(), ..Parts::default() };
        match op {
            Op::Load => parts.result = data.preg(),
            Op::Store => parts.data[0] = data.preg(),
            Op::LoadRun | Op::LoadTwo => parts.result = run(items),
            Op::StoreRun => parts.data[0] = run(items),
            Op::StoreTwo => parts.data = [0, 1].map(|at| items[at].0.preg()),
            _ if transfer.space == Space::Local => {
                (parts.result, parts.data) =
                    (items[0].0.preg(), [1, 2].map(|at| items[at].0.preg()))
            }
            _ => (parts.result, parts.data[0]) = (items[0].0.preg(), run(&items[1..])),
        }
        let (is_load, unit) = (parts.result.is_some(), 1u32 << transfer.log2_bytes);
        let (verb, bits, is_wide) =
            (if is_load { "load" } else { "store" }, 8 * unit, u32::from(unit == 8));
        let (kind, flat, local) =
            size(is_load, unit * items.len().max(1) as u32, transfer.is_signed);
        match (op, transfer.space) {
            (Op::Exchange, Space::Local) => {
                self.local(48 + 64 * is_wide, &format_args!("cmpstore_rtn_b{bits}"), parts, offset)
            }
            (Op::Exchange, _) => self.flat(
                52 + 14 * is_wide,
                &format_args!("atomic_cmpswap_b{bits}"),
                transfer,
                parts,
                offset,
            ),
            (Op::LoadTwo | Op::StoreTwo, _) => {
                let ([first, second], is_far) =
                    two_offsets(unit as i32, offset & 0xffff, offset >> 16 & 0xffff)
                        .unwrap_or_default();
                let code = if is_load { 55 } else { 14 } + 64 * is_wide + u32::from(is_far);
                let name =
                    format_args!("{verb}_2addr{}_b{bits}", if is_far { "_stride64" } else { "" });
                self.local_with(
                    code,
                    &name,
                    parts,
                    second << 8 | first,
                    &format_args!("offset0:{first} offset1:{second}"),
                );
            }
            (_, Space::Local) => self.local(local, &format_args!("{verb}_{kind}"), parts, offset),
            (_, Space::Constant) => {
                self.load_scalars(parts.result.unwrap_or(NULL), parts.base, parts.index, offset)
            }
            _ => self.flat(flat, &format_args!("{verb}_{kind}"), transfer, parts, offset),
        }
    }

    pub(super) fn update(
        &mut self,
        Update { transfer, old, base, index, offset, value, change }: Update,
    ) {
        let parts = Parts {
            result: old.preg(),
            data: [value.preg(), None],
            base: base.preg(),
            index: index.preg(),
        };
        let (bits, is_wide, gives) =
            (8 << transfer.log2_bytes, u32::from(transfer.log2_bytes == 3), parts.result.is_some());
        let (name, letter, flat, local) =
            CHANGES.get(change as usize).copied().unwrap_or(("add", 'f', 86, 21));
        if transfer.space != Space::Local {
            // From the subtraction on, the codes for 32 bits leave out one.
            let code = flat + is_wide * if change as u8 <= Change::Sub as u8 { 14 } else { 13 };
            return self.flat(
                code,
                &format_args!("atomic_{name}_{letter}{bits}"),
                transfer,
                parts,
                offset,
            );
        }
        let code = local
            + 64 * is_wide
            + u32::from(gives) * if change == Change::AddFloat { 100 } else { 32 };
        let (name, gives) = (
            if change == Change::Swap { "storexchg" } else { name },
            if gives { "_rtn" } else { "" },
        );
        self.local(code, &format_args!("{name}{gives}_{letter}{bits}"), parts, offset);
    }

    pub(super) fn through_crossbar(&mut self, op: Op, result: PReg, value: PReg, second: Operand) {
        let parts = Parts {
            result: Some(result),
            data: [Some(value), None],
            base: None,
            index: second.preg(),
        };
        match self.out.function.signed(second, Ty::S32) {
            Some(pattern) => self.local(
                53,
                &"swizzle_b32",
                Parts { data: [None; 2], index: Some(value), ..parts },
                pattern as i32,
            ),
            None if op == Op::Permute => self.local(178, &"permute_b32", parts, 0),
            None => self.local(179, &"bpermute_b32", parts, 0),
        }
    }

    pub(super) fn load_scalars(
        &mut self,
        result: PReg,
        base: Option<PReg>,
        index: Option<PReg>,
        offset: i32,
    ) {
        let parts = Parts { result: Some(result), base, index, ..Parts::default() };
        let words = [
            0xf400_0000
                | result.width().ilog2() << 18
                | field(parts.result) << 6
                | field(base) >> 1,
            field(index.or(Some(NULL))) << 25 | offset as u32,
        ];
        self.put(parts.all(), &words, |text| {
            write!(
                text,
                "s_load_b{} {}, {}, ",
                32 * u32::from(result.width()),
                name(result),
                name(base.unwrap_or(NULL))
            );
            index.into_iter().for_each(|it| write!(text, "{} offset:", name(it)));
            write!(text, "{offset:#x}");
        });
        self.waits.start(Counter::Local, false, parts.result);
    }

    fn local(&mut self, code: u32, mnemonic: &dyn Display, parts: Parts, offset: i32) {
        self.local_with(code, mnemonic, parts, offset, &format_args!("offset:{offset}"));
    }

    fn local_with(
        &mut self,
        code: u32,
        mnemonic: &dyn Display,
        parts: Parts,
        offset: i32,
        spelling: &dyn Display,
    ) {
        let Parts { result, data: [first, second], index, .. } = parts;
        let words = [
            0xd800_0000 | code << 18 | offset as u32,
            field(result) << 24 | field(second) << 16 | field(first) << 8 | field(index),
        ];
        self.put(parts.all(), &words, |text| {
            let names: Vec<_> =
                [result, index, first, second].into_iter().flatten().map(name).collect();
            write!(text, "ds_{mnemonic} {} {spelling}", names.join(", "));
        });
        self.waits.start(Counter::Local, true, result);
    }

    fn flat(
        &mut self,
        code: u32,
        mnemonic: &dyn Display,
        Transfer { space, caching, .. }: Transfer,
        parts: Parts,
        offset: i32,
    ) {
        let Parts { result, data: [data, _], base, index } = parts;
        let (segment, prefix) = match space {
            Space::Flat => (0, "flat"),
            Space::Private => (1, "scratch"),
            _ => (2, "global"),
        };
        // On an atomic update, the first asks for the old value.
        let is_update = code >= CHANGES[0].2;
        let glc = result.is_some() && (is_update || caching != Caching::Plain);
        let dlc = caching == Caching::Volatile && !is_update;
        let has_lane_offset = space == Space::Private && index.is_some();
        let words = [
            0xdc00_0000
                | code << 18
                | segment << 16
                | u32::from(glc) << 14
                | u32::from(dlc) << 13
                | offset as u32 & 0x1fff,
            field(result) << 24
                | u32::from(has_lane_offset) << 23
                | field(base.or(Some(NULL))) << 16
                | field(data) << 8
                | field(index),
        ];
        self.put(parts.all(), &words, |text| {
            let or_off = |it: Option<PReg>| it.map_or("off".to_owned(), name);
            let names = [
                result.map(name),
                Some(or_off(index)),
                data.map(name),
                (space != Space::Flat).then(|| or_off(base)),
            ];
            write!(
                text,
                "{prefix}_{mnemonic} {}",
                names.into_iter().flatten().collect::<Vec<_>>().join(", ")
            );
            if offset != 0 {
                write!(text, " offset:{offset}");
            }
            write!(text, "{}{}", if glc { " glc" } else { "" }, if dlc { " dlc" } else { "" });
        });
        self.waits.start(
            if result.is_some() { Counter::Loads } else { Counter::Stores },
            space != Space::Flat,
            result,
        );
        if space == Space::Flat {
            self.waits.start(Counter::Local, false, result);
        }
    }
}
