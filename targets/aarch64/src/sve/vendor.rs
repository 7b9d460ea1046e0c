//! The intrinsics of `llvm.aarch64.sve`. Most are a row of the table, whose
//! [pattern](crate::inst::scalable) their types must fit.

use std::sync::LazyLock;

use ir::{BinaryOp, Result};
use lower::{IntrinsicCall, Values};
use mir::{LowType, Operand, Ty};

use super::memory::{FIRST_FAULTING, GATHERS, Offsets, Places, SCATTERS, detail};
use super::{Sve, Typed, cut, exactly, is_bfloat, is_mask, is_packed, shape};
use crate::inst::scalable::{EVERY_LANE, each_of, register_type, sized};
use crate::inst::shapes::shape_of;
use crate::inst::{Condition, Op, Row};

/// Sorted by name, and otherwise in the order in which to try them.
static ROWS: LazyLock<Vec<(&str, Op)>> = LazyLock::new(|| {
    let ops = (0..).map_while(Op::numbered).filter(|op| op.is_scalable());
    let rows = ops.filter_map(|op| Some((op.row()?.names, op)));
    let mut all: Vec<_> =
        rows.flat_map(|(names, op)| names.split_whitespace().map(move |name| (name, op))).collect();
    all.sort_by_key(|row| row.0);
    all
});

fn is_single(ty: LowType) -> bool {
    ty.scalable && shape(ty).1 == 1
}

fn is_data(ty: LowType) -> bool {
    is_single(ty) && !is_mask(ty)
}

fn is_predicate(ty: LowType) -> bool {
    is_single(ty) && is_mask(ty)
}

/// `lanes` is the cut of each predicate that is for the lanes of the instruction.
fn has_type(row: &Row, letter: u8, [bits, lanes]: [u32; 2], ty: LowType) -> bool {
    let has_lanes = |bits| is_data(ty) && is_packed(ty) && ty.bits == bits;
    let is_allowed = !is_bfloat(ty) || letter == b'y' || !row.is_on_floats();
    is_allowed
        && match letter {
            b'V' => has_lanes(bits),
            b'W' => has_lanes(bits * 2),
            b'H' => has_lanes(bits / 2),
            b'Q' => has_lanes(bits / 4),
            b'h' => has_lanes(16),
            b's' => has_lanes(32),
            b'd' => has_lanes(64),
            b'y' => has_lanes(16) && is_bfloat(ty),
            b'P' => is_predicate(ty) && cut(ty) == lanes,
            b'B' => is_predicate(ty),
            b'w' => ty == LowType::I32,
            b'x' | b'U' => ty == LowType::I64,
            b'r' => ty == LowType::int(bits),
            b'L' => !ty.is_vector() && ty.bits == bits,
            _ => ty.is_int(),
        }
}

impl Sve<'_, '_> {
    pub(super) fn vendor(&mut self, name: &str, call: &IntrinsicCall) -> Result<Operand> {
        if let Some(value) = self.composed(name, call.results, call.arguments) {
            return Ok(value);
        }
        // What the first leaves in lanes that are off is free. The others permute bytes as wider lanes.
        let (name, forced) = match name.rsplit_once('.') {
            Some((name, "u")) => (name, None),
            Some((name, size @ ("b16" | "b32" | "b64"))) => (name, size[1..].parse().ok()),
            _ => (name, None),
        };
        let rows = &ROWS[ROWS.partition_point(|row| row.0 < name)..];
        let rows = &rows[..rows.iter().take_while(|row| row.0 == name).count()];
        for &(_, op) in rows {
            let Some((row, bits, sources)) = self.fit(op, forced, call) else { continue };
            row.needs(sized(bits)).try_for_each(|feature| self.cpu.require(call.name, feature))?;
            return Ok(match *call.results {
                [lane] if !lane.scalable => self.emit_scalar(lane, op, bits, &sources),
                _ => self.emit(op, bits, &sources),
            });
        }
        Err(match rows {
            [] => call.unsupported(),
            _ => call
                .mistyped()
                .with_help("a lane, an amount or an option must be a constant in range"),
        })
    }

