//! Runs a function of integers, as the language reference says. It shares nothing with the optimiser.

use ir::{
    BinaryOp, BlockId, CastOp, Constant, GlobalKind, Hint, Op, OpFlags, Predicate, Scope, Value,
    ValueKind,
};

/// `None` is poison. A pair has its flag above its number, and a global's address is its number
/// times 2³².
type Number = Option<u128>;

/// Stands for `undef`, and for what `freeze` makes of poison.
const ANYTHING: u128 = 0x5555_5555_5555_5555;
const MOST_INPUTS: u32 = 12;

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn signed(value: u128, bits: u32) -> i128 {
    (value as i128) << (128 - bits) >> (128 - bits)
}

/// All the inputs if they are few, and else some at the edges.
pub fn inputs(scope: Scope) -> Vec<Vec<u128>> {
    const EDGES: [i128; 11] =
        [0, 1, 2, 3, -1, -2, 258, 0x7fff_ffff, 0xffff_ffff, i64::MAX as i128, i64::MIN as i128];
    let results = scope.body.instructions.iter().filter(|it| it.result != u32::MAX).count();
    let widths: Vec<_> = (0..scope.body.local_types.len() - results)
        .map(|it| width(scope, Value::local(it as u32)))
        .collect();
    let is_small = widths.iter().sum::<u32>() <= MOST_INPUTS;
    widths.into_iter().fold(vec![Vec::new()], |lists, bits| {
        let values: Vec<_> = if is_small {
            (0..=ones(bits)).collect()
        } else {
            EDGES.map(|it| it as u128 & ones(bits)).into()
        };
        lists
            .iter()
            .flat_map(|list| values.iter().map(move |&value| [&list[..], &[value]].concat()))
            .collect()
    })
}

fn width(scope: Scope, value: Value) -> u32 {
    let (types, ty) = (&scope.module.types, scope.type_of(value));
    types
        .scalar_bits(ty)
        .unwrap_or_else(|| types.scalar_bits(types.member(ty, 0).unwrap()).unwrap() + 1)
}

struct Machine<'a> {
    scope: Scope<'a>,
    locals: Vec<Number>,
}

/// `None` if the result is poison, or if anything undefined is done.
pub fn run(scope: Scope, arguments: &[u128]) -> Number {
    let (body, mut locals) = (scope.body, arguments.iter().copied().map(Some).collect::<Vec<_>>());
    locals.resize(body.local_types.len(), None);
    let (mut machine, mut block, mut from) =
        (Machine { scope, locals }, BlockId::from_u32(0), None);
    loop {
        for index in body.block(block) {
            let (op, result) = (body.instructions[index].op, body.instructions[index].result);
            let next = match op {
                Op::Return(value) => return machine.value(value?),
                Op::Unreachable => return None,
                Op::Jump(target) => target,
                Op::Branch { condition, if_true, if_false } => {
                    [if_false, if_true][machine.value(condition)? as usize]
                }
                Op::Switch { value, default, cases } => {
                    let value = machine.value(value)?;
                    body.cases[cases]
                        .iter()
                        .find(|it| machine.value(it.value) == Some(value))
                        .map_or(default, |it| it.block)
                }
                Op::Phi(inputs) => {
                    machine.locals[result as usize] = machine.value(
                        body.incoming[inputs].iter().find(|it| Some(it.block) == from)?.value,
                    );
                    continue;
                }
                _ => {
                    let flags = body.hints.iter().filter(|it| it.0 as usize == index);
                    let flags =
                        flags
                            .map(|it| {
                                if let Hint::Flags(flags) = it.1 { flags } else { OpFlags::empty() }
                            })
                            .collect();
                    machine.check_defined(op)?;
                    let bits = width(scope, Value::local(result));
                    machine.locals[result as usize] =
                        machine.compute(op, flags, bits).map(|it| it & ones(bits));
                    continue;
                }
            };
            (from, block) = (Some(block), next);
        }
    }
}

