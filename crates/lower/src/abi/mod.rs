//! Where arguments and results travel: the flatten, split and assign steps of call lowering.
//!
//! [`lay_out_call`] flattens each value of a [`Signature`] to leaves, and a target's
//! [`Convention`] cuts each leaf into parts and gives them locations. The resulting
//! [`CallLayout`] knows nothing of MIR. The builder moves values by it, at all four sites, and
//! `downhaul abi` prints it.

mod layouts;
mod passing;
mod routine;

use ir::{Align, ParamAttributes, ParamFlags, Result, TypeId, Types};
use mir::{LowType, PReg, RegSet, Ty};

use crate::Rules;

pub(crate) use layouts::{Layouts, SignatureKey};
pub use passing::*;
pub use routine::{Answer, Routine};

/// A function's type and attributes, as a definition or one call has them.
#[derive(Clone)]
pub struct Signature<'a> {
    pub types: &'a Types,
    pub convention: ir::Convention,
    pub result: (TypeId, ParamAttributes),
    /// At a variadic call, the unnamed arguments too.
    pub params: Vec<(TypeId, ParamAttributes)>,
    /// For a variadic function, how many parameters are named.
    pub named: Option<usize>,
    /// For a runtime routine, how many words of integer arguments are as if `inreg`.
    pub register_words: u32,
}

impl<'a> Signature<'a> {
    /// `unnamed` has the types of a variadic call's further arguments.
    pub fn new(
        module: &'a ir::Module,
        function_type: TypeId,
        attributes: ir::AttributesId,
        convention: ir::Convention,
        unnamed: &[TypeId],
    ) -> Result<Self> {
        let (types, attributes) = (&module.types, &module.attributes[attributes]);
        let ir::Type::Function { result, params, variadic } = &types[function_type] else {
            return Err(ir::Error::new("a function or call lacks a function type"));
        };
        let all = params.iter().chain(unnamed).enumerate();
        Ok(Self {
            types,
            convention,
            result: (*result, attributes.result),
            params: all.map(|(index, &ty)| (ty, attributes.param(index))).collect(),
            named: variadic.then_some(params.len()),
            register_words: 0,
        })
    }
}

/// How a subtarget calls.
pub trait Abi {
    /// Starts to lay out a signature, or refuses its convention.
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>>;

    /// What stands in for the libgcc or libm routine of this name.
    fn routine(&self, name: &'static str) -> Routine {
        Routine::plain(name)
    }
}

/// A calling convention, part-way through one signature. It sees the result, then each argument.
pub trait Convention {
    /// Gives every leaf its parts, or returns false if the result does not fit in registers. Then
    /// it is demoted: a hidden `sret` pointer comes before the other arguments.
    fn result(&mut self, value: &mut Passing) -> Result<bool>;

    /// Gives every leaf its parts.
    fn argument(&mut self, value: &mut Passing) -> Result<()>;

    /// Fills in the facts that follow [`CallLayout::argument_registers`].
    fn finish(&mut self, layout: &mut CallLayout);
}

#[derive(Clone, Debug, Default)]
pub struct CallLayout {
    pub params: Vec<Passing>,
    /// Its leaves have no parts if it is demoted.
    pub result: Passing,
    /// The hidden pointer to a demoted result.
    pub demoted: Option<Passing>,

    /// The registers of the parameters.
    pub argument_registers: RegSet,

    /// The size of the stack arguments, with any home area. It need not be aligned.
    pub stack_bytes: u32,
    /// How much of that every caller provides, whatever the signature.
    pub home_bytes: u32,
    /// How much of that the callee pops.
    pub callee_pops: u32,
    /// What the stack arguments must be aligned to, if that is more than the stack is.
    pub stack_align: Option<Align>,
    /// What the callee need not preserve. Every other allocatable register is callee-saved.
    pub clobbers: RegSet,
    /// The register in which the callee gives back its `sret` pointer.
    pub returns_sret: Option<PReg>,
    /// The register that takes the value of a `swifterror` variable to the callee, and back.
    pub error_register: Option<PReg>,
    /// A number that the caller must put in a register.
    pub implicit: Option<(PReg, u32)>,
    /// Pairs of a float argument's register, and a general one that the caller copies it to.
    pub mirrors: Vec<(PReg, PReg)>,
    /// The register that takes the address of the stack arguments, if the callee cannot know that.
    pub area_pointer: Option<PReg>,
    /// For a variadic signature, the argument registers that are still free, in order.
    pub unnamed: Vec<(PReg, Ty)>,
    pub jumps: Jumps,
    /// What lies on the stack by this layout is in the argument segment of a GPU's kernel.
    pub is_kernel: bool,
}

