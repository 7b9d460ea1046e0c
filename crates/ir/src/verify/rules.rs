//! The type rules that instructions and constant expressions share.

use std::fmt::Display;

use super::uses::Uses;
use crate::print::{self, brief};
use crate::{
    BinaryOp, CastOp, Error, Predicate, Result, Scope, Type, TypeId, Types, Value, ValueKind,
};

pub struct Rules<'a> {
    pub scope: Scope<'a>,
    pub types: &'a Types,
    pub uses: &'a Uses,
}

/// A scalar type, or the type of a vector's lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Int(u32),
    Float(u32),
    /// With its address space.
    Pointer(u32),
    Other,
}

/// The number of lanes and whether it scales, or `None` for a type that is no vector.
pub type Lanes = Option<(u32, bool)>;

impl<'a> Rules<'a> {
    pub fn new(scope: Scope<'a>, uses: &'a Uses) -> Self {
        Self { scope, types: &scope.module.types, uses }
    }

    /// The type of an operand, whose use this notes.
    #[inline(always)]
    pub fn type_of(&self, value: Value) -> TypeId {
        if let ValueKind::Local(local) = value.kind() {
            self.uses.note(local);
        }
        self.scope.type_of(value)
    }

    pub fn spell(&self, ty: TypeId) -> impl Display {
        brief(self.types.display(ty))
    }

    #[inline(always)]
    pub fn shape(&self, ty: TypeId) -> (Lane, Lanes) {
        match ty {
            TypeId::PTR => (Lane::Pointer(0), None),
            TypeId::I32 => (Lane::Int(32), None),
            TypeId::I64 => (Lane::Int(64), None),
            _ => self.look_up_shape(ty),
        }
    }

    fn look_up_shape(&self, ty: TypeId) -> (Lane, Lanes) {
        let (scalar, lanes) = match self.types[ty] {
            Type::Vector { element, lanes } => (&self.types[element], Some((lanes, false))),
            Type::Scalable { element, lanes } => (&self.types[element], Some((lanes, true))),
            ref scalar => (scalar, None),
        };
        let lane = match *scalar {
            Type::Int(bits) => Lane::Int(bits),
            Type::Float(kind) => Lane::Float(kind.bits()),
            Type::Pointer { address_space } => Lane::Pointer(address_space),
            _ => Lane::Other,
        };
        (lane, lanes)
    }

    /// Says that `role` has the type `found`, and should have been `wanted`.
    #[cold]
    pub fn mismatch(&self, role: impl Display, wanted: impl Display, found: TypeId) -> Error {
        match &self.types[found] {
            Type::Unsupported(_) => self.unsized_type(found),
            _ => Error::new(format!("{role} must be {wanted}, not `{}`", self.spell(found))),
        }
    }

    #[inline(always)]
    pub fn same(&self, role: impl Display, wanted: TypeId, found: TypeId) -> Result<()> {
        if wanted == found {
            return Ok(());
        }
        Err(self.different(&role, wanted, found))
    }

    #[cold]
    fn different(&self, role: &dyn Display, wanted: TypeId, found: TypeId) -> Error {
        self.mismatch(role, format_args!("`{}`", self.spell(wanted)), found)
    }

    #[inline(always)]
    pub fn has_type(&self, role: impl Display, wanted: TypeId, value: Value) -> Result<()> {
        self.same(role, wanted, self.type_of(value))
    }

    #[inline(always)]
    pub fn pointer(&self, role: &str, ty: TypeId) -> Result<()> {
        if ty == TypeId::PTR || matches!(self.types[ty], Type::Pointer { .. }) {
            return Ok(());
        }
        Err(self.mismatch(role, "a pointer", ty))
    }

    #[inline(always)]
    pub fn integer(&self, role: &str, ty: TypeId) -> Result<()> {
        match self.types[ty] {
            Type::Int(_) => Ok(()),
            _ => Err(self.mismatch(role, "an integer", ty)),
        }
    }

    #[inline(always)]
    pub fn sized(&self, ty: TypeId) -> Result<()> {
        let is_common =
            matches!(ty, TypeId::I8 | TypeId::I16 | TypeId::I32 | TypeId::I64 | TypeId::PTR);
        if is_common || self.types.layout(ty).sized { Ok(()) } else { Err(self.unsized_type(ty)) }
    }

    /// A type that an argument or a result may have.
    #[inline(always)]
    pub fn value_type(&self, ty: TypeId) -> Result<()> {
        if self.types.layout(ty).sized || matches!(self.types[ty], Type::Token) {
            return Ok(());
        }
        Err(self.unsized_type(ty))
    }

    #[cold]
    fn unsized_type(&self, mut ty: TypeId) -> Error {
        loop {
            ty = match &self.types[ty] {
                Type::Array { element, .. } => *element,
                Type::Struct { fields, .. } => {
                    let mut fields = fields.iter().copied();
                    let Some(field) = fields.find(|&field| !self.types.layout(field).sized) else {
                        let ty = self.spell(ty);
                        return Error::new(format!("`{ty}` mixes scalable and fixed members"));
                    };
                    field
                }
                Type::Unsupported(name) => {
                    return Error::new(format!("the type `{name}` is not supported"));
                }
                Type::Opaque => return Error::new("an opaque struct has no size"),
                _ => return Error::new(format!("the type `{}` has no size", self.spell(ty))),
            }
        }
    }

