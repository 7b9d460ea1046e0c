//! Looks up what the values of one body stand for.

use std::sync::LazyLock;

use crate::{
    Body, CastOp, Constant, ConstantRef, GlobalId, Module, Type, TypeId, Value, ValueKind,
};

/// What a [`Value`] can refer to. Outside any function, the body is an empty one.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub module: &'a Module<'a>,
    pub body: &'a Body,
}

impl<'a> Scope<'a> {
    /// Outside any function.
    pub fn of_module(module: &'a Module<'a>) -> Self {
        static NO_BODY: LazyLock<Body> = LazyLock::new(Body::default);
        Self { module, body: &NO_BODY }
    }

    #[inline]
    pub fn constant(self, value: Value) -> Option<ConstantRef<'a>> {
        let (table, index) = match value.kind() {
            ValueKind::Local(_) => return None,
            ValueKind::BodyConstant(index) => (&self.body.constants, index),
            ValueKind::ModuleConstant(index) => (&self.module.constants, index),
        };
        let (ty, constant) = table.entries[index as usize];
        Some(ConstantRef { ty, constant, table })
    }

    #[inline]
    pub fn type_of(self, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Local(index) => self.body.local_types[index as usize],
            ValueKind::BodyConstant(index) => self.body.constants.entries[index as usize].0,
            ValueKind::ModuleConstant(index) => self.module.constants.entries[index as usize].0,
        }
    }

    /// The bits of a constant scalar of at most 64 bits, or of each lane of a splat of one.
    #[inline]
    pub fn bits(self, value: Value) -> Option<u64> {
        match self.constant(value)?.constant {
            Constant::Zero | Constant::Undef => Some(0),
            Constant::Bits(bits) => Some(bits),
            _ => self.bits_of_lanes(value),
        }
    }

    fn bits_of_lanes(self, value: Value) -> Option<u64> {
        let ConstantRef { ty, constant, table } = self.constant(value)?;
        match constant {
            Constant::Splat(lane) => self.bits(lane),
            Constant::Data(bytes) => {
                let Type::Vector { lanes, .. } = self.module.types[ty] else { return None };
                let bytes = &table.bytes[bytes];
                let first = &bytes[..bytes.len() / lanes as usize];
                let bits = first.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                bytes.chunks(first.len()).all(|lane| lane == first).then_some(bits)
            }
            _ => None,
        }
    }

    /// The global whose address `value` is.
    pub fn global(self, value: Value) -> Option<GlobalId> {
        match self.constant(value)?.constant {
            Constant::Global(global) => Some(global),
            Constant::Cast(CastOp::Bitcast, pointer) => self.global(pointer),
            _ => None,
        }
    }
}
