//! `call`, `invoke` and `callbr`, with their operand bundles and metadata arguments.

use ir::{
    BundleTag, Call, Constant, Convention, GlobalId, List, Op, OperandBundle, Result, TailKind,
    Type, TypeId, Value, ValueKind,
};
use rustc_hash::FxHashMap;

use super::Decoder;
use crate::globals::convention;
use crate::metadata::{Metadata, MetadataTable};
use crate::record::{Record, malformed, unsupported};
use crate::stream::Span;
use crate::tables::Tables;

const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NO_TAIL: u64 = 1 << 16;
const HAS_FAST_MATH_FLAGS: u64 = 1 << 17;
const DEBUG_PREFIX: &[u8] = b"llvm.dbg.";

#[derive(Default)]
pub struct CallState<'r> {
    /// Where the next call's operand bundles start in the body's pool, if it has any.
    pub first_bundle: Option<u32>,
    /// The name of one of them that has no [`BundleTag`].
    unknown_bundle: Option<&'r [u8]>,
    /// The function's metadata, which stays unread unless a call needs it.
    pub unread_metadata: Option<Span>,
    metadata: MetadataTable<'r>,
    /// By metadata number, so that a long string is copied once.
    arguments: FxHashMap<u64, Value>,
}

impl<'r> CallState<'r> {
    pub fn clear(&mut self) {
        (self.first_bundle, self.unknown_bundle) = (None, None);
        self.unread_metadata = None;
        self.metadata.clear();
        self.arguments.clear();
    }

    /// Metadata of the module or of the function, as [`MetadataTable::get`] gives it.
    pub fn metadata(
        &mut self,
        tables: &Tables<'r>,
        number: u64,
        most: usize,
    ) -> Result<Metadata<'r>> {
        let Some(own_number) = number.checked_sub(tables.metadata.len()) else {
            return tables.metadata.get(number, most);
        };
        if let Some(span) = self.unread_metadata.take() {
            self.metadata.read_for_function(&tables.stream, span)?;
        }
        // A local value that is wrapped as metadata has a number, and needs no record.
        if own_number >= self.metadata.len() {
            return Ok(Metadata::Other);
        }
        self.metadata.get(own_number, most)
    }
}

impl<'r> Decoder<'r> {
    /// A bundle's record comes before that of its call.
    pub(super) fn operand_bundle(&mut self, record: &mut Record) -> Result<()> {
        let name = (self.tables.bundle_tags.get(record.index()?))
            .ok_or_else(|| malformed("an operand bundle's tag is out of range"))?;
        self.calls.first_bundle.get_or_insert(self.body.bundles.mark());
        let Some(tag) = BundleTag::named(name) else {
            self.calls.unknown_bundle = Some(name);
            return Ok(());
        };
        let start = self.body.values.mark();
        while !record.is_empty() {
            let (value, _) = self.next_typed_value(record)?;
            self.body.values.push(value);
        }
        self.body.bundles.push(OperandBundle { tag, values: self.body.values.since(start) });
        Ok(())
    }

    /// The bundles of `llvm.assume` only inform the optimiser, and are dropped.
    #[inline(never)]
    fn take_bundles(&mut self, call: &Call, first: u32) -> Result<List<OperandBundle>> {
        match self.calls.unknown_bundle.take().map(String::from_utf8_lossy) {
            _ if self.callee_name(call) == b"llvm.assume" => Ok(List::default()),
            Some(name) => Err(unsupported(format_args!("the operand bundle {name:?}"))),
            None => Ok(self.body.bundles.since(first)),
        }
    }

    pub(super) fn call(&mut self, mut operands: Record) -> Result<()> {
        let record = &mut operands;
        let [attributes, flags] = record.take()?;
        if flags & HAS_FAST_MATH_FLAGS != 0 {
            record.next()?;
        }
        let mut call = self.call_target(attributes, convention(flags >> 1), record)?;
        if flags & MUST_TAIL != 0 {
            call.tail = TailKind::MustTail;
        } else if flags & TAIL != 0 {
            call.tail = TailKind::Tail;
        } else if flags & NO_TAIL != 0 && self.keeps_hints {
            self.body.flag_next(ir::OpFlags::NO_TAIL);
        }
        if !self.is_debug_intrinsic(&call) {
            let (call, ty) = self.add_call(call, record)?;
            self.emit(Op::Call(call), ty);
        } else if self.module.debug.is_present() {
            self.debug_intrinsic(&self.callee_name(&call)[DEBUG_PREFIX.len()..], record.rest())?;
        }
        Ok(())
    }

