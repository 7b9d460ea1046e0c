//! Types, interned by structure. Struct names and pointee types mean nothing to a back end, so
//! they are dropped, and no type refers to itself.

use std::fmt;
use std::ops::Index;

use cranelift_entity::{EntityRef, entity_impl};

use crate::spelling::{ellipsis, separated};
use crate::{Align, DataLayout, FloatKind, Interner};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    pub const PTR: Self = Self(6);
    pub const FLOAT: Self = Self(7);
    pub const DOUBLE: Self = Self(8);
    pub const LABEL: Self = Self(9);
    pub const METADATA: Self = Self(10);
    pub const TOKEN: Self = Self(11);

    /// Whether it is one of those, and so means the same in every module.
    pub fn is_predefined(self) -> bool {
        self.index() < PREDEFINED.len()
    }
}

/// In the order of the constants of [`TypeId`].
static PREDEFINED: [Type; 12] = [
    Type::Void,
    Type::Int(1),
    Type::Int(8),
    Type::Int(16),
    Type::Int(32),
    Type::Int(64),
    Type::Pointer { address_space: 0 },
    Type::Float(FloatKind::Single),
    Type::Float(FloatKind::Double),
    Type::Label,
    Type::Metadata,
    Type::Token,
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer {
        address_space: u32,
    },
    Vector {
        element: TypeId,
        lanes: u32,
    },
    /// A vector that has `vscale` times so many lanes.
    Scalable {
        element: TypeId,
        lanes: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Struct {
        fields: Box<[TypeId]>,
        packed: bool,
    },
    Function {
        result: TypeId,
        params: Box<[TypeId]>,
        variadic: bool,
    },
    Label,
    Metadata,
    Token,
    /// A struct without a body.
    Opaque,
    /// A type that can be declared but not compiled, such as `ppc_fp128`, with its spelling.
    Unsupported(Box<str>),
}

impl Type {
    /// The vector of `element` that has as many lanes as this one.
    #[inline]
    pub fn with_element(&self, element: TypeId) -> Option<Self> {
        match *self {
            Self::Vector { lanes, .. } => Some(Self::Vector { element, lanes }),
            Self::Scalable { lanes, .. } => Some(Self::Scalable { element, lanes }),
            _ => None,
        }
    }
}

/// How a type lies in memory. Sums saturate, so a huge type has a huge size and never a small one.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The distance between array elements.
    pub size: u64,
    pub align: Align,
    /// False if the type is or holds one without a size, such as an opaque or unsupported one.
    pub sized: bool,
    /// It is or holds a scalable vector, so its size and offsets are for a `vscale` of one. A function
    /// scales if it takes or gives one.
    pub scales: bool,
    /// How many scalars and vectors the type flattens to.
    pub leaves: u32,
    /// How deeply types nest inside this one.
    pub depth: u32,
    /// For a struct, where each field starts.
    pub fields: Box<[FieldLayout]>,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldLayout {
    pub offset: u64,
    pub first_leaf: u32,
}

struct Entry {
    ty: Type,
    layout: Layout,
}

pub struct Types {
    table: Interner<TypeId, Type, Entry>,
    data_layout: DataLayout,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { table: Interner::default(), data_layout: DataLayout::default() };
        let mut entries = Vec::with_capacity(2 * PREDEFINED.len());
        entries.extend(
            PREDEFINED.iter().map(|ty| Entry { ty: ty.clone(), layout: types.lay_out(ty) }),
        );
        types.table = Interner::starting_with(entries);
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.table[id].ty
    }
}

impl Types {
    /// Readers refuse types that nest deeper, so that code may recurse on a type.
    pub const MAX_DEPTH: u32 = 256;

    pub fn intern(&self, ty: &Type) -> TypeId {
        let entry = || Entry { ty: ty.clone(), layout: self.lay_out(ty) };
        let has_members =
            matches!(ty, Type::Array { .. } | Type::Struct { .. } | Type::Function { .. });
        match (!has_members).then(|| PREDEFINED.iter().position(|known| known == ty)).flatten() {
            Some(index) => TypeId::new(index),
            None => self.table.intern_with(ty, entry),
        }
    }

    #[inline]
    pub fn layout(&self, id: TypeId) -> &Layout {
        &self.table[id].layout
    }

    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// Lays every type out for a target. Members have smaller ids, so one pass is enough.
    pub fn set_data_layout(&mut self, data_layout: DataLayout) {
        if std::mem::replace(&mut self.data_layout, data_layout) == data_layout {
            return self.table.settle();
        }
        for index in 0..self.table.settled_mut().len() {
            let layout = self.lay_out(&self[TypeId::new(index)]);
            self.table.settled_mut()[index].layout = layout;
        }
    }

