//! The instructions of the scalar and the vector unit, and those that stand for several of them.

use mir::{Comparison, Cond, Operand, PReg, RegSet, Ty};

use super::words::{self, VOP1, VOP2, Value, registers_of};
use super::{Encoder, register};
use crate::inst::{Alu, Aperture, Compare, Dpp, Modifiers, Op, Permlane, Pick, Test, Unit};
use crate::regs::{self, NULL, SCRATCH, VCC};
use crate::space::Space;

const PLAIN: Modifiers = Modifiers::empty();

/// A vector instruction.
struct Form<'a> {
    name: &'a dyn std::fmt::Display,
    code: u32,
    types: &'a [u8],
    unit: Unit,
}

/// In the order of [`Cond::ALL`], the low bits of the vector unit's comparison, and its name.
#[rustfmt::skip]
const CONDITIONS: [(u32, &str); 24] = [
    (2, "eq"), (5, "ne"), (1, "lt"), (6, "ge"), (4, "gt"), (3, "le"), (1, "lt"), (6, "ge"), (4, "gt"), (3, "le"),
    (2, "eq"), (13, "neq"), (1, "lt"), (14, "nlt"), (4, "gt"), (11, "ngt"), (3, "le"), (12, "nle"),
    (6, "ge"), (9, "nge"), (5, "lg"), (10, "nlg"), (7, "o"), (8, "u"),
];

impl Encoder<'_, '_> {
    /// The source at `index`, as its letter in a row's types says to read it.
    fn value(&self, letter: u8, operand: Operand, modifiers: Modifiers, index: usize) -> Value {
        match (letter, operand.preg()) {
            (b'l' | b'd', Some(register)) => Value::Register(register),
            (b'l' | b'd', None) => {
                Value::Wide(self.out.function.signed(operand, Ty::S64).unwrap_or(0))
            }
            _ => self.word(operand, modifiers.contains(Modifiers::HIGH.of_source(index)).into()),
        }
    }

    pub(super) fn scalar(&mut self, op: Op, result: PReg, sources: &[Value]) {
        let words = words::scalar(op.row().code.into(), result, sources);
        self.put(registers_of(sources) | result.units(), &words, |text| {
            write!(text, "{} {}", op.row().name, regs::name(result));
            sources.iter().for_each(|it| write!(text, ", {it}"));
        });
    }

    fn vector(&mut self, op: Op, result: PReg, sources: &[Value], modifiers: Modifiers) {
        let (row, signs) =
            (op.row(), modifiers.field(Modifiers::NEGATED) | modifiers.field(Modifiers::ABSOLUTE));
        let commutes = !matches!(op, Op::VSub | Op::VSubF32 | Op::VLshl | Op::VLshr | Op::VAshr);
        let form =
            Form { name: &row.name, code: row.code.into(), types: row.types, unit: row.unit };
        match *sources {
            // Only the first source of the short form may be scalar.
            [a, b]
                if VOP2.contains(&form.code)
                    && commutes
                    && signs == 0
                    && !row.types.contains(&b'h')
                    && !b.is_vector() =>
            {
                self.vector_form(form, result, &[b, a], modifiers)
            }
            _ => self.vector_form(form, result, sources, modifiers),
        }
    }

    fn vector_form(
        &mut self,
        Form { name, code, types, unit }: Form,
        result: PReg,
        sources: &[Value],
        modifiers: Modifiers,
    ) {
        let [negated, absolute] =
            [Modifiers::NEGATED, Modifiers::ABSOLUTE].map(|it| modifiers.field(it));
        let has_short_form = code < VOP2.end || VOP1.contains(&code);
        let fits_short = match sources {
            [_] => VOP1.contains(&code),
            [_, b] => VOP2.contains(&code) && b.is_vector(),
            _ => false,
        };
        let is_short = fits_short && negated | absolute == 0 && !types.contains(&b'h');
        let second = (unit == Unit::Carrying)
            .then_some(if modifiers.contains(Modifiers::SETS_VCC) { VCC } else { NULL });
        let words = match is_short {
            true => words::short_vector(code, result, sources),
            false => words::vop3(
                code,
                result,
                second.map_or(0, |it| it.unit().into()),
                sources,
                modifiers,
            ),
        };
        self.put_vector(result, sources, unit == Unit::Transcendental, &words, |text| {
            let half = |at: usize, value: Value| {
                if types[at] == b'h' && value.is_vector() { ".l" } else { "" }
            };
            let suffix = if is_short {
                "_e32"
            } else if has_short_form {
                "_e64"
            } else {
                ""
            };
            write!(
                text,
                "{name}{suffix} {}{}",
                regs::name(result),
                half(0, Value::Register(result))
            );
            second.into_iter().for_each(|it| write!(text, ", {}", regs::name(it)));
            for (at, &source) in sources.iter().enumerate() {
                let [sign, bar] = [(negated, "-"), (absolute, "|")]
                    .map(|(bits, mark)| if bits >> at & 1 != 0 { mark } else { "" });
                write!(text, ", {sign}{bar}{source}{}{bar}", half(at + 1, source));
            }
        });
    }

