//! The type table.
//!
//! With typed pointers a type can mention a later one, so the records are gathered first and
//! interned afterwards, members before the types that hold them.

use std::ops::Range;

use ir::{Error, FloatKind, Position, Result, Type, TypeId, Types};

use crate::record::{Record, malformed, unknown};
use crate::stream::Block;

const ENTRY_COUNT: u32 = 1;
const VOID: u32 = 2;
const FLOAT: u32 = 3;
const DOUBLE: u32 = 4;
const LABEL: u32 = 5;
const OPAQUE: u32 = 6;
const INTEGER: u32 = 7;
const TYPED_POINTER: u32 = 8;
const HALF: u32 = 10;
const ARRAY: u32 = 11;
const VECTOR: u32 = 12;
const X86_FP80: u32 = 13;
const FP128: u32 = 14;
const PPC_FP128: u32 = 15;
const METADATA: u32 = 16;
const X86_MMX: u32 = 17;
const LITERAL_STRUCT: u32 = 18;
const STRUCT_NAME: u32 = 19;
const NAMED_STRUCT: u32 = 20;
const FUNCTION: u32 = 21;
const TOKEN: u32 = 22;
const BFLOAT: u32 = 23;
const X86_AMX: u32 = 24;
const POINTER: u32 = 25;
const TARGET_EXTENSION: u32 = 26;

const MAX_INTEGER_BITS: u64 = 1 << 23;

/// Maps the input's type numbers to interned types.
#[derive(Default)]
pub struct TypeTable(Vec<TypeId>);

impl TypeTable {
    #[inline(always)]
    pub fn get(&self, number: u64) -> Result<TypeId> {
        let id = usize::try_from(number).ok().and_then(|index| self.0.get(index));
        id.copied().ok_or_else(undefined_type)
    }

    pub fn read(block: &mut Block, types: &Types) -> Result<Self> {
        let mut definitions = Vec::new();
        let mut operands = Vec::new();
        let mut name = Vec::new();
        while let Some(code) = block.next_record()? {
            match code {
                ENTRY_COUNT => block.skip_operands()?,
                STRUCT_NAME => {
                    name.clear();
                    block.visit_operands(|byte| name.push(byte as u8))?;
                }
                _ => {
                    let start = operands.len();
                    block.visit_operands(|operand| operands.push(operand))?;
                    if code == TARGET_EXTENSION {
                        operands.truncate(start);
                        operands.extend(name.drain(..).map(u64::from));
                    }
                    let position = block.entry_start();
                    definitions.push(Definition {
                        code,
                        operands: start..operands.len(),
                        position,
                    });
                }
            }
        }
        let ids = vec![None; definitions.len()];
        let mut resolver = Resolver { types, definitions: &definitions, operands: &operands, ids };
        let numbers = 0..definitions.len() as u64;
        numbers.map(|number| resolver.resolve(number, 0)).collect::<Result<_>>().map(Self)
    }
}

#[cold]
fn undefined_type() -> Error {
    malformed("a type number is out of range")
}

pub fn pointer(types: &Types, address_space: u64) -> Result<TypeId> {
    match address_space {
        0 => Ok(TypeId::PTR),
        _ => Ok(types.intern(&pointer_type(address_space)?)),
    }
}

fn pointer_type(address_space: u64) -> Result<Type> {
    if address_space >= 1 << 24 {
        return Err(malformed("an address space is out of range"));
    }
    Ok(Type::Pointer { address_space: address_space as u32 })
}

struct Definition {
    code: u32,
    operands: Range<usize>,
    position: u64,
}

struct Resolver<'r> {
    types: &'r Types,
    definitions: &'r [Definition],
    operands: &'r [u64],
    ids: Vec<Option<TypeId>>,
}

