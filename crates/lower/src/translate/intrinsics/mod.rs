//! Intrinsics. Each is a row of a table: its name, the pattern of its types, and how to build it.
//! What no table has goes to the target.

mod constrained;
mod environment;
mod fixed;
mod float;
mod integer;
mod masked;
mod rearrange;
mod registers;
mod system;
mod vector;

use ir::{Call, Error, GlobalId, Result, Type, TypeId};
use mir::{LowType, Operand};
use smallvec::SmallVec;

use super::Translator;
use crate::assembly::Purpose;
use crate::intrinsic::stem;
use crate::{Builder, IntrinsicCall};

pub(super) struct Intrinsic {
    /// Without `llvm.` and the names of overloaded types.
    name: &'static str,
    /// As [`IntrinsicCall::has_types`] takes it.
    ///
    /// `|` separates the forms that different versions of LLVM have.
    pattern: &'static str,
    method: Method,
}

enum Method {
    /// Needs only the builder.
    Build(fn(&mut Builder, &Site) -> Operand),
    /// Is built for each lane in turn, from the lanes of the arguments. The site is then of scalars.
    EachLane(fn(&mut Builder, &Site) -> Operand),
    /// Like `EachLane`, but a vector that is packed in registers is built at once.
    Lanewise(fn(&mut Builder, &Site) -> Operand),
    /// Needs the IR of the call or of the function.
    Translate(fn(&mut Translator, &Call, &Site) -> Result<Operand>),
}

const fn build(
    name: &'static str,
    pattern: &'static str,
    how: fn(&mut Builder, &Site) -> Operand,
) -> Intrinsic {
    Intrinsic { name, pattern, method: Method::Build(how) }
}

const fn each_lane(
    name: &'static str,
    pattern: &'static str,
    how: fn(&mut Builder, &Site) -> Operand,
) -> Intrinsic {
    Intrinsic { name, pattern, method: Method::EachLane(how) }
}

const fn lanewise(
    name: &'static str,
    pattern: &'static str,
    how: fn(&mut Builder, &Site) -> Operand,
) -> Intrinsic {
    Intrinsic { name, pattern, method: Method::Lanewise(how) }
}

const fn translated(
    name: &'static str,
    pattern: &'static str,
    how: fn(&mut Translator, &Call, &Site) -> Result<Operand>,
) -> Intrinsic {
    Intrinsic { name, pattern, method: Method::Translate(how) }
}

/// The types and values at one call.
#[derive(Default)]
struct Site {
    results: SmallVec<[LowType; 2]>,
    arguments: SmallVec<[(LowType, Operand); 4]>,
}

impl Site {
    /// The type of the first argument.
    fn ty(&self) -> LowType {
        self.arguments[0].0
    }

    /// The first `N` arguments.
    fn values<const N: usize>(&self) -> [Operand; N] {
        std::array::from_fn(|index| self.arguments[index].1)
    }

    fn matches(&self, pattern: &str, pointer: LowType) -> bool {
        let call = IntrinsicCall { name: "", results: &self.results, arguments: &self.arguments };
        call.has_types(pattern, pointer)
    }

    fn build_each_lane(&self, b: &mut Builder, how: fn(&mut Builder, &Site) -> Operand) -> Operand {
        if !self.results[0].is_vector() {
            return how(b, self);
        }
        let mut columns = vec![Vec::new(); self.results.len()];
        for index in 0..self.results[0].lanes.into() {
            let arguments = self.arguments.iter().map(|&(ty, value)| match ty.is_vector() {
                true => (ty.lane(), b.lane(ty, value, index)),
                false => (ty, value),
            });
            let site = Site {
                arguments: arguments.collect(),
                results: self.results.iter().map(|ty| ty.lane()).collect(),
            };
            let value = how(b, &site);
            for (at, column) in (0..).zip(&mut columns) {
                column.push(if site.results.len() == 1 { value } else { b.member(value, at) });
            }
        }
        let vectors: Vec<_> =
            self.results.iter().zip(&columns).map(|(&ty, lanes)| b.vector(ty, lanes)).collect();
        if let [single] = vectors[..] { single } else { b.bundle(&vectors) }
    }
}

fn find(name: &str) -> Option<&'static Intrinsic> {
    let mut name = stem(name);
    // LLVM 19 dropped this prefix.
    if name.starts_with("experimental.vector.") {
        name = &name["experimental.".len()..];
    }
    let tables: &[&[Intrinsic]] = match name.strip_prefix("experimental.constrained.") {
        Some(operation) => {
            name = operation;
            &[constrained::TABLE, float::TABLE]
        }
        None => &[
            integer::TABLE,
            float::TABLE,
            vector::TABLE,
            rearrange::TABLE,
            fixed::TABLE,
            masked::TABLE,
            registers::TABLE,
            system::TABLE,
            environment::TABLE,
        ],
    };
    tables.iter().copied().flatten().find(|intrinsic| intrinsic.name == name)
}