/// Which callees a tail call can reach. The arguments may leave no register for an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jumps {
    #[default]
    Anywhere,
    /// Only those whose results are the same as the caller's, even if it ignores them.
    SameResults,
    /// Only those that a branch can name.
    ToSymbols,
    Nowhere,
}

impl CallLayout {
    /// The hidden pointer, if there is one, then the parameters.
    pub fn arguments(&self) -> impl Iterator<Item = &Passing> {
        self.demoted.iter().chain(&self.params)
    }
}

pub fn lay_out_call(abi: &dyn Abi, rules: &Rules, signature: &Signature) -> Result<CallLayout> {
    let types = signature.types;
    let mut all = signature.params.iter().chain([&signature.result]);
    if !rules.has_scalable_vectors() && all.any(|value| types.layout(value.0).scales) {
        return Err(Rules::lack_of_scalable_vectors());
    }
    let mut convention = abi.convention(signature)?;
    let mut layout =
        CallLayout { result: Passing::new(types, signature.result)?, ..CallLayout::default() };
    if !convention.result(&mut layout.result)? {
        layout.result = Passing::new(types, signature.result)?;
        let attributes = ParamAttributes {
            flags: ParamFlags::STRUCT_RET | (signature.result.1.flags & ParamFlags::IN_REG),
            pointee: Some(signature.result.0),
            ..ParamAttributes::default()
        };
        let pointer = layout.demoted.insert(Passing::new(types, (TypeId::PTR, attributes))?);
        convention.argument(pointer)?;
    }
    // Plain scalars are not counted, since the input spells each of them out.
    let mut members = 0;
    for (index, &param) in signature.params.iter().enumerate() {
        let mut value = Passing::new(types, param)?;
        let own: u64 = value.leaves.iter().map(|leaf| leaf.ty.members()).sum();
        members += if own > 1 { own } else { 0 };
        if members > LowType::MAX_MEMBERS {
            let limit = LowType::MAX_MEMBERS;
            let message = format!("the arguments of a call have more than {limit} members in all");
            return Err(ir::Error::new(message).with_help("pass large values by pointer"));
        }
        if value.has(ParamFlags::IN_ALLOCA) && !rules.in_alloca {
            return Err(ir::Error::new("`inalloca` arguments are not supported on this target"));
        }
        value.unnamed = signature.named.is_some_and(|named| index >= named);
        convention.argument(&mut value)?;
        if value.has(ParamFlags::SWIFT_ERROR) && rules.swift_error {
            let Some(&Part { location: Location::Register(register), .. }) = value.parts().next()
            else {
                return Err(ir::Error::new("the convention has no register for `swifterror`"));
            };
            layout.error_register = Some(register);
        }
        for part in value.parts() {
            if let Location::Register(register) = part.location {
                layout.argument_registers |= register.units();
            }
        }
        layout.params.push(value);
    }
    convention.finish(&mut layout);
    layout.clobbers |= layout.error_register.map_or(RegSet::EMPTY, PReg::units);
    if layout.stack_bytes > StackArea::MAX_BYTES {
        return Err(ir::Error::new("the arguments of a call take more than 1 GiB of stack"));
    }
    Ok(layout)
}

/// The stack arguments, as a convention hands them out.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackArea {
    pub bytes: u32,
}

impl StackArea {
    const MAX_BYTES: u32 = 1 << 30;

    /// Gives the offset of the next `bytes`. An area that grows too large is refused at the end.
    pub fn reserve(&mut self, bytes: u64, align: Align) -> u32 {
        let limit = u64::from(Self::MAX_BYTES) * 2;
        let offset = align.round_up(self.bytes.into()).min(limit);
        self.bytes = offset.saturating_add(bytes).min(limit) as u32;
        offset as u32
    }
}