    fn put_vector(
        &mut self,
        result: PReg,
        sources: &[Value],
        is_slow: bool,
        words: &[u32],
        text: impl FnOnce(&mut mc::Text),
    ) {
        let read = registers_of(sources);
        self.need(read | result.units());
        // Some keep part of their result's old value.
        self.waits.before_vector(self.out.code, read | result.units(), is_slow.then_some(result));
        self.put(RegSet::EMPTY, words, text);
    }

    /// An operation on words, by the unit that can write `result`.
    fn either(&mut self, ops: [Op; 2], result: PReg, sources: &[Value], modifiers: Modifiers) {
        if regs::is_vector(result) {
            self.vector(ops[1], result, sources, modifiers)
        } else {
            self.scalar(ops[0], result, sources)
        }
    }

    fn move_word(&mut self, to: PReg, from: Value) {
        const READ_FIRST_LANE: u32 = 386;
        if from.is_vector() && !regs::is_vector(to) {
            let word = words::vop1(READ_FIRST_LANE, to, from.code());
            self.put_vector(to, &[from], false, &[word], |text| {
                write!(text, "v_readfirstlane_b32 {}, {from}", regs::name(to))
            });
        } else if from != Value::Register(to) {
            self.either([Op::SMov, Op::VMov], to, &[from], PLAIN);
        }
    }

    /// Moves two words at once.
    fn join(&mut self, result: PReg, [a, b]: [Value; 2]) {
        const SWAP: u32 = 485;
        let [low, high] = [0, 1].map(|at| regs::word(result, at));
        let whole = match (a, b) {
            (Value::Register(a), Value::Register(b))
                if a.unit() % 2 == 0 && a.unit() + 1 == b.unit() =>
            {
                Some(Value::Register(regs::pair(a)))
            }
            (Value::Word(a @ -16..=64), Value::Word(b)) if b == a >> 32 => Some(Value::Wide(a)),
            _ => None,
        };
        if let Some(whole) = whole.filter(|it| {
            !it.is_vector() && !regs::is_vector(result) && it.register() != Some(result)
        }) {
            self.scalar(Op::SMov64, result, &[whole]);
        } else if b != Value::Register(low) {
            self.move_word(low, a);
            self.move_word(high, b);
        } else if a != Value::Register(high) {
            self.move_word(high, b);
            self.move_word(low, a);
        } else if regs::is_vector(result) {
            self.put_vector(low, &[a], false, &[words::vop1(SWAP, low, a.code())], |text| {
                write!(text, "v_swap_b32 {b}, {a}")
            });
        } else {
            let spare = regs::word(SCRATCH, 0);
            [(spare, a), (high, b), (low, Value::Register(spare))]
                .into_iter()
                .for_each(|it| self.move_word(it.0, it.1));
        }
    }

