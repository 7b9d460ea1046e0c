//! Where a function's arguments and result travel, as the code that lowers calls decides it.
//!
//! ```
//! use downhaul::Options;
//! use downhaul::abi::{self, Place};
//!
//! let mut options = Options::default();
//! options.triple = Some("armv5te-linux-gnueabi".to_owned());
//! let layout = abi::of_signature("void (i32, i64)", &options)?;
//! assert_eq!(layout.arguments[1].parts[0].place, Place::Register("r2".to_owned()));
//! # Ok::<(), downhaul::Error>(())
//! ```

use ir::verify::Verifier;
use ir::{AttributesId, Convention, Module, ParamFlags, TypeId};
use lower::abi::{self, CallLayout, Location, PassedLeaf, Passing, Shape, Signature};
use target::{BackEnd, Target};

use crate::{Error, Options, pipeline, targets};

/// One signature on one target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The target's triple.
    pub target: String,
    /// In the signature's order.
    pub arguments: Vec<Value>,
    /// It has no parts if it is `void` or empty, or if there is a [`Layout::result_pointer`].
    pub result: Value,
    /// For a result that fits no registers, the hidden argument that says where to store it.
    pub result_pointer: Option<Value>,
    /// The register in which the callee gives that pointer, or an `sret` one, back.
    pub returned_pointer: Option<String>,
    /// A register that the caller sets besides the arguments, and its value.
    pub implicit: Option<(String, u32)>,
    /// The size of the stack arguments, with any home area, before rounding.
    pub stack_bytes: u32,
    /// How many of those bytes the callee pops.
    pub callee_pops: u32,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// Its type, as IR spells it.
    pub ty: String,
    /// Whether it is in the variadic part of a call.
    pub variadic: bool,
    /// In the order of memory. Bytes that travel in two places have a part for each.
    pub parts: Vec<Part>,
}

/// Some bytes of a value, and where they travel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Where the bytes lie when the value is in memory. For `byval`, the value is the pointee.
    pub offset: u64,
    /// How many bytes.
    pub bytes: u64,
    /// Where they travel.
    pub place: Place,
    /// How a narrow integer fills its place, if it must.
    pub extension: Option<Extension>,
    /// The place holds not the bytes, but the address of a copy of them.
    pub indirect: bool,
    /// The offset and the number of bytes are multiplied by the CPU's `vscale`.
    pub scalable: bool,
    /// For a vector that travels as another, with wider or further lanes, the type of that one.
    pub reshaped: Option<String>,
}

/// A register or a stack slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// By its name in assembly.
    Register(String),
    /// So many bytes above the caller's stack pointer, just before the call instruction.
    Stack(u32),
    /// So many bytes into the segment in which a GPU's runtime puts the arguments of a kernel.
    KernelSegment(u32),
}

/// How a narrow value fills its register or slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extension {
    /// Zeros lie above it.
    Zero,
    /// Copies of its sign bit lie above it.
    Sign,
    /// It lies in the most significant bits.
    Top,
}

/// Lays out an IR signature, such as `fastcc zeroext i8 (i32 signext, {float, float})`. Types after
/// `...` are the further arguments of one variadic call.
///
/// # Errors
///
/// If the signature is malformed, or the target lacks its convention.
pub fn of_signature(signature: &str, options: &Options) -> Result<Layout, Error> {
    let lay_out = || {
        let ir_text::Signature {
            mut module,
            function_type,
            attributes,
            convention,
            variadic_arguments,
        } = ir_text::read_signature(signature)?;
        let (target, triple) = prepare(&mut module, options)?;
        describe(
            &module,
            &*target,
            triple,
            (function_type, attributes, convention),
            &variadic_arguments,
        )
    };
    Error::catch(|| lay_out().map_err(Error::new))
        .map_err(|error| error.locate(signature.as_bytes()))
}

/// Lays out a function that a module, as text or bitcode, declares or defines.
///
/// # Errors
///
/// If the module is malformed or has no such function, or the target lacks its convention.
pub fn of_function(input: &[u8], name: &str, options: &Options) -> Result<Layout, Error> {
    let lay_out = || {
        let (mut module, _) = pipeline::read(input, false)?;
        let (target, triple) = prepare(&mut module, options)?;
        Verifier::default().verify_module(&module)?;
        let global = &module.globals[pipeline::function_named(&module, name)?];
        let (attributes, convention) =
            global.function().map(|it| (it.attributes, it.convention)).unwrap_or_default();
        let described =
            describe(&module, &*target, triple, (global.value_type, attributes, convention), &[]);
        described.map_err(|error| error.in_global(&global.name))
    };
    Error::catch(|| lay_out().map_err(Error::new)).map_err(|error| error.locate(input))
}

fn prepare(module: &mut Module, choices: &Options) -> ir::Result<(Box<dyn Target>, String)> {
    let options = choices.resolve(module)?;
    let target = targets::choose(&options, module)?;
    module.set_data_layout(target.data_layout());
    Ok((target, options.triple.to_string()))
}