    /// The width of an integer, float or pointer.
    pub fn scalar_bits(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Int(bits) => Some(bits),
            Type::Float(kind) => Some(kind.bits()),
            Type::Pointer { address_space } => {
                Some(self.data_layout.pointer_bits_in(address_space))
            }
            _ => None,
        }
    }

    /// The type of field or element `index` of a struct, array or vector.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self[id] {
            Type::Struct { ref fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { element, len } => (index < len).then_some(element),
            Type::Vector { element, lanes } => (index < lanes.into()).then_some(element),
            _ => None,
        }
    }

    /// The type as IR text spells it.
    pub fn display(&self, id: TypeId) -> impl fmt::Display {
        Spelling(self, id)
    }

    fn lay_out(&self, ty: &Type) -> Layout {
        let rules = &self.data_layout;
        let leaf = |bits: u64, align: Align| Layout {
            size: align.round_up(bits.div_ceil(8)),
            align,
            sized: true,
            leaves: 1,
            ..Layout::default()
        };
        match *ty {
            Type::Int(bits) => leaf(bits.into(), rules.int_align(bits)),
            Type::Float(kind) => leaf(kind.bits().into(), rules.float_align(kind)),
            Type::Pointer { address_space } => {
                let bits = u64::from(rules.pointer_bits_in(address_space));
                leaf(bits, Align::covering(bits / 8))
            }
            Type::Vector { element, lanes } => {
                let bits = u64::from(self.scalar_bits(element).unwrap_or(0)) * u64::from(lanes);
                leaf(bits, rules.vector_align(bits))
            }
            Type::Scalable { element, lanes } => {
                Layout { scales: true, ..self.lay_out(&Type::Vector { element, lanes }) }
            }
            Type::Array { element, len } => {
                let element = self.layout(element);
                Layout {
                    size: element.size.saturating_mul(len),
                    align: element.align,
                    sized: element.sized,
                    scales: element.scales,
                    leaves: element.leaves.saturating_mul(len.try_into().unwrap_or(u32::MAX)),
                    depth: element.depth + 1,
                    fields: Box::default(),
                }
            }
            Type::Struct { ref fields, packed } => self.lay_out_struct(fields, packed),
            Type::Function { result, ref params, .. } => {
                let mut members = params.iter().chain([&result]).map(|&ty| self.layout(ty));
                let depth = members.clone().map(|it| it.depth + 1).max().unwrap_or(0);
                Layout { depth, scales: members.any(|it| it.scales), ..Layout::default() }
            }
            Type::Unsupported(_) => Layout { leaves: 1, ..Layout::default() },
            _ => Layout::default(),
        }
    }

    fn lay_out_struct(&self, fields: &[TypeId], packed: bool) -> Layout {
        let mut whole = Layout { sized: true, ..Layout::default() };
        let place = |&field: &TypeId| {
            let field = self.layout(field);
            let align = if packed { Align::ONE } else { field.align };
            let placed =
                FieldLayout { offset: align.round_up(whole.size), first_leaf: whole.leaves };
            whole.size = placed.offset.saturating_add(field.size);
            whole.align = whole.align.max(align);
            whole.sized &= field.sized && (whole.leaves == 0 || whole.scales == field.scales);
            whole.scales |= field.scales;
            whole.leaves = whole.leaves.saturating_add(field.leaves);
            whole.depth = whole.depth.max(field.depth + 1);
            placed
        };
        whole.fields = fields.iter().map(place).collect();
        whole.size = whole.align.round_up(whole.size);
        whole
    }
}

struct Spelling<'a>(&'a Types, TypeId);

impl fmt::Display for Spelling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |id: &TypeId| Spelling(self.0, *id);
        match &self.0[self.1] {
            Type::Void => f.write_str("void"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(kind) => f.write_str(kind.name()),
            Type::Pointer { address_space: 0 } => f.write_str("ptr"),
            Type::Pointer { address_space } => write!(f, "ptr addrspace({address_space})"),
            Type::Vector { element, lanes } => write!(f, "<{lanes} x {}>", spell(element)),
            Type::Scalable { element, lanes } => {
                write!(f, "<vscale x {lanes} x {}>", spell(element))
            }
            Type::Array { element, len } => write!(f, "[{len} x {}]", spell(element)),
            Type::Struct { fields, packed } => {
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                write!(f, "{open}{}{close}", separated(fields.iter().map(spell)))
            }
            Type::Function { result, params, variadic } => {
                let dots = ellipsis(*variadic, params.len());
                write!(f, "{} ({}{dots})", spell(result), separated(params.iter().map(spell)))
            }
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Token => f.write_str("token"),
            Type::Opaque => f.write_str("opaque"),
            Type::Unsupported(spelling) => f.write_str(spelling),
        }
    }
}
