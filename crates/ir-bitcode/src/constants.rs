//! Blocks of constants, of the module or of one function.
//!
//! Each record defines the next value number and becomes the next entry of the table. Records
//! refer to later ones freely, so references are checked once the block has ended.

use ir::{
    BlockId, Constant, Constants, Error, FloatKind, GlobalId, InlineAsm, Result, Type, TypeId,
    Types, Value, ValueKind,
};

use crate::bits::signed;
use crate::operators;
use crate::record::{Allowance, Record, malformed, unknown, unsupported};
use crate::stream::{Block, Operands, Span};
use crate::tables::{Tables, block_count};

const SET_TYPE: u32 = 1;
const NULL: u32 = 2;
const UNDEF: u32 = 3;
const INTEGER: u32 = 4;
const WIDE_INTEGER: u32 = 5;
const FLOAT: u32 = 6;
const AGGREGATE: u32 = 7;
const STRING: u32 = 8;
const C_STRING: u32 = 9;
const BINARY: u32 = 10;
const CAST: u32 = 11;
const GEP_WITHOUT_FLAGS: u32 = 12;
const SELECT: u32 = 13;
const EXTRACT_ELEMENT: u32 = 14;
const INSERT_ELEMENT: u32 = 15;
const SHUFFLE: u32 = 16;
const COMPARE: u32 = 17;
const RESIZING_SHUFFLE: u32 = 19;
const INBOUNDS_GEP: u32 = 20;
const BLOCK_ADDRESS: u32 = 21;
const DATA: u32 = 22;
const GEP_WITH_RANGE_INDEX: u32 = 24;
const NEGATE: u32 = 25;
const POISON: u32 = 26;
const DSO_LOCAL_EQUIVALENT: u32 = 27;
const UNTYPED_INLINE_ASM: u32 = 28;
const NO_CFI: u32 = 29;
const INLINE_ASM: u32 = 30;
const GEP_WITH_RANGE: u32 = 31;
const GEP: u32 = 32;
const POINTER_AUTH: u32 = 33;
const POINTER_AUTH_WITH_SYMBOL: u32 = 34;

#[derive(Clone, Copy)]
pub enum Owner<'m> {
    /// The table begins with the address of each global.
    Module,
    /// The table is empty, and its first constant has the value number `first`.
    Function { module: &'m ir::Module<'m>, first: u64 },
}

/// Buffers that last from one block to the next.
#[derive(Default)]
pub struct ConstantReader {
    operands: Operands,
    /// For each value number in the table, how deeply it nests, or zero while that is unknown.
    depths: Vec<u16>,
}

impl ConstantReader {
    /// Fills `table`, and returns how many of its entries have value numbers.
    pub fn read(
        &mut self,
        span: Span,
        owner: Owner,
        tables: &Tables,
        types: &Types,
        table: &mut Constants,
    ) -> Result<usize> {
        let globals = match owner {
            Owner::Module => table.entries.len(),
            Owner::Function { module, .. } => module.globals.len(),
        };
        let mut decoder = Decoder {
            owner,
            tables,
            types,
            table,
            globals: globals as u64,
            allowance: Allowance::for_input(span.bits()),
            has_splats: false,
            shuffles: Vec::new(),
        };
        tables.stream.open(span).locate_errors(|block| {
            decoder.read_records(block, &mut self.operands)?;
            decoder.resolve_shuffles()?;
            let count = decoder.table.entries.len();
            self.depths.clear();
            self.depths.resize(count, 0);
            for index in 0..count {
                decoder.check(index, &mut self.depths, 1)?;
            }
            if decoder.has_splats {
                decoder.make_splats();
            }
            Ok(count)
        })
    }

    pub fn into_depths(self) -> Vec<u16> {
        self.depths
    }
}

struct Decoder<'d> {
    owner: Owner<'d>,
    tables: &'d Tables<'d>,
    types: &'d Types,
    table: &'d mut Constants,
    globals: u64,
    allowance: Allowance,
    /// Whether an entry of vector type holds the bits of one lane.
    has_splats: bool,
    /// The entry, the vector and the mask of each `shufflevector`, which is how a scalable splat is spelled.
    shuffles: Vec<(usize, Value, Value)>,
}

