//! Constants. Each entry of a table is checked against the types of its own operands, so one
//! pass covers them all. Who uses a faulty one is only worked out for the message.

use rustc_hash::FxHashSet;

use super::locate;
use super::rules::{Lane, Rules};
use crate::print::{self, brief};
use crate::{Constant, ConstantRef, Constants, Error, Op, Result, Scope, Type, TypeId, Value};

pub fn is_inline_asm(scope: Scope, value: Value) -> bool {
    scope.constant(value).is_some_and(|found| matches!(found.constant, Constant::InlineAsm(_)))
}

/// Looks for one constant inside others, and never enters the same one twice.
pub struct Search<'a> {
    scope: Scope<'a>,
    wanted: Value,
    seen: FxHashSet<Value>,
}

impl Search<'_> {
    pub fn finds_it_in(&mut self, root: Value) -> bool {
        let mut pending = vec![root];
        while let Some(value) = pending.pop() {
            if value == self.wanted {
                return true;
            }
            if let Some(constant) = self.scope.constant(value)
                && self.seen.insert(value)
            {
                constant.for_each_operand(|operand| pending.push(operand));
            }
        }
        false
    }
}

/// Checks `table`, whose entries `name` turns into values. A fault comes with a search for it.
pub fn verify_table<'a>(
    rules: &Rules<'a>,
    table: &'a Constants,
    name: fn(u32) -> Value,
) -> std::result::Result<(), (Error, Search<'a>)> {
    for (index, &(ty, constant)) in table.entries.iter().enumerate() {
        // Most are these, which cannot be wrong.
        if let (TypeId::I32 | TypeId::I64, Constant::Bits(_)) = (ty, constant) {
            continue;
        }
        if let Err(mut error) = rules.constant(ConstantRef { ty, constant, table }) {
            let (scope, wanted) = (rules.scope, name(index as u32));
            let quote = brief(print::constant(scope, wanted));
            error.0.message += &format!(", in the constant `{quote}`");
            return Err((error, Search { scope, wanted, seen: FxHashSet::default() }));
        }
    }
    Ok(())
}

pub fn verify_in_body(rules: &Rules) -> Result<()> {
    let Scope { module, body } = rules.scope;
    let first_user = |test: &mut dyn FnMut(usize, &Op, Value) -> bool| {
        body.instructions.iter().position(|instruction| {
            let (mut found, mut position) = (false, 0);
            body.for_each_operand(&instruction.op, |operand| {
                found |= test(position, &instruction.op, operand);
                position += 1;
            });
            found
        })
    };
    if let Err((error, mut search)) = verify_table(rules, &body.constants, Value::body_constant) {
        return Err(match first_user(&mut |_, _, operand| search.finds_it_in(operand)) {
            Some(user) => locate(rules.scope, user, error),
            None => error,
        });
    }
    if body.constants.inline_asm.is_empty() && module.constants.inline_asm.is_empty() {
        return Ok(());
    }
    let misuse = first_user(&mut |position, op, operand| {
        let is_call = matches!(op, Op::Call(_) | Op::Invoke { .. } | Op::CallBranch { .. });
        is_inline_asm(rules.scope, operand) && !(is_call && position == 0)
    });
    misuse.map_or(Ok(()), |user| Err(locate(rules.scope, user, asm_as_value())))
}

pub fn asm_as_value() -> Error {
    Error::new("inline assembly can only be called")
}

