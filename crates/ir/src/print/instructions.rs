//! Instructions and bodies.

use std::fmt::{self, Display, Formatter, from_fn};

use cranelift_entity::EntityRef;

use super::constants::{comparison, constant};
use super::{attributes, keyword, optional, separated, when};
use crate::{
    Access, Align, BlockId, Hint, Instruction, List, Op, OpFlags, Ordering, RmwOp, Scope, TailKind,
    Type, TypeId, Value, ValueKind,
};

/// The blocks of a body, with a line for each label and instruction.
pub fn body(scope: Scope) -> impl Display {
    let printer = Printer::new(scope);
    from_fn(move |f| {
        for block in (0..scope.body.block_ends.len()).map(BlockId::new) {
            writeln!(f, "b{}:", block.index())?;
            for index in scope.body.block(block) {
                writeln!(f, "  {}", from_fn(|f| printer.write(f, index)))?;
            }
        }
        Ok(())
    })
}

/// One instruction. This walks the whole body to number its values.
pub fn instruction(scope: Scope, index: usize) -> impl Display {
    let printer = Printer::new(scope);
    from_fn(move |f| printer.write(f, index))
}

/// Each instruction of a body.
pub fn instructions(scope: Scope) -> Vec<String> {
    let printer = Printer::new(scope);
    let line = |index| from_fn(|f| printer.write(f, index)).to_string();
    (0..scope.body.instructions.len()).map(line).collect()
}

struct Printer<'a> {
    scope: Scope<'a>,
    /// The printed number of each local value.
    numbers: Vec<usize>,
    /// For each instruction.
    flags: Vec<OpFlags>,
}

fn block_name(block: BlockId) -> impl Display {
    from_fn(move |f| write!(f, "%b{}", block.index()))
}

fn label(block: BlockId) -> impl Display {
    optional("label ", Some(block_name(block)))
}

fn unwinding(target: Option<BlockId>) -> impl Display {
    from_fn(move |f| match target {
        Some(block) => write!(f, "unwind {}", label(block)),
        None => f.write_str("unwind to caller"),
    })
}

/// With a space before it, unless it is not atomic.
fn ordering(ordering: Ordering) -> &'static str {
    match ordering {
        Ordering::NotAtomic => "",
        Ordering::Unordered => " unordered",
        Ordering::Monotonic => " monotonic",
        Ordering::Acquire => " acquire",
        Ordering::Release => " release",
        Ordering::AcquireRelease => " acq_rel",
        Ordering::SequentiallyConsistent => " seq_cst",
    }
}

/// What follows `load` or `store`.
fn qualifiers(access: Access) -> impl Display {
    let atomic = when(access.ordering != Ordering::NotAtomic, " atomic");
    from_fn(move |f| write!(f, "{atomic}{}", when(access.volatile, " volatile")))
}

fn ordering_and_align(access: Access) -> impl Display {
    from_fn(move |f| write!(f, "{}, align {}", ordering(access.ordering), access.align.bytes()))
}

fn rmw_name(op: RmwOp) -> String {
    match op {
        RmwOp::UIncWrap => "uinc_wrap".into(),
        RmwOp::UDecWrap => "udec_wrap".into(),
        RmwOp::USubCond => "usub_cond".into(),
        RmwOp::USubSat => "usub_sat".into(),
        _ => keyword(op),
    }
}

impl<'a> Printer<'a> {
    fn new(scope: Scope<'a>) -> Self {
        let results = scope.body.instructions.iter().map(|instruction| instruction.result);
        let results = results.filter(|&result| result != Instruction::NO_RESULT);
        let mut numbers: Vec<usize> = (0..scope.body.local_types.len()).collect();
        let arguments = numbers.len().saturating_sub(results.clone().count());
        for (number, result) in (arguments..).zip(results) {
            numbers[result as usize] = number;
        }
        let mut flags = vec![OpFlags::empty(); scope.body.instructions.len()];
        for &(index, hint) in &scope.body.hints {
            if let (Hint::Flags(more), Some(own)) = (hint, flags.get_mut(index as usize)) {
                *own |= more;
            }
        }
        Self { scope, numbers, flags }
    }

    fn ty(&self, ty: TypeId) -> impl Display {
        self.scope.module.types.display(ty)
    }

    fn value(&self, value: Value) -> impl Display {
        from_fn(move |f| match value.kind() {
            ValueKind::Local(local) => write!(f, "%{}", self.numbers[local as usize]),
            _ => constant(self.scope, value).fmt(f),
        })
    }