impl Translator<'_, '_> {
    pub(super) fn is_intrinsic_named(&self, call: &Call, prefix: &[u8]) -> bool {
        self.scope
            .global(call.callee)
            .is_some_and(|id| self.scope.module.globals[id].name.starts_with(prefix))
    }

    pub(super) fn uses_va_start(&self) -> bool {
        self.body.calls.iter().any(|call| self.is_intrinsic_named(call, b"llvm.va_start"))
    }

    /// `None` unless the target spells this intrinsic of its own as inline assembly.
    fn as_snippet(&mut self, name: &str, site: &Site) -> Result<Option<Operand>> {
        let arguments = site.arguments.iter().map(|&(ty, it)| (ty, self.b.function.constant(it)));
        let arguments: SmallVec<[_; 4]> = arguments.collect();
        let snippet = self.snippet_for(Purpose::Intrinsic { name, arguments: &arguments });
        snippet.map(|it| self.snippet_giving(&it, &site.results, &site.arguments)).transpose()
    }

    pub(super) fn intrinsic(&mut self, id: GlobalId, call: &Call) -> Result<Operand> {
        let module = self.scope.module;
        let name = || String::from_utf8_lossy(&module.globals[id].name[b"llvm.".len()..]);
        let is_own = || {
            module.types.layout(call.function_type).scales
                || self.subtarget.lowering.takes_intrinsic(&name())
        };
        let shared = || find(&name()).filter(|_| !is_own());
        let intrinsic = self.state.intrinsics[id].or_else(shared);
        self.state.intrinsics[id] = intrinsic;
        if intrinsic.is_none()
            && let Some(value) = self.wasm_intrinsic(call)?
        {
            return Ok(value);
        }

        let result = match module.types[call.function_type] {
            Type::Function { result, .. } => result,
            _ => TypeId::VOID,
        };
        let mut site = Site::default();
        let is_scalar = self.leaf_type(result)?.inspect(|&ty| site.results.push(ty)).is_some();
        if !is_scalar && result != TypeId::VOID {
            site.results.extend(self.leaves(result)?.iter().map(|leaf| leaf.ty));
        }
        if !intrinsic.is_some_and(|intrinsic| intrinsic.pattern.ends_with('*')) {
            for &argument in &self.body.values[call.args] {
                if self.segment_of(argument).is_some() {
                    return system::in_segment(self, &name(), call, argument);
                } else if self.scope.type_of(argument) != TypeId::METADATA {
                    site.arguments.push(self.typed(argument)?);
                }
            }
        }
        let Some(intrinsic) = intrinsic else {
            if let Some(value) = self.as_snippet(stem(&name()), &site)? {
                return Ok(value);
            }
            let mut pointees = (0..site.arguments.len())
                .filter_map(|at| module.attributes[call.attributes].param(at).pointee);
            if let Some(ty) = pointees.next() {
                site.arguments.extend(self.leaf_type(ty)?.map(|ty| (ty, Operand::NONE)));
            }
            let call =
                IntrinsicCall { name: &name(), results: &site.results, arguments: &site.arguments };
            let values = self.subtarget.lowering.intrinsic(self.b, &call)?;
            return Ok(if is_scalar { values[0] } else { self.b.bundle(&values) });
        };
        if !intrinsic.pattern.split('|').any(|form| site.matches(form, self.b.word()))
            || is_scalar != (site.results.len() == 1)
        {
            let ty = ir::print::brief(module.types.display(call.function_type));
            return Err(Error::new(format!("`llvm.{}` cannot have the type `{ty}`", name())));
        }
        // Spare lanes, and the tricks of vector code, could raise exceptions of their own.
        let is_constrained = self.is_intrinsic_named(call, b"llvm.experimental.constrained.");
        self.b.is_strict = is_constrained;
        let value = match intrinsic.method {
            Method::Build(how) if !is_constrained => how(self.b, &site),
            Method::Lanewise(how) if self.b.is_packed_data(site.ty()) => how(self.b, &site),
            Method::Build(how) | Method::EachLane(how) | Method::Lanewise(how) => {
                site.build_each_lane(self.b, how)
            }
            Method::Translate(how) => how(self, call, &site)?,
        };
        if is_constrained {
            self.b.is_strict = false;
            self.b.keep(value);
        }
        Ok(value)
    }
}
