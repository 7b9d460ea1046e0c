//! The intrinsics that have operations of their own: how they are recognised, and declared again.

use std::fmt::Write;
use std::sync::Arc;

use ir::{Global, Module, Type, TypeId, Types};

use crate::graph::{Blob, Call, Effects, Graph, Intrinsic, Op, Summary, Value, Wanted};

/// How a pure intrinsic's operands and result depend on one type, `T`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `T` from this many integers of that type.
    Ints(usize),
    Floats(usize),
    /// `T` from `T`, and an `i1` that makes one input poison. The node has `nsw` for that.
    Flagged,
    /// `{T, i1}` from two of `T`.
    Checked,
    /// Another integer type from two of `T`.
    Ordering,
    /// A lane of `T` from `T`.
    Reduction,
    /// Any integer from anything.
    Query,
}

const PURE: &[(Intrinsic, &str, Shape)] = {
    use {Intrinsic::*, Shape::*};
    &[
        (SMin, "smin", Ints(2)),
        (SMax, "smax", Ints(2)),
        (UMin, "umin", Ints(2)),
        (UMax, "umax", Ints(2)),
        (Abs, "abs", Flagged),
        (LeadingZeros, "ctlz", Flagged),
        (TrailingZeros, "cttz", Flagged),
        (Ones, "ctpop", Ints(1)),
        (SwapBytes, "bswap", Ints(1)),
        (FunnelLeft, "fshl", Ints(3)),
        (FunnelRight, "fshr", Ints(3)),
        (SCompare, "scmp", Ordering),
        (UCompare, "ucmp", Ordering),
        (SAddChecked, "sadd.with.overflow", Checked),
        (UAddChecked, "uadd.with.overflow", Checked),
        (SSubChecked, "ssub.with.overflow", Checked),
        (USubChecked, "usub.with.overflow", Checked),
        (SMulChecked, "smul.with.overflow", Checked),
        (UMulChecked, "umul.with.overflow", Checked),
        (SAddSaturating, "sadd.sat", Ints(2)),
        (UAddSaturating, "uadd.sat", Ints(2)),
        (SSubSaturating, "ssub.sat", Ints(2)),
        (USubSaturating, "usub.sat", Ints(2)),
        (FAbs, "fabs", Floats(1)),
        (Sqrt, "sqrt", Floats(1)),
        (FMulAdd, "fmuladd", Floats(3)),
        (ReduceAdd, "vector.reduce.add", Reduction),
        (ReduceMul, "vector.reduce.mul", Reduction),
        (ReduceAnd, "vector.reduce.and", Reduction),
        (ReduceOr, "vector.reduce.or", Reduction),
        (ReduceXor, "vector.reduce.xor", Reduction),
        (ReduceSMin, "vector.reduce.smin", Reduction),
        (ReduceSMax, "vector.reduce.smax", Reduction),
        (ReduceUMin, "vector.reduce.umin", Reduction),
        (ReduceUMax, "vector.reduce.umax", Reduction),
        (Expect, "expect", Ints(2)),
        (IsConstant, "is.constant", Query),
        (ObjectSize, "objectsize", Query),
    ]
};

/// What becomes of a call.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Callee {
    #[default]
    Ordinary,
    Pure(Intrinsic),
    Copy {
        may_overlap: bool,
    },
    Fill,
    LifeStart,
    LifeEnd,
    Assume,
    Nothing,
}

pub fn name_and_shape(intrinsic: Intrinsic) -> (&'static str, Shape) {
    let (listed, name, shape) = PURE[intrinsic as usize];
    debug_assert!(listed == intrinsic);
    (name, shape)
}

/// Whether `name` is `stem`, alone or followed by the names of types.
fn has_stem(name: &[u8], stem: &str) -> bool {
    match name.strip_prefix(stem.as_bytes()) {
        Some([]) => true,
        Some([b'.', b'i' | b'f' | b'v' | b'p', digit, ..] | [b'.', b'b', b'f', digit, ..]) => {
            digit.is_ascii_digit()
        }
        _ => false,
    }
}

fn lane(types: &Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::Vector { element, .. } => element,
        _ => ty,
    }
}

fn lanes(types: &Types, ty: TypeId) -> Option<u32> {
    match types[ty] {
        Type::Vector { lanes, .. } => Some(lanes),
        _ => None,
    }
}