    pub(super) fn invoke(&mut self, record: &mut Record) -> Result<(Op, TypeId)> {
        let [attributes, flags] = record.take()?;
        let (normal, unwind) = (self.next_block(record)?, self.next_block(record)?);
        let call = self.call_target(attributes, convention(flags), record)?;
        let (call, ty) = self.add_call(call, record)?;
        Ok((Op::Invoke { call, normal, unwind }, ty))
    }

    pub(super) fn call_branch(&mut self, record: &mut Record) -> Result<(Op, TypeId)> {
        let [attributes, flags] = record.take()?;
        let fallthrough = self.next_block(record)?;
        let targets = self.targets(record.index()?, record)?;
        let call = self.call_target(attributes, convention(flags >> 1), record)?;
        let (call, ty) = self.add_call(call, record)?;
        Ok((Op::CallBranch { call, fallthrough, targets }, ty))
    }

    /// A call that has no arguments yet.
    #[inline(always)]
    fn call_target(
        &mut self,
        attributes: u64,
        convention: Convention,
        record: &mut Record,
    ) -> Result<Call> {
        let function_type = self.next_type(record)?;
        let (callee, _) = self.next_typed_value(record)?;
        let attributes = self.tables.attributes.get(attributes)?;
        let (args, bundles, tail) = (List::default(), List::default(), TailKind::None);
        Ok(Call { callee, function_type, args, bundles, attributes, convention, tail })
    }

    /// Empty for an indirect call.
    fn callee_name(&self, call: &Call) -> &'r [u8] {
        let ValueKind::ModuleConstant(index) = call.callee.kind() else { return &[] };
        self.module.globals.get(GlobalId::from_u32(index)).map_or(&[], |global| &global.name)
    }

    /// Before LLVM 19, debug records were calls.
    #[inline(always)]
    fn is_debug_intrinsic(&self, call: &Call) -> bool {
        matches!(&self.module.types[call.function_type],
            Type::Function { result: TypeId::VOID, params, .. }
                if params.first() == Some(&TypeId::METADATA))
            && self.callee_name(call).starts_with(DEBUG_PREFIX)
    }

    /// Reads the arguments, and returns the call's index and the type of its result.
    #[inline(always)]
    fn add_call(&mut self, mut call: Call, record: &mut Record) -> Result<(u32, TypeId)> {
        let Type::Function { result, params, variadic } = &self.module.types[call.function_type]
        else {
            return Err(malformed("a call's type is not a function type"));
        };
        if let Some(first) = self.calls.first_bundle.take() {
            call.bundles = self.take_bundles(&call, first)?;
        }
        let start = self.body.values.mark();
        for &ty in params {
            let argument = match ty {
                TypeId::METADATA => self.metadata_argument(&call, record.next()?)?,
                TypeId::LABEL => return Err(unsupported("an argument of type `label`")),
                _ => self.next_value(record)?,
            };
            self.body.values.push(argument);
        }
        while !record.is_empty() {
            if !variadic {
                return Err(malformed("a call has too many arguments"));
            }
            let (argument, _) = self.next_typed_value(record)?;
            self.body.values.push(argument);
        }
        call.args = self.body.values.since(start);
        self.body.calls.push(call);
        Ok((self.body.calls.len() as u32 - 1, *result))
    }

    /// The operand is a metadata number, but is written as a distance as if it were a value's.
    #[inline(never)]
    fn metadata_argument(&mut self, call: &Call, distance: u64) -> Result<Value> {
        // Optimised code is full of these, and a list of scopes holds no string.
        if self.callee_name(call) == b"llvm.experimental.noalias.scope.decl" {
            return Ok(self.metadata_constant(&[]));
        }
        let number = self.number_at(distance) as u64;
        self.metadata_value(number)
    }

    fn metadata_value(&mut self, number: u64) -> Result<Value> {
        if let Some(&value) = self.calls.arguments.get(&number) {
            return Ok(value);
        }
        let value = match self.calls.metadata(self.tables, number, 2)? {
            Metadata::String(text) => self.metadata_constant(text),
            Metadata::Tuple(operands)
                if let [Some(only)] = operands[..]
                    && let Metadata::String(_) = self.calls.metadata(self.tables, only, 0)? =>
            {
                self.metadata_value(only)?
            }
            _ => self.metadata_constant(&[]),
        };
        self.calls.arguments.insert(number, value);
        Ok(value)
    }

    fn metadata_constant(&mut self, text: &[u8]) -> Value {
        let constants = &mut self.body.constants;
        let text = constants.bytes.add(text.iter().copied());
        Value::body_constant(constants.push(TypeId::METADATA, Constant::Metadata(text)))
    }
}