    pub(super) fn alu(&mut self, Alu { op, modifiers, result, a, b, c }: Alu) {
        let (result, operands) = (register(result), [a, b, c]);
        let [low, high] = [0, 1].map(|at| regs::word(result, at));
        let word = |it: &Self, at: usize| it.value(b'i', operands[at], modifiers, at);
        let words = |it: &Self, at: u8| [a, b].map(|operand| it.word(operand, at));
        match op {
            Op::Move if result.width() == 1 => self.move_word(result, word(self, 0)),
            Op::Move => self.join(result, [0, 1].map(|at| self.word(a, at))),
            Op::Join => self.join(result, [0, 1].map(|at| word(self, at))),
            Op::WidenSigned => {
                self.move_word(low, word(self, 0));
                let sources = [Value::Register(low), Value::Word(31)];
                let sources =
                    if regs::is_vector(result) { [sources[1], sources[0]] } else { sources };
                self.either([Op::SAshr, Op::VAshr], high, &sources, PLAIN);
            }
            Op::AddPair | Op::SubPair => {
                let [first, second] = match op {
                    Op::AddPair => [[Op::SAddU, Op::VAddCo], [Op::SAddc, Op::VAddc]],
                    _ => [[Op::SSubU, Op::VSubCo], [Op::SSubb, Op::VSubb]],
                };
                self.either(first, low, &words(self, 0), Modifiers::SETS_VCC);
                let [a, b] = words(self, 1);
                self.either(
                    second,
                    high,
                    &[a, b, Value::Register(VCC)][..2 + usize::from(regs::is_vector(result))],
                    PLAIN,
                );
            }
            Op::AndPair | Op::OrPair | Op::XorPair => {
                (0..2).for_each(|at| self.logic(op, regs::word(result, at), words(self, at)))
            }
            Op::Blend if result.width() == 1 => {
                self.vector(Op::VCndmask, result, &[0, 1, 2].map(|at| word(self, at)), PLAIN)
            }
            Op::Blend => {
                for at in 0..2 {
                    match words(self, at) {
                        [no, yes] if no == yes => self.move_word(regs::word(result, at), no),
                        [no, yes] => self.vector(
                            Op::VCndmask,
                            regs::word(result, at),
                            &[no, yes, word(self, 2)],
                            PLAIN,
                        ),
                    }
                }
            }
            Op::AddHigh => self.vector(
                Op::VAdd3,
                high,
                &[Value::Register(high), word(self, 1), word(self, 2)],
                PLAIN,
            ),
            Op::Writelane => {
                let form =
                    Form { name: &"v_writelane_b32", code: 865, types: b"iii", unit: Unit::Vector };
                self.vector_form(form, result, &[word(self, 1), word(self, 2)], PLAIN);
            }
            Op::Permute | Op::Bpermute | Op::Swizzle => {
                self.through_crossbar(op, result, register(a), b)
            }
            _ => {
                let letters = op.row().types[1..].iter().enumerate();
                let sources: smallvec::SmallVec<[_; 3]> =
                    letters.map(|(at, &it)| self.value(it, operands[at], modifiers, at)).collect();
                match op.row().unit {
                    Unit::Scalar => self.scalar(op, result, &sources),
                    _ => self.vector(op, result, &sources, modifiers),
                }
            }
        }
    }

    /// One word of a bitwise operation on pairs.
    fn logic(&mut self, op: Op, result: PReg, sources @ [a, b]: [Value; 2]) {
        let (ops, neutral) = match op {
            Op::AndPair => ([Op::SAnd, Op::VAnd], -1),
            Op::OrPair => ([Op::SOr, Op::VOr], 0),
            _ => ([Op::SXor, Op::VXor], 0),
        };
        match sources.iter().position(|&it| it == Value::Word(neutral)) {
            Some(at) => self.move_word(result, [b, a][at]),
            None => self.either(ops, result, &sources, PLAIN),
        }
    }

    pub(super) fn compare(
        &mut self,
        Compare { modifiers, result, a, b, test: Test(Comparison { cond, ty }) }: Compare,
    ) {
        let (first, kind, types) = match (ty, cond.is_signed()) {
            (Ty::F32, _) => (16, "f32", b"sff"),
            (Ty::F64, _) => (32, "f64", b"sdd"),
            (Ty::S32, true) => (64, "i32", b"sii"),
            (Ty::S32, false) => (72, "u32", b"sii"),
            (_, true) => (80, "i64", b"sll"),
            (_, false) => (88, "u64", b"sll"),
        };
        let (number, relation) = CONDITIONS[cond as usize];
        let sources = [(a, 0), (b, 1)].map(|(it, at)| self.value(types[1], it, modifiers, at));
        let form = Form {
            name: &format_args!("v_cmp_{relation}_{kind}"),
            code: first + number,
            types,
            unit: Unit::Vector,
        };
        self.vector_form(form, register(result), &sources, modifiers);
    }