    /// The size of the instruction's lanes, and its sources.
    fn fit(
        &mut self,
        op: Op,
        forced: Option<u32>,
        call: &IntrinsicCall,
    ) -> Option<(&'static Row, u32, Values)> {
        let row = op.row()?;
        let counts = (usize::from(row.has_result()), row.sources().len());
        let types = call.results.iter().copied().chain(call.arguments.iter().map(|it| it.0));
        let mut typed = row.pattern.bytes().filter(|&letter| letter != b'=').zip(types);
        let own = typed.clone().find(|&(letter, ty)| b"VP".contains(&letter) && is_single(ty));
        let lanes = own.map_or(16, |(_, ty)| cut(ty));
        let bits = forced.unwrap_or(128 / lanes);
        let fits = (call.results.len(), call.arguments.len()) == counts
            && row.shapes & shape_of(sized(bits)) != 0
            && typed.all(|(letter, ty)| has_type(row, letter, [bits, lanes], ty));
        let source = |(at, (&letter, &(ty, value))): (usize, (&u8, &Typed))| {
            if register_type(letter, Ty::V16S8).is_some() {
                return (letter != b'L' || ty.float.is_some()).then_some(value);
            }
            let (number, width) = (self.number(value)?, i64::from(bits));
            let is_allowed = match letter {
                b'c' => (0..1 << row.constant_bits(at)?).contains(&number),
                b'i' => (0..128 / width).contains(&number),
                b'e' => (0..2048 / width).contains(&number),
                b'<' => (0..width).contains(&number),
                b'>' => (1..=width).contains(&number),
                b't' => [90, 270].contains(&number),
                _ => [0, 90, 180, 270].contains(&number),
            };
            let unit = if letter == b'e' { bits as i16 / 8 } else { 1 };
            is_allowed.then(|| Operand::small(number as i16 * unit))
        };
        let sources =
            fits.then(|| row.sources().iter().zip(call.arguments).enumerate().map(source))?;
        Some((row, bits, sources.collect::<Option<_>>()?))
    }

    /// Those that are no one row. It gives nothing if the name or the types are others.
    fn composed(
        &mut self,
        name: &str,
        results: &[LowType],
        arguments: &[Typed],
    ) -> Option<Operand> {
        let every = Operand::small(EVERY_LANE);
        Some(match (name, results, arguments) {
            ("ptrue", &[ty], &[(_, pattern)]) if is_predicate(ty) && pattern == every => {
                exactly(cut(ty))
            }
            ("convert.from.svbool", &[ty], &[(from, value)])
                if is_predicate(ty) && is_predicate(from) =>
            {
                value
            }
            ("convert.to.svbool", &[to], &[(ty, value)])
                if is_predicate(ty) && is_predicate(to) =>
            {
                self.cleaned(cut(ty), value)
            }
            (
                "ptest.any" | "ptest.first" | "ptest.last",
                [LowType::I1],
                &[(ty, governing), (other, mask)],
            ) if is_predicate(ty) && ty == other => {
                let condition = match name {
                    "ptest.any" => Condition::Ne,
                    "ptest.first" => Condition::Mi,
                    _ => Condition::Lo,
                };
                let governing = self.cleaned(cut(ty), governing);
                self.test(condition, governing, mask)
            }
            ("cntb" | "cnth" | "cntw" | "cntd", [LowType::I64], &[(_, pattern)]) => {
                let bits = 8 << "bhwd".find(&name[3..])?;
                match self.number(pattern).filter(|it| (0..32).contains(it))? {
                    _ if pattern == every => self.scale((128 / bits).into()),
                    _ => self.emit(Op::ZCount, bits, &[pattern, Operand::ONE]),
                }
            }
            ("dup.x", &[ty], &[(lane, value)]) if is_data(ty) && lane == ty.lane() => {
                self.splat(ty, value)
            }
            ("dupq.lane", &[ty], &[(own, vector), (LowType::I64, index)])
                if is_data(ty) && ty == own && !matches!(self.number(index), Some(0..4)) =>
            {
                let words = LowType::I64.with_lanes(2).scaled();
                let (steps, first) =
                    (self.steps(words), self.b.binary(BinaryOp::Add, LowType::I64, index, index));
                let (odd, first) =
                    (self.b.binary_by(BinaryOp::And, words, steps, 1), self.splat(words, first));
                let picks = self.b.binary(BinaryOp::Add, words, first, odd);
                self.emit(Op::ZTbl, 64, &[vector, picks])
            }
            ("fcmla", &[ty], &[(mask_ty, mask), x, y, z, (_, turn)])
                if is_data(ty) && ty.float.is_some() && !is_bfloat(ty) && is_packed(ty) =>
            {
                let ops = [
                    (0, Op::ZFcmla0),
                    (90, Op::ZFcmla90),
                    (180, Op::ZFcmla180),
                    (270, Op::ZFcmla270),
                ];
                let (_, op) = ops.into_iter().find(|it| Some(it.0) == self.number(turn))?;
                ([x.0, y.0, z.0] == [ty; 3] && mask_ty == ty.with_int(1)).then_some(())?;
                self.emit(op, ty.bits, &[mask, x.1, y.1, z.1])
            }
            _ if name.contains(".gather") || name.contains(".scatter") => {
                self.scattered_access(name, results, arguments)?
            }
            _ => self.ordered_access(name, results, arguments)?,
        })
    }