impl Resolver<'_> {
    /// `depth` counts the types that wait for this one, so a cycle ends at the nesting limit.
    fn resolve(&mut self, number: u64, depth: u32) -> Result<TypeId> {
        let index = usize::try_from(number).unwrap_or(usize::MAX);
        if let Some(id) = *self.ids.get(index).ok_or_else(undefined_type)? {
            return Ok(id);
        }
        let definition = &self.definitions[index];
        let at = Position::Bit(definition.position);
        let too_deep = || {
            let limit = Types::MAX_DEPTH;
            Error::new(format!("a type holds itself, or nests more than {limit} deep")).at(at)
        };
        if depth > Types::MAX_DEPTH {
            return Err(too_deep());
        }
        let record = Record::new(&self.operands[definition.operands.clone()]);
        let ty = self.decode(definition.code, record, depth + 1).map_err(|error| error.at(at))?;
        let id = self.types.intern(&ty);
        if self.types.layout(id).depth > Types::MAX_DEPTH {
            return Err(too_deep());
        }
        self.ids[index] = Some(id);
        Ok(id)
    }

    fn member(&mut self, number: u64, depth: u32) -> Result<TypeId> {
        let id = self.resolve(number, depth)?;
        match self.types[id] {
            Type::Void | Type::Function { .. } => {
                Err(malformed("a member or parameter is void or a function"))
            }
            _ => Ok(id),
        }
    }

    fn members(&mut self, numbers: &[u64], depth: u32) -> Result<Box<[TypeId]>> {
        let mut members = Vec::with_capacity(numbers.len());
        for &number in numbers {
            members.push(self.member(number, depth)?);
        }
        Ok(members.into())
    }

    fn decode(&mut self, code: u32, mut record: Record, depth: u32) -> Result<Type> {
        Ok(match code {
            VOID => Type::Void,
            HALF => Type::Float(FloatKind::Half),
            BFLOAT => Type::Float(FloatKind::BFloat),
            FLOAT => Type::Float(FloatKind::Single),
            DOUBLE => Type::Float(FloatKind::Double),
            X86_FP80 => Type::Float(FloatKind::X87),
            FP128 => Type::Float(FloatKind::Quad),
            LABEL => Type::Label,
            METADATA => Type::Metadata,
            TOKEN => Type::Token,
            OPAQUE => Type::Opaque,
            PPC_FP128 => Type::Unsupported("ppc_fp128".into()),
            X86_AMX => Type::Unsupported("x86_amx".into()),
            // This is how LLVM 20 and later read it.
            X86_MMX => Type::Vector { element: TypeId::I64, lanes: 1 },
            TARGET_EXTENSION => {
                let name: String = record.rest().iter().map(|&byte| byte as u8 as char).collect();
                Type::Unsupported(format!("target({name:?})").into())
            }
            INTEGER => match record.next()? {
                bits @ 1..=MAX_INTEGER_BITS => Type::Int(bits as u32),
                _ => return Err(malformed("an integer type's width is out of range")),
            },
            POINTER => pointer_type(record.next()?)?,
            TYPED_POINTER => {
                let _pointee = record.next()?;
                pointer_type(record.optional())?
            }
            ARRAY => {
                let [len, element] = record.take()?;
                Type::Array { element: self.member(element, depth)?, len }
            }
            VECTOR => {
                let [lanes, element] = record.take()?;
                let element = self.member(element, depth)?;
                self.vector(lanes, element, record.optional() != 0)?
            }
            LITERAL_STRUCT | NAMED_STRUCT => {
                let packed = record.next()? != 0;
                Type::Struct { fields: self.members(record.rest(), depth)?, packed }
            }
            FUNCTION => {
                let [variadic, result] = record.take()?;
                let result = self.resolve(result, depth)?;
                let params = self.members(record.rest(), depth)?;
                Type::Function { result, params, variadic: variadic != 0 }
            }
            _ => return Err(unknown("type record", code)),
        })
    }

    fn vector(&self, lanes: u64, element: TypeId, scalable: bool) -> Result<Type> {
        let lanes = (u32::try_from(lanes).ok().filter(|&lanes| lanes > 0))
            .ok_or_else(|| malformed("a vector type's length is out of range"))?;
        let scalar = match &self.types[element] {
            Type::Unsupported(spelling) if &**spelling == "ppc_fp128" => false,
            _ if self.types.scalar_bits(element).is_some() => true,
            _ => return Err(malformed("a vector's elements are not scalars")),
        };
        if scalar && scalable {
            return Ok(Type::Scalable { element, lanes });
        } else if scalar {
            return Ok(Type::Vector { element, lanes });
        }
        let scale = if scalable { "vscale x " } else { "" };
        Ok(Type::Unsupported(format!("<{scale}{lanes} x {}>", self.types.display(element)).into()))
    }
}