impl Rules<'_> {
    #[inline]
    fn constant(&self, whole: ConstantRef) -> Result<()> {
        let ConstantRef { ty, constant, .. } = whole;
        let scalar_bits = || match self.shape(ty) {
            (Lane::Int(bits) | Lane::Float(bits), None) => bits as usize,
            _ => 0,
        };
        let fits = match constant {
            Constant::Undef | Constant::Zero => true,
            Constant::Bits(_) => (1..=64).contains(&scalar_bits()),
            Constant::WideBits(words) => {
                words.len() > 1 && words.len() == scalar_bits().div_ceil(64)
            }
            Constant::Global(_) | Constant::InlineAsm(_) => return self.pointer("an address", ty),
            Constant::Metadata(_) => ty == TypeId::METADATA,
            Constant::Data(bytes) => self.data_size(ty) == Some(bytes.len() as u64),
            Constant::BlockAddress { function, block } => {
                let function = self.scope.module.globals[function].function();
                let defined = function.is_some_and(|function| function.size_estimate.is_some());
                ensure!(defined, "`blockaddress` needs a defined function");
                ensure!(block.as_u32() != 0, "the entry block has no address");
                return self.pointer("an address", ty);
            }
            _ => return self.composite(whole),
        };
        ensure!(fits, "this is no value of type `{}`", self.spell(ty));
        Ok(())
    }

    fn composite(&self, whole: ConstantRef) -> Result<()> {
        let mut result = Ok(());
        whole.for_each_operand(|operand| match self.scope.constant(operand) {
            None => result = Err(Error::new("a constant cannot hold a local value")),
            Some(ConstantRef { constant: Constant::InlineAsm(_), .. }) => {
                result = Err(asm_as_value());
            }
            Some(_) => {}
        });
        result?;
        let ConstantRef { ty, table, .. } = whole;
        match whole.constant {
            Constant::Aggregate(members) => self.aggregate(ty, &table.values[members]),
            Constant::Splat(lane) => match self.types[ty] {
                Type::Vector { element, .. } | Type::Scalable { element, .. } => {
                    self.has_type("the lane", element, lane)
                }
                _ => Err(self.mismatch("a splat", "a vector", ty)),
            },
            Constant::Insert([vector, lane, index]) => match self.types[ty] {
                Type::Scalable { element, .. } => {
                    self.has_type("the vector", ty, vector)?;
                    self.has_type("the lane", element, lane)?;
                    self.integer("the index", self.type_of(index))
                }
                _ => Err(self.mismatch("a constant `insertelement`", "a scalable vector", ty)),
            },
            Constant::Cast(op, value) => self.cast(op, value, ty),
            Constant::Binary(op, a, b) => self.binary(op, a, b, ty),
            Constant::Compare(predicate, a, b) => self.compare(predicate, a, b, ty),
            Constant::Select { condition, if_true, if_false } => {
                self.select([condition, if_true, if_false], ty)
            }
            Constant::ElementPointer { source, operands } => {
                self.element_pointer(source, &table.values[operands], ty)
            }
            _ => Ok(()),
        }
    }

    fn aggregate(&self, ty: TypeId, members: &[Value]) -> Result<()> {
        let len = match self.types[ty] {
            Type::Struct { ref fields, .. } => fields.len() as u64,
            Type::Array { len, .. } => len,
            Type::Vector { lanes, .. } => lanes.into(),
            _ => return Err(self.mismatch("a list of members", "an aggregate or a vector", ty)),
        };
        let count = members.len() as u64;
        ensure!(len == count, "`{}` has {len} members, not {count}", self.spell(ty));
        (0..).zip(members).try_for_each(|(index, &member)| {
            self.has_type(format_args!("member {index}"), self.member(ty, index)?, member)
        })
    }

    /// How many bytes [`Constant::Data`] has for this type, if it can hold it.
    fn data_size(&self, ty: TypeId) -> Option<u64> {
        let (element, len) = match self.types[ty] {
            Type::Array { element, len } => (element, len),
            Type::Vector { element, lanes } => (element, lanes.into()),
            _ => return None,
        };
        match self.shape(element) {
            (Lane::Int(bits @ (8 | 16 | 32 | 64)) | Lane::Float(bits @ ..=64), None) => {
                len.checked_mul(u64::from(bits / 8))
            }
            _ => None,
        }
    }
}