impl Shape {
    fn fits(self, types: &Types, result: TypeId, params: &[TypeId]) -> bool {
        let is_int = |ty| matches!(types[lane(types, ty)], Type::Int(_));
        let are_all = |count| params.len() == count && params.iter().all(|&ty| ty == params[0]);
        let Some(&main) = params.first() else { return false };
        match self {
            Self::Ints(count) => are_all(count) && result == main && is_int(main),
            Self::Floats(count) => {
                are_all(count)
                    && result == main
                    && matches!(types[lane(types, main)], Type::Float(_))
            }
            Self::Flagged => params == [result, TypeId::I1] && is_int(main),
            Self::Checked => {
                let pair = Type::Struct { fields: [main, TypeId::I1].into(), packed: false };
                are_all(2) && matches!(types[main], Type::Int(_)) && types[result] == pair
            }
            Self::Ordering => {
                let is_wide = matches!(types[lane(types, result)], Type::Int(2..));
                are_all(2) && is_int(main) && is_wide && lanes(types, main) == lanes(types, result)
            }
            Self::Reduction => {
                are_all(1) && is_int(main) && result != main && result == lane(types, main)
            }
            Self::Query => {
                let is_size = params == [TypeId::PTR, TypeId::I1, TypeId::I1, TypeId::I1];
                matches!(types[result], Type::Int(..=64)) && (is_size || are_all(1))
            }
        }
    }
}

impl Callee {
    /// A declaration with the wrong type stays ordinary, so that the code generator refuses it.
    pub fn of(module: &Module, global: &Global) -> Self {
        let types = &module.types;
        let (Some(name), &Type::Function { result, ref params, variadic: false }) =
            (global.name.strip_prefix(b"llvm."), &types[global.value_type])
        else {
            return Self::Ordinary;
        };
        if let Some(&(intrinsic, _, shape)) = PURE.iter().find(|row| has_stem(name, row.1)) {
            let is_whole = intrinsic != Intrinsic::ObjectSize || params.len() == 4;
            let is_right = is_whole && shape.fits(types, result, params);
            return if is_right { Self::Pure(intrinsic) } else { Self::Ordinary };
        }
        let is = |stem| result == TypeId::VOID && has_stem(name, stem);
        use TypeId as T;
        match params[..] {
            [T::PTR, T::PTR, T::I32 | T::I64, T::I1] if is("memcpy") || is("memmove") => {
                Self::Copy { may_overlap: is("memmove") }
            }
            [T::PTR, T::I8, T::I32 | T::I64, T::I1] if is("memset") => Self::Fill,
            [.., _] if is("lifetime.start") => Self::LifeStart,
            [.., _] if is("lifetime.end") => Self::LifeEnd,
            [T::I1] if is("assume") => Self::Assume,
            _ if is("experimental.noalias.scope.decl") || is("donothing") => Self::Nothing,
            _ => Self::Ordinary,
        }
    }
}

fn mangle(types: &Types, ty: TypeId, name: &mut String) {
    _ = match types[ty] {
        Type::Vector { element, lanes } => {
            _ = write!(name, "v{lanes}");
            return mangle(types, element, name);
        }
        Type::Pointer { address_space } => write!(name, "p{address_space}"),
        Type::Float(ir::FloatKind::BFloat) => write!(name, "bf16"),
        Type::Float(kind) => write!(name, "f{}", kind.bits()),
        _ => write!(name, "{}", types.display(ty)),
    };
}

/// The declaration of `llvm.` and `stem`, with the names of the `overloaded` types after that.
pub fn declaration(
    types: &Types,
    stem: &str,
    overloaded: &[TypeId],
    (result, params): (TypeId, &[TypeId]),
) -> (Wanted, TypeId) {
    let mut name = format!("llvm.{stem}");
    for &ty in overloaded {
        name.push('.');
        mangle(types, ty, &mut name);
    }
    let ty = types.intern(&Type::Function { result, params: params.into(), variadic: false });
    (Wanted::Function(name, ty), ty)
}

/// Makes a call of an intrinsic on one pointer that has no operation of its own, before `place`.
pub fn call_on_stack(
    graph: &mut Graph,
    place: Value,
    stem: &str,
    argument: Option<Value>,
) -> Value {
    let result = if argument.is_some() { TypeId::VOID } else { TypeId::PTR };
    let params = &[TypeId::PTR][..usize::from(argument.is_some())];
    let (wanted, function_type) =
        declaration(&graph.module.types, stem, &[TypeId::PTR], (result, params));
    let callee = graph.blob(TypeId::PTR, Arc::new(Blob::Wanted(wanted)));
    let mut summary = Summary::ANYTHING;
    summary.effects -= Effects::UNWINDS;
    let (attributes, convention, tail) =
        (Default::default(), ir::Convention::C, ir::TailKind::None);
    let call = Call { function_type, attributes, convention, tail, summary, has_bundles: false };
    let operands: Vec<_> = [callee].into_iter().chain(argument).collect();
    graph.insert(place, Op::Call(call), result, &operands)
}