fn describe(
    module: &Module,
    target: &dyn Target,
    triple: String,
    (function_type, attributes, convention): (TypeId, AttributesId, Convention),
    unnamed: &[TypeId],
) -> ir::Result<Layout> {
    let generator = target.generator(module.function_attributes(attributes))?;
    let signature = Signature::new(module, function_type, attributes, convention, unnamed)?;
    let layout: CallLayout =
        abi::lay_out_call(&*generator.lowering, &generator.lowering.rules(), &signature)?;
    let describer = Describer { module, backend: &generator.backend, layout: &layout };
    let has_pointer = layout.arguments().any(|param| param.has(ParamFlags::STRUCT_RET));
    let name = generator.backend.isa().register_name;
    Ok(Layout {
        target: triple,
        arguments: layout.params.iter().map(|param| describer.value(param)).collect(),
        result: describer.value(&layout.result),
        result_pointer: layout.demoted.as_ref().map(|pointer| describer.value(pointer)),
        returned_pointer: layout.returns_sret.filter(|_| has_pointer).map(name),
        implicit: layout.implicit.map(|(register, number)| (name(register), number)),
        stack_bytes: layout.stack_bytes,
        callee_pops: layout.callee_pops,
    })
}

struct Describer<'a> {
    module: &'a Module<'a>,
    backend: &'a BackEnd,
    layout: &'a CallLayout,
}

impl Describer<'_> {
    fn value(&self, passing: &Passing) -> Value {
        let spell = |ty| ir::print::brief(self.module.types.display(ty));
        let ty = match passing.attributes.pointee.filter(|_| passing.has(ParamFlags::BY_VAL)) {
            Some(pointee) => format!("byval({})", spell(pointee)),
            None if let Some(pointee) = passing.attributes.pointee
                && self.layout.is_kernel =>
            {
                format!("byref({})", spell(pointee))
            }
            None => spell(passing.ty),
        };
        Value {
            ty,
            variadic: passing.unnamed,
            parts: passing.leaves.iter().flat_map(|leaf| self.parts(leaf)).collect(),
        }
    }

    fn parts(&self, leaf: &PassedLeaf) -> Vec<Part> {
        let size = u64::from(leaf.ty.store_bytes());
        let (unit, units) = match leaf.shape {
            Shape::ByVal { bytes, .. } | Shape::Copied { bytes, .. } => (bytes, 1),
            Shape::Lanes => (leaf.ty.lane().store_bytes().into(), leaf.ty.lanes.into()),
            _ => (size, 1),
        };
        let share = (leaf.parts.len() / units).max(1);
        let mut described = Vec::new();
        for (index, parts) in (0..).zip(leaf.parts.chunks(share)) {
            let room = |part: &abi::Part| match (leaf.shape, part.location) {
                (Shape::Scattered { bytes }, _) => bytes.into(),
                _ if leaf.ty.scalable => unit / share as u64,
                (Shape::Indirect | Shape::Copied { .. }, _)
                | (Shape::ByVal { .. }, Location::Stack { .. }) => unit,
                _ => u64::from(part.ty.bits() / 8),
            };
            // The spare bits of an integer are its high ones, which a big-endian target has first.
            let pads_first = self.module.types.data_layout().big_endian
                && !matches!(leaf.shape, Shape::ByVal { .. });
            let mut padding = if pads_first {
                parts.iter().map(room).sum::<u64>().saturating_sub(unit)
            } else {
                0
            };
            let mut done = 0;
            for part in parts {
                let skipped = padding.min(room(part));
                let bytes = (room(part) - skipped).min(unit - done);
                described.push(Part {
                    offset: leaf.offset + index * unit + done,
                    bytes,
                    ..self.part(leaf, part)
                });
                let mirror =
                    self.layout.mirrors.iter().find(|it| Location::Register(it.0) == part.location);
                if let Some((&(_, general), first)) = mirror.zip(described.last().cloned()) {
                    let place = Place::Register((self.backend.isa().register_name)(general));
                    described.push(Part { place, ..first });
                }
                (padding, done) = (padding - skipped, done + bytes);
            }
        }
        described
    }

    fn part(&self, leaf: &PassedLeaf, part: &abi::Part) -> Part {
        let is_narrow = leaf.ty.is_int() && leaf.ty.bits < part.ty.bits();
        Part {
            offset: 0,
            bytes: 0,
            place: match part.location {
                Location::Register(register) => Place::Register(match self.backend {
                    BackEnd::Registers(backend) => backend.name_holding(register, part.ty),
                    BackEnd::Stack(backend) => (backend.isa().register_name)(register),
                }),
                Location::Stack { offset, .. } if self.layout.is_kernel => {
                    Place::KernelSegment(offset)
                }
                Location::Stack { offset, .. } => Place::Stack(offset),
            },
            extension: match leaf.extension {
                _ if leaf.left_justified => Some(Extension::Top),
                abi::Extension::Zero if is_narrow => Some(Extension::Zero),
                abi::Extension::Sign if is_narrow => Some(Extension::Sign),
                _ => None,
            },
            scalable: leaf.ty.scalable,
            indirect: matches!(
                leaf.shape,
                Shape::Indirect | Shape::Scattered { .. } | Shape::Copied { .. }
            ),
            reshaped: match leaf.pieces.as_deref().unwrap_or(leaf).shape {
                Shape::Reshaped(shape) => Some(shape.to_string()),
                _ => None,
            },
        }
    }
}