    /// A predicate without the bits between its lanes.
    fn cleaned(&mut self, cut: u32, mask: Operand) -> Operand {
        // All that make a predicate from anything but predicates clear those bits.
        let is_clean = self.maker(mask).is_some_and(|(op, bits, _)| {
            let pattern = op.row().map_or("", |row| row.pattern);
            bits * cut >= 128 && pattern.starts_with("P=") && !pattern.ends_with('P')
        });
        match self.number(mask) {
            Some(bits) => Operand::small(bits as i16 & each_of(cut)),
            None if is_clean || cut == 16 => mask,
            None => self.both(exactly(cut), mask),
        }
    }

    fn ordered_access(
        &mut self,
        name: &str,
        results: &[LowType],
        arguments: &[Typed],
    ) -> Option<Operand> {
        let [ref stored @ .., (mask_ty, mask), (LowType::I64, address)] = *arguments else {
            return None;
        };
        let types: Vec<_> = results.iter().copied().chain(stored.iter().map(|it| it.0)).collect();
        let (ty, stored) = (*types.first()?, stored.iter().map(|it| it.1).collect::<Values>());
        let is_alike = types.iter().all(|&it| it == ty) && (types.len() == 1 || is_packed(ty));
        (is_data(ty) && is_alike && mask_ty == ty.with_int(1)).then_some(())?;
        let container = 128 / cut(ty);
        Some(match (name, results.len(), stored.len()) {
            ("ldff1" | "ldnf1", 1, 0) => {
                let op = if name == "ldff1" { Op::ZLdff1 } else { Op::ZLdnf1 };
                self.emit_as(
                    sized(container).scalable(),
                    op,
                    container,
                    detail(ty),
                    &[mask, address],
                )
            }
            ("ld1", 1, 0)
            | ("ld2.sret", 2, 0)
            | ("ld3.sret", 3, 0)
            | ("ld4.sret", 4, 0)
            | ("st1", 0, 1)
            | ("st2", 0, 2)
            | ("st3", 0, 3)
            | ("st4", 0, 4) => {
                let values = self.access(ty, (address, mask), results.len(), &stored);
                self.b.pack(&values)
            }
            _ => return None,
        })
    }

    fn scattered_access(
        &mut self,
        name: &str,
        results: &[LowType],
        arguments: &[Typed],
    ) -> Option<Operand> {
        let (ops, form, ty, value, rest) = match (name.split_once('.')?, results, arguments) {
            (("ld1", form), &[ty], rest) => {
                (&GATHERS, form.strip_prefix("gather")?, ty, None, rest)
            }
            (("ldff1", form), &[ty], rest) => {
                (&FIRST_FAULTING, form.strip_prefix("gather")?, ty, None, rest)
            }
            (("st1", form), [], &[(ty, value), ref rest @ ..]) => {
                (&SCATTERS, form.strip_prefix("scatter")?, ty, Some(value), rest)
            }
            _ => return None,
        };
        let &[(mask_ty, mask), first, second] = rest else { return None };
        let (form, is_scaled) = form.strip_suffix(".index").map_or((form, false), |it| (it, true));
        let (base, offsets) =
            if form == ".scalar.offset" { (second, first) } else { (first, second) };
        let kind = match (form, ty.lanes) {
            ("" | ".scalar.offset", 2) => Offsets::Wide,
            (".uxtw" | ".scalar.offset", 4) => Offsets::Unsigned,
            (".sxtw", 4) => Offsets::Signed,
            _ => return None,
        };
        let expected = [ty.with_int(1), LowType::I64, ty.with_int(128 / u32::from(ty.lanes))];
        (is_data(ty) && [mask_ty, base.0, offsets.0] == expected).then_some(())?;
        let places = Places { base: base.1, offsets: offsets.1, kind, is_scaled };
        Some(self.reach(ops, ty, (places, mask), value))
    }
}