    fn typed(&self, value: Value) -> impl Display {
        from_fn(move |f| write!(f, "{} {}", self.ty(self.scope.type_of(value)), self.value(value)))
    }

    fn all<const N: usize>(&self, values: [Value; N]) -> impl Display {
        separated(values.into_iter().map(|value| self.typed(value)))
    }

    fn labels(&self, targets: List<BlockId>) -> impl Display {
        separated(self.scope.body.targets[targets].iter().copied().map(label))
    }

    fn call(&self, opcode: &str, call: u32) -> impl Display {
        let Scope { module, body } = self.scope;
        let call = &body.calls[call as usize];
        let list = &module.attributes[call.attributes];
        let args = body.values[call.args].iter().enumerate().map(move |(index, &arg)| {
            let ty = self.ty(self.scope.type_of(arg));
            let attributes = attributes::param(&module.types, list.param(index));
            from_fn(move |f| write!(f, "{ty}{attributes} {}", self.value(arg)))
        });
        let bundles = body.bundles[call.bundles].iter().map(move |bundle| {
            let values = body.values[bundle.values].iter().map(move |&value| self.typed(value));
            from_fn(move |f| write!(f, "\"{}\"({})", bundle.tag.name(), separated(values.clone())))
        });
        let tail = match call.tail {
            TailKind::None => "",
            TailKind::Tail => "tail ",
            TailKind::MustTail => "musttail ",
        };
        from_fn(move |f| {
            write!(
                f,
                "{tail}{opcode}{}{} {} {}({}){}",
                attributes::convention(call.convention),
                attributes::param(&module.types, list.result),
                self.ty(call.function_type),
                self.value(call.callee),
                separated(args.clone()),
                attributes::function(&module.function_attributes[list.function]),
            )?;
            match call.bundles.is_empty() {
                true => Ok(()),
                false => write!(f, " [ {} ]", separated(bundles.clone())),
            }
        })
    }

    fn write(&self, f: &mut Formatter, index: usize) -> fmt::Result {
        let Instruction { op, result } = self.scope.body.instructions[index];
        if result == Instruction::NO_RESULT {
            return self.write_op(f, op, self.flags[index], TypeId::VOID);
        }
        write!(f, "{} = ", self.value(Value::local(result)))?;
        self.write_op(f, op, self.flags[index], self.scope.body.local_types[result as usize])
    }

