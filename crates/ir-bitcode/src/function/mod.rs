//! Function bodies.
//!
//! Values are numbered in one sequence: the module's constants, the arguments, the function's
//! constants, and then the results of instructions. An instruction names an operand by its
//! distance back from the next number. A reference forwards wraps around, and brings its type
//! along where the type matters.

mod attachments;
mod calls;
mod debug;
mod instructions;

use ir::{
    AliasTag, BlockId, Bodies, Body, BodyReader, Error, GlobalId, Instruction, Module, Op, Result,
    Type, TypeId, Value,
};
use rustc_hash::FxHashMap;

use crate::constants::{ConstantReader, Owner};
use crate::record::{Record, malformed};
use crate::stream::{Block, Entry, Operands, Span, block_id};
use crate::tables::{Tables, read_block_count};

const BLOCK_ADDRESS_USERS: u32 = 60;

impl Bodies for Tables<'_> {
    fn reader<'r>(&'r self, module: &'r Module<'r>) -> Box<dyn BodyReader + 'r> {
        let constants = module.constants.entries.iter().take(self.constant_depths.len());
        let values =
            (0..).zip(constants).map(|(index, &(ty, _))| (Value::module_constant(index), ty));
        let decoder = Decoder {
            module,
            tables: self,
            body: Body::default(),
            values: values.collect(),
            constants: ConstantReader::default(),
            keeps_hints: module.keeps_hints,
            alias_tags: Default::default(),
            block_count: 0,
            locals_needed: 0,
            calls: calls::CallState::default(),
            debug: debug::DebugState::default(),
            exchange_result: Type::Struct { fields: [TypeId::I1; 2].into(), packed: false },
        };
        Box::new(Reader { decoder, operands: Operands::default() })
    }
}

struct Reader<'r> {
    decoder: Decoder<'r>,
    operands: Operands,
}

impl BodyReader for Reader<'_> {
    fn read(&mut self, function: GlobalId, body: &mut Body) -> Result<()> {
        let Decoder { module, tables, .. } = self.decoder;
        let global = &module.globals[function];
        // The decoder holds the body meanwhile, which saves an indirection on each access.
        std::mem::swap(body, &mut self.decoder.body);
        let result = tables.body(function).and_then(|place| {
            self.decoder.begin(global.value_type);
            let block = tables.stream.open(place.span);
            block.locate_errors(|block| self.decoder.read(block, &mut self.operands))
        });
        std::mem::swap(body, &mut self.decoder.body);
        result.map_err(|error| tables.producer.explain(error).in_global(&global.name))
    }
}

struct Decoder<'r> {
    module: &'r Module<'r>,
    tables: &'r Tables<'r>,
    body: Body,
    /// By value number. The module's part stays from one function to the next.
    values: Vec<(Value, TypeId)>,
    constants: ConstantReader,
    keeps_hints: bool,
    /// By metadata number: those of the module, and those of the function.
    alias_tags: [FxHashMap<u64, AliasTag>; 2],
    block_count: u64,
    /// How many local values the references forwards need there to be.
    locals_needed: u64,
    calls: calls::CallState<'r>,
    debug: debug::DebugState,
    /// The type of the latest `cmpxchg`, kept so that looking one up allocates nothing.
    exchange_result: Type,
}