impl Decoder<'_> {
    fn read_records(&mut self, block: &mut Block, operands: &mut Operands) -> Result<()> {
        let mut ty = TypeId::I32;
        while let Some(code) = block.next_record()? {
            let constant = match code {
                SET_TYPE => {
                    ty = self.tables.types.get(block.record(operands)?.next()?)?;
                    if let Type::Void | Type::Function { .. } | Type::Label = self.types[ty] {
                        return Err(malformed("a constant has a type without values"));
                    }
                    continue;
                }
                STRING | C_STRING | DATA => self.data(code, ty, block)?,
                _ => self.decode(code, ty, block.record(operands)?)?,
            };
            if self.table.push(ty, constant) >= Value::MAX_INDEX / 2 {
                return Err(Error::new("there are too many constants"));
            }
        }
        Ok(())
    }

    /// A value of this table may still lie past its end.
    fn value(&self, number: u64) -> Result<Value> {
        let index = |index: u64| index.min(Value::MAX_INDEX.into()) as u32;
        match self.owner {
            Owner::Function { first, .. } if number >= first => {
                Ok(Value::body_constant(index(number - first)))
            }
            Owner::Function { .. } if number >= self.tables.constant_depths.len() as u64 => {
                Err(malformed("a constant refers to an argument"))
            }
            _ => Ok(Value::module_constant(index(number))),
        }
    }

    fn global(&self, number: u64) -> Result<GlobalId> {
        if number >= self.globals {
            return Err(malformed("a constant refers to an undefined global"));
        }
        Ok(GlobalId::from_u32(number as u32))
    }

    fn decode(&mut self, code: u32, ty: TypeId, mut record: Record) -> Result<Constant> {
        Ok(match code {
            NULL => match self.types[ty] {
                Type::Int(..=64) => Constant::Bits(0),
                Type::Float(kind) if kind.bits() <= 64 => Constant::Bits(0),
                Type::Token => Constant::Undef,
                _ => Constant::Zero,
            },
            UNDEF | POISON => Constant::Undef,
            INTEGER | WIDE_INTEGER => match *self.scalar_type(ty) {
                Type::Int(bits @ ..=64) => Constant::Bits(low_bits(signed(record.next()?), bits)),
                Type::Int(bits) => self.wide_integer(code, bits, record.rest())?,
                _ => return Err(self.wrong_type("an integer", ty)),
            },
            FLOAT => match *self.scalar_type(ty) {
                Type::Float(FloatKind::X87) => {
                    // The record has the top 64 bits, and then the lowest 16.
                    let [high, low] = record.take()?;
                    Constant::WideBits(
                        self.table.words.add([high << 16 | low & 0xffff, high >> 48]),
                    )
                }
                Type::Float(FloatKind::Quad) => {
                    Constant::WideBits(self.table.words.add(record.take::<2>()?))
                }
                Type::Float(kind) => Constant::Bits(low_bits(record.next()?, kind.bits())),
                _ => return Err(self.wrong_type("a float", ty)),
            },
            AGGREGATE => {
                let start = self.table.values.mark();
                for &number in record.rest() {
                    self.table.values.push(self.value(number)?);
                }
                Constant::Aggregate(self.table.values.since(start))
            }
            CAST => {
                let [op, _source_type, value] = record.take()?;
                Constant::Cast(operators::cast(op)?, self.value(value)?)
            }
            BINARY => {
                let [op, left, right] = record.take()?;
                let op = operators::binary(op, ty, self.types)?;
                Constant::Binary(op, self.value(left)?, self.value(right)?)
            }
            COMPARE => {
                let [_operand_type, left, right, predicate] = record.take()?;
                let predicate = operators::predicate(predicate)?;
                Constant::Compare(predicate, self.value(left)?, self.value(right)?)
            }
            SELECT => {
                let [condition, if_true, if_false] = record.take()?.map(|value| self.value(value));
                Constant::Select { condition: condition?, if_true: if_true?, if_false: if_false? }
            }
            GEP | GEP_WITH_RANGE | GEP_WITHOUT_FLAGS | INBOUNDS_GEP | GEP_WITH_RANGE_INDEX => {
                self.element_pointer(code, record)?
            }
            DSO_LOCAL_EQUIVALENT | NO_CFI => {
                let [_type, global] = record.take()?;
                Constant::Global(self.global(global)?)
            }
            BLOCK_ADDRESS => {
                let [_type, function, block] = record.take()?;
                let function = self.global(function)?;
                if block >= block_count(self.tables, function)? {
                    return Err(malformed("a `blockaddress` names an undefined block"));
                }
                Constant::BlockAddress { function, block: BlockId::from_u32(block as u32) }
            }
            INLINE_ASM | UNTYPED_INLINE_ASM => {
                if code == INLINE_ASM {
                    let _function_type = record.next()?;
                }
                self.table.inline_asm.push(inline_asm(record)?);
                Constant::InlineAsm(self.table.inline_asm.len() as u32 - 1)
            }
            INSERT_ELEMENT | SHUFFLE | RESIZING_SHUFFLE
                if matches!(self.types[ty], Type::Scalable { .. }) =>
            {
                let numbers = match (code, record.rest()) {
                    (INSERT_ELEMENT, &[a, b, _, c])
                    | (SHUFFLE, &[a, b, c])
                    | (RESIZING_SHUFFLE, &[_, a, b, c]) => [a, b, c],
                    _ => return Err(malformed("a vector constant has the wrong operands")),
                };
                let [a, b, c] = numbers.map(|number| self.value(number));
                if code == INSERT_ELEMENT {
                    return Ok(Constant::Insert([a?, b?, c?]));
                }
                self.shuffles.push((self.table.entries.len(), a?, c?));
                Constant::Zero
            }
            _ => {
                let name = match code {
                    EXTRACT_ELEMENT => "extractelement",
                    INSERT_ELEMENT => "insertelement",
                    SHUFFLE | RESIZING_SHUFFLE => "shufflevector",
                    NEGATE => "fneg",
                    POINTER_AUTH | POINTER_AUTH_WITH_SYMBOL => "ptrauth",
                    _ => return Err(unknown("constant record", code)),
                };
                return Err(unsupported(format_args!("the constant expression `{name}`")));
            }
        })
    }

    fn resolve_shuffles(&mut self) -> Result<()> {
        for (entry, vector, mask) in std::mem::take(&mut self.shuffles) {
            let is_zero =
                |it| matches!(self.constant(it), Some(Constant::Zero | Constant::Bits(0)));
            self.table.entries[entry].1 = match self.constant(vector) {
                Some(Constant::Insert([_, lane, at])) if is_zero(at) && is_zero(mask) => {
                    Constant::Splat(lane)
                }
                _ => return Err(unsupported("a constant `shufflevector` that is no splat")),
            };
        }
        Ok(())
    }

    fn constant(&self, value: Value) -> Option<Constant> {
        let (table, index) = match (value.kind(), self.owner) {
            (ValueKind::ModuleConstant(index), Owner::Function { module, .. }) => {
                (&module.constants, index)
            }
            (ValueKind::ModuleConstant(index) | ValueKind::BodyConstant(index), _) => {
                (&*self.table, index)
            }
            (ValueKind::Local(_), _) => return None,
        };
        Some(table.entries.get(index as usize)?.1)
    }

    /// `ty`, or the type of its lanes: a number of vector type is a splat.
    fn scalar_type(&mut self, ty: TypeId) -> &Type {
        match &self.types[ty] {
            Type::Vector { element, .. } | Type::Scalable { element, .. } => {
                self.has_splats = true;
                &self.types[*element]
            }
            scalar => scalar,
        }
    }

    /// Gives each splat's lane an entry, after all those that have value numbers.
    fn make_splats(&mut self) {
        for index in 0..self.table.entries.len() {
            let (ty, constant) = self.table.entries[index];
            if let Type::Vector { element, .. } | Type::Scalable { element, .. } = self.types[ty]
                && let Constant::Bits(_) | Constant::WideBits(_) = constant
            {
                let lane = self.table.push(element, constant);
                self.table.entries[index].1 = Constant::Splat(match self.owner {
                    Owner::Module => Value::module_constant(lane),
                    Owner::Function { .. } => Value::body_constant(lane),
                });
            }
        }
    }

    #[cold]
    fn wrong_type(&self, what: &str, ty: TypeId) -> Error {
        match &self.types[ty] {
            Type::Unsupported(spelling) => unsupported(format_args!("the type `{spelling}`")),
            _ => malformed(format_args!("{what} constant does not fit its type")),
        }
    }

    /// A wide record leaves out high words of zero, and a narrow one is sign-extended.
    fn wide_integer(&mut self, code: u32, bits: u32, encoded: &[u64]) -> Result<Constant> {
        let count = bits.div_ceil(64) as usize;
        self.allowance.spend(count * 8, "wide integer constants")?;
        let negative = code == INTEGER && encoded.first().is_some_and(|word| word & 1 != 0);
        let padding = std::iter::repeat(if negative { u64::MAX } else { 0 });
        let words = encoded.iter().map(|&word| signed(word)).chain(padding).take(count);
        let list = self.table.words.add(words);
        let top = &mut self.table.words[list][count - 1];
        *top = low_bits(*top, (bits - 1) % 64 + 1);
        Ok(Constant::WideBits(list))
    }

    /// Elements go straight from the input to the table, because there can be very many.
    fn data(&mut self, code: u32, ty: TypeId, block: &mut Block) -> Result<Constant> {
        let (element, length) = match self.types[ty] {
            Type::Array { element, len } => (element, len),
            Type::Vector { element, lanes } => (element, lanes.into()),
            _ => return Err(self.wrong_type("an array", ty)),
        };
        let width = match self.types[element] {
            Type::Int(bits @ (8 | 16 | 32 | 64)) => bits as usize / 8,
            Type::Float(kind) if kind.bits() <= 64 => kind.bits() as usize / 8,
            _ => return Err(self.wrong_type("an array", ty)),
        };
        let bytes = &mut self.table.bytes;
        let start = bytes.mark();
        let mut count = u64::from(code == C_STRING);
        if width == 1 {
            block.visit_operands(|byte| {
                bytes.push(byte as u8);
                count += 1;
            })?;
        } else {
            block.visit_operands(|element| {
                bytes.add(element.to_le_bytes().into_iter().take(width));
                count += 1;
            })?;
        }
        if code == C_STRING {
            bytes.add(std::iter::repeat_n(0, width));
        }
        if u64::from(start) + count * width as u64 > u32::MAX.into() {
            return Err(Error::new("constant data is larger than the limit of 4 GiB"));
        }
        if count != length {
            return Err(self.wrong_type("an array", ty));
        }
        Ok(Constant::Data(bytes.since(start)))
    }

    fn element_pointer(&mut self, code: u32, mut record: Record) -> Result<Constant> {
        let source = self.tables.types.get(record.next()?)?;
        if let GEP | GEP_WITH_RANGE | GEP_WITH_RANGE_INDEX = code {
            let _flags = record.next()?;
        }
        if code == GEP_WITH_RANGE {
            let bits = record.next()?;
            record.skip_range(bits)?;
        }
        let start = self.table.values.mark();
        loop {
            let [_type, value] = record.take()?;
            self.table.values.push(self.value(value)?);
            if record.is_empty() {
                let operands = self.table.values.since(start);
                return Ok(Constant::ElementPointer { source, operands });
            }
        }
    }

    /// Checks the references of entry `index`, and returns how deeply it nests. `level` counts the
    /// entries that wait for this one, so a cycle ends at the nesting limit.
    fn check(&self, index: usize, depths: &mut [u16], level: u32) -> Result<u16> {
        match depths.get(index) {
            None => return Err(malformed("a constant refers to an undefined value")),
            Some(0) if level > Constants::MAX_DEPTH => return Err(too_deep()),
            Some(0) => {}
            Some(&depth) => return Ok(depth),
        }
        let (ty, constant) = self.table.entries[index];
        let operands: &[Value] = match constant {
            Constant::Aggregate(list) | Constant::ElementPointer { operands: list, .. } => {
                &self.table.values[list]
            }
            Constant::Cast(_, a) | Constant::Splat(a) => &[a],
            Constant::Binary(_, a, b) | Constant::Compare(_, a, b) => &[a, b],
            Constant::Select { condition, if_true, if_false } => &[condition, if_true, if_false],
            Constant::Insert(ref operands) => operands,
            _ => &[],
        };
        let is_aggregate = matches!(constant, Constant::Aggregate(_));
        if is_aggregate && self.member_count(ty) != Some(operands.len() as u64) {
            return Err(self.wrong_type("an aggregate", ty));
        }
        let mut depth = 1;
        for (position, operand) in operands.iter().enumerate() {
            let (operand_depth, operand_type) = match (operand.kind(), self.owner) {
                (ValueKind::ModuleConstant(index), Owner::Function { module, .. }) => {
                    let index = index as usize;
                    (self.tables.constant_depths[index], module.constants.entries[index].0)
                }
                (
                    ValueKind::ModuleConstant(index)
                    | ValueKind::BodyConstant(index)
                    | ValueKind::Local(index),
                    _,
                ) => {
                    let index = index as usize;
                    (self.check(index, depths, level + 1)?, self.table.entries[index].0)
                }
            };
            if is_aggregate && self.types.member(ty, position as u64) != Some(operand_type) {
                return Err(self.wrong_type("an aggregate", ty));
            }
            depth = depth.max(operand_depth + 1);
        }
        if u32::from(depth) > Constants::MAX_DEPTH {
            return Err(too_deep());
        }
        depths[index] = depth;
        Ok(depth)
    }

    fn member_count(&self, ty: TypeId) -> Option<u64> {
        match self.types[ty] {
            Type::Struct { ref fields, .. } => Some(fields.len() as u64),
            Type::Array { len, .. } => Some(len),
            Type::Vector { lanes, .. } => Some(lanes.into()),
            _ => None,
        }
    }
}

#[cold]
fn too_deep() -> Error {
    let limit = Constants::MAX_DEPTH;
    Error::new(format!("a constant holds itself, or nests more than {limit} deep"))
}

/// The lowest 1 to 64 bits of `value`.
fn low_bits(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits))
}

fn inline_asm(mut record: Record) -> Result<InlineAsm> {
    let flags = record.next()?;
    Ok(InlineAsm {
        template: record.counted_text()?.into(),
        constraints: String::from_utf8_lossy(&record.counted_text()?).into(),
        side_effects: flags & 1 != 0,
        align_stack: flags & 2 != 0,
        intel_syntax: flags & 4 != 0,
        may_unwind: flags & 8 != 0,
    })
}