    fn write_op(&self, f: &mut Formatter, op: Op, flags: OpFlags, result: TypeId) -> fmt::Result {
        let body = self.scope.body;
        let ty = self.ty(result);
        let typed = |value| self.typed(value);
        let flags = from_fn(|f| {
            let mut present = OpFlags::KEYWORDS.iter().filter(|row| flags.contains(row.0));
            present.try_for_each(|row| write!(f, " {}", row.1))
        });
        match op {
            Op::Binary(op, a, b) => {
                write!(f, "{}{flags} {}, {}", keyword(op), typed(a), self.value(b))
            }
            Op::FNeg(a) => write!(f, "fneg {}", typed(a)),
            Op::Cast(op, a) => write!(f, "{}{flags} {} to {ty}", keyword(op), typed(a)),
            Op::Compare(predicate, a, b) => {
                let (opcode, predicate) = comparison(predicate);
                write!(f, "{opcode} {predicate} {}, {}", typed(a), self.value(b))
            }
            Op::Select { condition, if_true, if_false } => {
                write!(f, "select {}", self.all([condition, if_true, if_false]))
            }
            Op::Freeze(a) => write!(f, "freeze {}", typed(a)),
            Op::Phi(incoming) => {
                let edges = body.incoming[incoming].iter().map(|edge| {
                    from_fn(|f| {
                        write!(f, "[{}, {}]", self.value(edge.value), block_name(edge.block))
                    })
                });
                write!(f, "phi {ty} {}", separated(edges))
            }

            Op::Alloca { ty, count, align, swift_error, in_alloca } => {
                let flags = (when(in_alloca, "inalloca "), when(swift_error, "swifterror "));
                let align = optional(", align ", align.map(Align::bytes));
                write!(f, "alloca {}{}{}, {}{align}", flags.0, flags.1, self.ty(ty), typed(count))
            }
            Op::Load { address, access } => {
                let (before, after) = (qualifiers(access), ordering_and_align(access));
                write!(f, "load{before} {ty}, {}{after}", typed(address))
            }
            Op::Store { address, value, access } => {
                let (before, after) = (qualifiers(access), ordering_and_align(access));
                write!(f, "store{before} {}{after}", self.all([value, address]))
            }
            Op::ElementPointer { source, operands } => {
                let operands = separated(body.values[operands].iter().copied().map(typed));
                write!(f, "getelementptr{flags} {}, {operands}", self.ty(source))
            }
            Op::Fence { ordering: order, scope } => {
                let scope =
                    when(scope == crate::SyncScope::SingleThread, " syncscope(\"singlethread\")");
                write!(f, "fence{scope}{}", ordering(order))
            }
            Op::CompareExchange { address, expected, new, access } => write!(
                f,
                "cmpxchg{} {}{} monotonic, align {}",
                when(access.volatile, " volatile"),
                self.all([address, expected, new]),
                ordering(access.ordering),
                access.align.bytes()
            ),
            Op::AtomicRmw { op, address, value, access } => write!(
                f,
                "atomicrmw{} {} {}{}",
                when(access.volatile, " volatile"),
                rmw_name(op),
                self.all([address, value]),
                ordering_and_align(access)
            ),

            Op::ExtractValue { aggregate, indices } => {
                let indices = separated(body.indices[indices].iter());
                write!(f, "extractvalue {}, {indices}", typed(aggregate))
            }
            Op::InsertValue { operands, indices } => {
                let indices = separated(body.indices[indices].iter());
                write!(f, "insertvalue {}, {indices}", self.all(operands))
            }
            Op::ExtractElement { vector, index } => {
                write!(f, "extractelement {}", self.all([vector, index]))
            }
            Op::InsertElement { vector, element, index } => {
                write!(f, "insertelement {}", self.all([vector, element, index]))
            }
            Op::Shuffle { first, second, mask } => {
                write!(f, "shufflevector {}", self.all([first, second, mask]))
            }

            Op::Call(call) => self.call("call", call).fmt(f),
            Op::VaArg(list) => write!(f, "va_arg {}, {ty}", typed(list)),
            Op::LandingPad { cleanup, clauses } => {
                write!(f, "landingpad {ty}{}", when(cleanup, " cleanup"))?;
                body.values[clauses].iter().try_for_each(|&clause| {
                    let kind = match self.scope.module.types[self.scope.type_of(clause)] {
                        Type::Array { .. } => "filter",
                        _ => "catch",
                    };
                    write!(f, " {kind} {}", typed(clause))
                })
            }

            Op::Return(None) => f.write_str("ret void"),
            Op::Return(Some(value)) => write!(f, "ret {}", typed(value)),
            Op::Jump(target) => write!(f, "br {}", label(target)),
            Op::Branch { condition, if_true, if_false } => {
                write!(f, "br {}, {}, {}", typed(condition), label(if_true), label(if_false))
            }
            Op::Switch { value, default, cases } => {
                write!(f, "switch {}, {} [", typed(value), label(default))?;
                for case in &body.cases[cases] {
                    write!(f, " {}, {}", typed(case.value), label(case.block))?;
                }
                f.write_str(" ]")
            }
            Op::IndirectBranch { address, targets } => {
                write!(f, "indirectbr {}, [{}]", typed(address), self.labels(targets))
            }
            Op::Invoke { call, normal, unwind } => {
                let call = self.call("invoke", call);
                write!(f, "{call} to {} unwind {}", label(normal), label(unwind))
            }
            Op::CallBranch { call, fallthrough, targets } => {
                let call = self.call("callbr", call);
                write!(f, "{call} to {} [{}]", label(fallthrough), self.labels(targets))
            }
            Op::Resume(value) => write!(f, "resume {}", typed(value)),
            Op::CatchSwitch { parent, handlers, unwind } => {
                let (parent, handlers) = (self.value(parent), self.labels(handlers));
                write!(f, "catchswitch within {parent} [{handlers}] {}", unwinding(unwind.expand()))
            }
            Op::CatchPad { switch: parent, args } | Op::CleanupPad { parent, args } => {
                let opcode = if let Op::CatchPad { .. } = op { "catchpad" } else { "cleanuppad" };
                let args = separated(body.values[args].iter().copied().map(typed));
                write!(f, "{opcode} within {} [{args}]", self.value(parent))
            }
            Op::CatchReturn { pad, target } => {
                write!(f, "catchret from {} to {}", self.value(pad), label(target))
            }
            Op::CleanupReturn { pad, unwind } => {
                write!(f, "cleanupret from {} {}", self.value(pad), unwinding(unwind.expand()))
            }
            Op::Unreachable => f.write_str("unreachable"),
        }
    }
}