impl Decoder<'_> {
    fn begin(&mut self, function_type: TypeId) {
        self.body.clear();
        self.values.truncate(self.tables.constant_depths.len());
        self.locals_needed = 0;
        self.calls.clear();
        self.alias_tags[1].clear();
        self.debug = debug::DebugState::default();
        self.body.debug.nodes.continue_from(&self.module.debug.nodes);
        if let Type::Function { params, .. } = &self.module.types[function_type] {
            for &ty in params {
                self.new_local(ty);
            }
        }
    }

    fn read(&mut self, block: &mut Block, operands: &mut Operands) -> Result<()> {
        self.block_count = read_block_count(block)?;
        let has_debug = self.module.debug.is_present();
        loop {
            match block.next()? {
                Entry::Record(
                    code @ (debug::LOCATION
                    | debug::LOCATION_AGAIN
                    | debug::VALUE..=debug::DECLARE_VALUE),
                ) => match has_debug {
                    true => self.debug_entry(code, block, operands)?,
                    false => block.skip_operands()?,
                },
                Entry::Record(BLOCK_ADDRESS_USERS) => block.skip_operands()?,
                Entry::Record(code) => self.instruction(code, block.record(operands)?)?,
                Entry::Block(span) if span.id == block_id::CONSTANTS => {
                    self.read_constants(span)?
                }
                Entry::Block(span) if span.id == block_id::METADATA => {
                    self.calls.unread_metadata = Some(span);
                    if has_debug {
                        self.read_debug_nodes(span, operands)?;
                    }
                }
                Entry::Block(span) if span.id == block_id::ATTACHMENTS => {
                    self.read_attachments(span, operands)?;
                }
                Entry::Block(_) => {}
                Entry::End => return self.finish(),
            }
        }
    }

    fn read_constants(&mut self, span: Span) -> Result<()> {
        let table = &mut self.body.constants;
        if !self.body.instructions.is_empty() || !table.entries.is_empty() {
            return Err(malformed("a function's constants are not at its start"));
        }
        let owner = Owner::Function { module: self.module, first: self.values.len() as u64 };
        let count = self.constants.read(span, owner, self.tables, &self.module.types, table)?;
        let numbered = table.entries[..count].iter().enumerate();
        self.values
            .extend(numbered.map(|(index, &(ty, _))| (Value::body_constant(index as u32), ty)));
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        let Body { instructions, block_ends, local_types, .. } = &self.body;
        if instructions.len().max(local_types.len()) > Value::MAX_INDEX as usize {
            return Err(Error::new("the function has too many instructions"));
        }
        if block_ends.last().copied() != Some(instructions.len() as u32) {
            return Err(malformed("the last block has no terminator"));
        }
        if block_ends.len() as u64 != self.block_count {
            return Err(malformed("the count of blocks is wrong"));
        }
        if self.locals_needed > local_types.len() as u64 {
            return Err(malformed("an instruction uses an undefined value"));
        }
        if !self.body.debug.subprogram.is_null()
            && self.body.debug.sources.len() != instructions.len()
        {
            return Err(malformed("instructions follow their attachments"));
        }
        if self.calls.first_bundle.is_some() {
            return Err(malformed("an operand bundle belongs to no call"));
        }
        Ok(())
    }

    #[inline(always)]
    fn new_local(&mut self, ty: TypeId) -> u32 {
        let local = self.body.local_types.len() as u32;
        self.body.local_types.push(ty);
        self.values.push((Value::local(local), ty));
        local
    }

    /// Adds an instruction, which has a result unless `ty` is void.
    #[inline(always)]
    fn emit(&mut self, op: Op, ty: TypeId) {
        let result = if ty == TypeId::VOID { Instruction::NO_RESULT } else { self.new_local(ty) };
        self.body.instructions.push(Instruction { op, result });
    }

    #[inline(always)]
    fn terminate(&mut self, op: Op, ty: TypeId) {
        self.emit(op, ty);
        self.body.block_ends.push(self.body.instructions.len() as u32);
    }

    #[inline(always)]
    fn next_type(&self, record: &mut Record) -> Result<TypeId> {
        self.tables.types.get(record.next()?)
    }

    #[inline(always)]
    fn next_block(&self, record: &mut Record) -> Result<BlockId> {
        match record.next()? {
            number if number < self.block_count => Ok(BlockId::from_u32(number as u32)),
            _ => Err(malformed("a block number is out of range")),
        }
    }

    /// The value number that lies `distance` back. Writers subtract in 32 bits.
    #[inline(always)]
    fn number_at(&self, distance: u64) -> usize {
        (self.values.len() as u32).wrapping_sub(distance as u32) as usize
    }

    #[inline(always)]
    fn value(&mut self, number: usize) -> Value {
        match self.values.get(number) {
            Some(&(value, _)) => value,
            None => self.later_value(number),
        }
    }

    /// Only instructions define values from here on, so the local's index is already known.
    fn later_value(&mut self, number: usize) -> Value {
        let ahead = (number - self.values.len()).min(Value::MAX_INDEX as usize);
        let local = (self.body.local_types.len() + ahead) as u64;
        self.locals_needed = self.locals_needed.max(local + 1);
        Value::local(local as u32 & Value::MAX_INDEX)
    }

    #[inline(always)]
    fn next_value(&mut self, record: &mut Record) -> Result<Value> {
        Ok(self.value(self.number_at(record.next()?)))
    }

    #[inline(always)]
    fn next_typed_value(&mut self, record: &mut Record) -> Result<(Value, TypeId)> {
        let number = self.number_at(record.next()?);
        match self.values.get(number) {
            Some(&known) => Ok(known),
            None => Ok((self.later_value(number), self.next_value_type(record)?)),
        }
    }

    /// A type that a value can have.
    #[inline(always)]
    fn next_value_type(&self, record: &mut Record) -> Result<TypeId> {
        match self.next_type(record)? {
            TypeId::VOID => Err(malformed("a value has the type void")),
            ty => Ok(ty),
        }
    }
}