    /// Leaves the answer in `scc`.
    pub(super) fn compare_scalars(
        &mut self,
        Test(Comparison { cond, ty }): Test,
        [a, b]: [Operand; 2],
        modifiers: Modifiers,
    ) {
        let (number, relation) = match cond {
            Cond::Eq => (0, "eq"),
            Cond::Ne => (1, "lg"),
            Cond::Ugt | Cond::Sgt => (2, "gt"),
            Cond::Uge | Cond::Sge => (3, "ge"),
            Cond::Ult | Cond::Slt => (4, "lt"),
            _ => (5, "le"),
        };
        let (first, kind, letter) = match ty {
            Ty::S64 => (16, "u64", b'l'),
            _ if cond.is_signed() => (0, "i32", b'i'),
            _ => (6, "u32", b'i'),
        };
        let sources @ [a, b] =
            [(a, 0), (b, 1)].map(|(it, at)| self.value(letter, it, modifiers, at));
        let words = words::sopc(first + number, sources);
        self.put(registers_of(&sources), &words, |text| {
            write!(text, "s_cmp_{relation}_{kind} {a}, {b}")
        });
    }

    pub(super) fn pick(&mut self, Pick { modifiers, result, a, b, if_true, if_false, test }: Pick) {
        self.compare_scalars(test, [a, b], modifiers);
        for at in 0..register(result).width() {
            let yes = if at == 0 {
                self.value(b'i', if_true, modifiers, 2)
            } else {
                self.word(if_true, at)
            };
            self.scalar(
                Op::SCselect,
                regs::word(register(result), at),
                &[yes, self.word(if_false, at)],
            );
        }
    }

    pub(super) fn aperture(&mut self, Aperture { result, space }: Aperture) {
        let (code, name) = if space == Space::Local { (235, "shared") } else { (237, "private") };
        let (result, op) = (register(result), Op::SMov64.row());
        let word = words::sop1(op.code.into(), result, code);
        self.put(result.units(), &[word], |text| {
            write!(text, "{} {}, src_{name}_base", op.name, regs::name(result))
        });
    }

    pub(super) fn dpp(&mut self, Dpp { result, value, control, .. }: Dpp) {
        const DPP16: u32 = 250;
        let (result, value) = (register(result), register(value));
        let words = [
            words::vop1(Op::VMov.row().code.into(), result, DPP16),
            control | u32::from(regs::number(value)),
        ];
        self.put_vector(result, &[Value::Register(value)], false, &words, |text| {
            write!(text, "v_mov_b32_dpp {}, {} ", regs::name(result), regs::name(value));
            let (pattern, amount) = (control >> 8 & 0x1ff, control >> 8 & 15);
            match pattern >> 4 {
                0..16 => write!(
                    text,
                    "quad_perm:[{}]",
                    [0, 2, 4, 6].map(|at| (pattern >> at & 3).to_string()).join(",")
                ),
                20 => text.push(if amount == 0 { "row_mirror" } else { "row_half_mirror" }),
                kind => write!(
                    text,
                    "row_{}:{amount}",
                    ["shl", "shr", "ror", "", "", "share", "xmask"][kind as usize - 16]
                ),
            }
            write!(text, " row_mask:{:#x} bank_mask:{:#x}", control >> 28, control >> 24 & 15);
            text.push(if control >> 19 & 1 != 0 { " bound_ctrl:1" } else { "" });
        });
    }

    pub(super) fn permlane(
        &mut self,
        Permlane { result, value, low_picks, high_picks, control, .. }: Permlane,
    ) {
        let (result, sources @ [a, b, c]) = (
            register(result),
            [value, low_picks, high_picks].map(|it| Value::Register(register(it))),
        );
        let words = words::vop3(603 + (control >> 2), result, (control & 3) << 3, &sources, PLAIN);
        self.put_vector(result, &sources, false, &words, |text| {
            let crossed = if control >> 2 != 0 { "x" } else { "" };
            write!(
                text,
                "v_permlane{crossed}16_b32 {}, {a}, {b}, {c} op_sel:[{},{}]",
                regs::name(result),
                control & 1,
                control >> 1 & 1
            );
        });
    }
}