    #[inline]
    pub fn binary(&self, op: BinaryOp, a: Value, b: Value, result: TypeId) -> Result<()> {
        use BinaryOp::{FAdd, FDiv, FMul, FRem, FSub};
        let ty = self.type_of(a);
        let float = matches!(op, FAdd | FSub | FMul | FDiv | FRem);
        if let (Lane::Int(_), true)
        | (Lane::Float(_), false)
        | (Lane::Pointer(_) | Lane::Other, _) = (self.shape(ty).0, float)
        {
            let role = format!("the operands of `{}`", print::keyword(op));
            return Err(self.mismatch(role, if float { "floats" } else { "integers" }, ty));
        }
        self.has_type("the second operand", ty, b)?;
        self.same("the result", ty, result)
    }

    #[inline]
    pub fn cast(&self, op: CastOp, value: Value, to: TypeId) -> Result<()> {
        use Lane::{Float, Int, Pointer};
        let from = self.type_of(value);
        let ((source, source_lanes), (target, target_lanes)) = (self.shape(from), self.shape(to));
        let total = |bits: u32, lanes: Lanes| {
            let (count, scales) = lanes.unwrap_or((1, false));
            (u64::from(bits) * u64::from(count), scales)
        };
        let valid = match (op, source, target) {
            (CastOp::Bitcast, Int(a) | Float(a), Int(b) | Float(b)) => {
                total(a, source_lanes) == total(b, target_lanes)
            }
            (CastOp::Bitcast, Pointer(a), Pointer(b)) => {
                a == b && total(1, source_lanes) == total(1, target_lanes)
            }
            _ if source_lanes != target_lanes => false,
            (CastOp::Trunc, Int(a), Int(b)) | (CastOp::FpTrunc, Float(a), Float(b)) => a > b,
            (CastOp::ZExt | CastOp::SExt, Int(a), Int(b)) | (CastOp::FpExt, Float(a), Float(b)) => {
                a < b
            }
            (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
            | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
            | (CastOp::PtrToInt, Pointer(_), Int(_))
            | (CastOp::IntToPtr, Int(_), Pointer(_)) => true,
            (CastOp::AddrSpaceCast, Pointer(a), Pointer(b)) => a != b,
            _ => false,
        };
        if valid {
            return Ok(());
        }
        self.sized(from)?;
        self.sized(to)?;
        let (op, from, to) = (print::keyword(op), self.spell(from), self.spell(to));
        Err(Error::new(format!("`{op}` cannot make `{to}` from `{from}`")))
    }

    #[inline]
    pub fn compare(&self, predicate: Predicate, a: Value, b: Value, result: TypeId) -> Result<()> {
        let ty = self.type_of(a);
        let (lane, lanes) = self.shape(ty);
        match (lane, predicate.is_float()) {
            (Lane::Int(_) | Lane::Pointer(_), false) | (Lane::Float(_), true) => {}
            (_, true) => return Err(self.mismatch("the operands of `fcmp`", "floats", ty)),
            (_, false) => {
                return Err(self.mismatch("the operands of `icmp`", "integers or pointers", ty));
            }
        }
        self.has_type("the second operand", ty, b)?;
        if self.shape(result) != (Lane::Int(1), lanes) {
            return Err(self.mismatch("the result", "an `i1` for each lane", result));
        }
        Ok(())
    }

    pub fn select(&self, [condition, a, b]: [Value; 3], result: TypeId) -> Result<()> {
        let (ty, condition) = (self.type_of(a), self.type_of(condition));
        if condition != TypeId::I1 && self.shape(condition) != (Lane::Int(1), self.shape(ty).1) {
            return Err(self.mismatch("the condition", "`i1`, or one for each lane", condition));
        }
        self.has_type("the second choice", ty, b)?;
        self.same("the result", ty, result)?;
        self.sized(ty)
    }

    pub fn element_pointer(
        &self,
        source: TypeId,
        operands: &[Value],
        result: TypeId,
    ) -> Result<()> {
        let Some((&base, indices)) = operands.split_first() else {
            return Err(Error::new("`getelementptr` has no base"));
        };
        let (pointer, mut lanes) = self.shape(self.type_of(base));
        if !matches!(pointer, Lane::Pointer(_)) {
            return Err(self.mismatch("the base", "a pointer", self.type_of(base)));
        }
        self.sized(source)?;
        let mut ty = source;
        for (position, &index) in indices.iter().enumerate() {
            let (lane, index_lanes) = self.shape(self.type_of(index));
            if !matches!(lane, Lane::Int(_)) {
                return Err(self.mismatch("an index", "an integer", self.type_of(index)));
            }
            lanes = lanes.or(index_lanes);
            ensure!(
                index_lanes.is_none() || index_lanes == lanes,
                "the vectors of `getelementptr` differ in length"
            );
            if position == 0 {
                continue;
            }
            ty = match self.types[ty] {
                Type::Array { element, .. }
                | Type::Vector { element, .. }
                | Type::Scalable { element, .. } => element,
                Type::Struct { .. } if !self.types.layout(ty).scales => {
                    self.field(ty, index, lane)?
                }
                _ => return Err(Error::new(format!("`{}` cannot be indexed", self.spell(ty)))),
            };
        }
        if self.shape(result) != (pointer, lanes) {
            return Err(self.mismatch(
                "the result",
                "a pointer like the base for each lane",
                result,
            ));
        }
        Ok(())
    }

    fn field(&self, ty: TypeId, index: Value, lane: Lane) -> Result<TypeId> {
        match self.scope.bits(index) {
            Some(index) if lane == Lane::Int(32) => self.member(ty, index),
            _ => Err(Error::new("an index into a struct must be an `i32` constant")),
        }
    }

    #[inline]
    pub fn member(&self, ty: TypeId, index: u64) -> Result<TypeId> {
        let member = self.types.member(ty, index);
        member.ok_or_else(|| Error::new(format!("`{}` has no member {index}", self.spell(ty))))
    }
}