impl Machine<'_> {
    fn value(&self, value: Value) -> Number {
        let ValueKind::Local(local) = value.kind() else {
            let found = self.scope.constant(value)?;
            return Some(match found.constant {
                Constant::Undef => ANYTHING & ones(width(self.scope, value)),
                Constant::WideBits(words) => {
                    found.table.words[words].iter().rfold(0, |sum, &it| sum << 64 | u128::from(it))
                }
                Constant::Global(id) => u128::from(id.as_u32()) << 32,
                Constant::Cast(_, inner) => self.value(inner)?,
                _ => self.scope.bits(value).unwrap().into(),
            });
        };
        self.locals[local as usize]
    }

    fn check_defined(&self, op: Op) -> Option<()> {
        let Op::Binary(
            op @ (BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem),
            a,
            b,
        ) = op
        else {
            return Some(());
        };
        let (bits, divisor) = (width(self.scope, a), self.value(b)?);
        let overflows = matches!(op, BinaryOp::SDiv | BinaryOp::SRem)
            && divisor == ones(bits)
            && self.value(a).is_none_or(|it| it == 1 << (bits - 1));
        (divisor != 0 && !overflows).then_some(())
    }

    fn compute(&self, op: Op, flags: OpFlags, bits: u32) -> Number {
        let (body, unless) = (self.scope.body, |flag, is_broken: bool| {
            (!(flags.contains(flag) && is_broken)).then_some(())
        });
        match op {
            Op::Binary(op, a, b) => binary(op, flags, bits, self.value(a)?, self.value(b)?),
            Op::Compare(predicate, a, b) => Some(
                compare(predicate, width(self.scope, a), self.value(a)?, self.value(b)?).into(),
            ),
            Op::Select { condition, if_true, if_false } => {
                self.value([if_false, if_true][self.value(condition)? as usize])
            }
            Op::Freeze(a) => self.value(a).or(Some(ANYTHING)),
            Op::Cast(op, a) => {
                let (value, extended) =
                    (self.value(a)?, signed(self.value(a)?, width(self.scope, a)));
                unless(OpFlags::NUW, value > ones(bits))?;
                unless(OpFlags::NSW, extended != signed(value, bits))?;
                unless(OpFlags::NON_NEGATIVE, extended < 0)?;
                Some(if op == CastOp::SExt { extended as u128 } else { value })
            }
            Op::ElementPointer { operands, .. } => {
                body.values[operands].iter().map(|&it| self.value(it)).sum()
            }
            Op::ExtractValue { aggregate, indices } => Some(
                self.value(aggregate)?
                    >> (body.indices[indices][0] * (width(self.scope, aggregate) - 1)),
            ),
            Op::Load { address, .. } => {
                let address = self.value(address)?;
                let GlobalKind::Variable { initializer, .. } =
                    self.scope.module.globals[ir::GlobalId::from_u32((address >> 32) as u32)].kind
                else {
                    return None;
                };
                let found = self.scope.constant(initializer?)?;
                let Constant::Data(bytes) = found.constant else { return None };
                let bytes = found.table.bytes[bytes]
                    .get(address as u32 as usize..)?
                    .get(..bits as usize / 8)?;
                Some(bytes.iter().rfold(0, |sum, &it| sum << 8 | u128::from(it)))
            }
            Op::Call(call) => {
                let call = &body.calls[call as usize];
                let name = str::from_utf8(
                    &self.scope.module.globals[self.scope.global(call.callee)?].name,
                )
                .unwrap();
                let arguments: Option<Vec<_>> =
                    body.values[call.args].iter().map(|&it| self.value(it)).collect();
                intrinsic(
                    name["llvm.".len()..].split(".i").next()?,
                    width(self.scope, body.values[call.args][0]),
                    &arguments?,
                )
            }
            _ => panic!("{op:?} is not interpreted"),
        }
    }
}

fn compare(predicate: Predicate, bits: u32, a: u128, b: u128) -> bool {
    let name = Predicate::INT_NAMES[usize::from(predicate.number() - Predicate::FIRST_INT)];
    let order =
        if name.starts_with('s') { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
    match &name[name.len() - 2..] {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        "lt" => order.is_lt(),
        _ => order.is_le(),
    }
}

fn binary(op: BinaryOp, flags: OpFlags, bits: u32, a: u128, b: u128) -> Number {
    use BinaryOp::*;
    let (x, y, shift) = (signed(a, bits), signed(b, bits), (b < bits.into()).then_some(b));
    let result = ones(bits)
        & match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UDiv => a / b,
            URem => a % b,
            SDiv => (x / y) as u128,
            SRem => (x % y) as u128,
            Shl => a << shift?,
            LShr => a >> shift?,
            AShr => (x >> shift?) as u128,
            And => a & b,
            Or => a | b,
            _ => a ^ b,
        };
    let with_sign = signed(result, bits);
    let (is_unsigned_right, is_signed_right) = match op {
        Add => (a.checked_add(b) == Some(result), x.checked_add(y) == Some(with_sign)),
        Sub => (a.checked_sub(b) == Some(result), x.checked_sub(y) == Some(with_sign)),
        Mul => (a.checked_mul(b) == Some(result), x.checked_mul(y) == Some(with_sign)),
        Shl => (result >> b == a, with_sign >> b == x),
        _ => (true, true),
    };
    let is_exact = || match op {
        UDiv => a.is_multiple_of(b),
        SDiv => x % y == 0,
        _ => result << b & ones(bits) == a,
    };
    let is_poison = flags.contains(OpFlags::NUW) && !is_unsigned_right
        || flags.contains(OpFlags::NSW) && !is_signed_right
        || flags.contains(OpFlags::EXACT) && !is_exact()
        || flags.contains(OpFlags::DISJOINT) && a & b != 0;
    (!is_poison).then_some(result)
}

fn intrinsic(name: &str, bits: u32, arguments: &[u128]) -> Number {
    let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or(0));
    let (x, y, most) = (signed(a, bits), signed(b, bits), (ones(bits) >> 1) as i128);
    let checked = |op, flag| {
        Some(
            binary(op, OpFlags::empty(), bits, a, b)?
                | u128::from(binary(op, flag, bits, a, b).is_none()) << bits,
        )
    };
    let set = (0..bits).filter(|bit| a >> bit & 1 == 1);
    Some(match name {
        "smin" => x.min(y) as u128,
        "smax" => x.max(y) as u128,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "abs" if b == 1 && x < -most => return None,
        "ctlz" | "cttz" if b == 1 && a == 0 => return None,
        "abs" => x.unsigned_abs(),
        "ctlz" => set.max().map_or(bits, |top| bits - 1 - top).into(),
        "cttz" => set.min().unwrap_or(bits).into(),
        "ctpop" => set.count() as u128,
        "bswap" => a.swap_bytes() >> (128 - bits),
        "fshl" => (a << bits | b) << (c % u128::from(bits)) >> bits,
        "fshr" => (a << bits | b) >> (c % u128::from(bits)),
        "scmp" => x.cmp(&y) as i128 as u128,
        "ucmp" => a.cmp(&b) as i128 as u128,
        "sadd.sat" => (x + y).clamp(!most, most) as u128,
        "ssub.sat" => (x - y).clamp(!most, most) as u128,
        "uadd.sat" => (a + b).min(ones(bits)),
        "usub.sat" => a.saturating_sub(b),
        "sadd.with.overflow" => checked(BinaryOp::Add, OpFlags::NSW)?,
        "uadd.with.overflow" => checked(BinaryOp::Add, OpFlags::NUW)?,
        "ssub.with.overflow" => checked(BinaryOp::Sub, OpFlags::NSW)?,
        "usub.with.overflow" => checked(BinaryOp::Sub, OpFlags::NUW)?,
        "smul.with.overflow" => checked(BinaryOp::Mul, OpFlags::NSW)?,
        "umul.with.overflow" => checked(BinaryOp::Mul, OpFlags::NUW)?,
        _ => panic!("llvm.{name} is not interpreted"),
    })
}
