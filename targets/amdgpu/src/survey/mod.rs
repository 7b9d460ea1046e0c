//! What one function's code needs to know of the others.
//!
//! A kernel must ask the hardware for every input that any function under it reads, and must have
//! room for every local variable that one uses. So all bodies are read once before any is compiled.
//! The call graph has one more node than the module has globals, which stands for every callee that
//! is unknown, and leads to each function whose address is taken.

mod local;

use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use ir::metadata::{Item, KernelFact};
use ir::{
    BinaryOp, Bodies, Body, Constant, Error, GlobalId, GlobalKind, Hint, Module, Op, OpFlags,
    Result, Scope, Value,
};
use rustc_hash::FxHashSet;

use crate::abi::{self, Segment};
use crate::space::Space;
use crate::special::Inputs;

/// What a compiled function takes of the hardware, without its callees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    pub vector_registers: u32,
    pub scalar_registers: u32,
    pub stack_bytes: u32,
}

/// What is known of one global.
#[derive(Default)]
pub struct Facts {
    pub is_kernel: bool,
    /// Its code is not in this object.
    pub is_unknown: bool,
    /// With those of its callees.
    pub inputs: Inputs,
    pub callees: Vec<u32>,
    /// Each of its sums and products is `contract`.
    pub contracts: bool,
    /// None of its atomic updates may have to cross a bus, which has few of them.
    pub stays_on_device: bool,
    /// The local variables that its own code names.
    locals: Vec<GlobalId>,
    /// For a local variable, its address. For a function, that of the memory which the launch adds.
    pub local_address: u32,
    pub has_dynamic_locals: bool,
    /// For a kernel.
    pub hidden_offset: u32,
    pub reads_hidden: bool,
    pub notes: Vec<(KernelFact, Vec<Item<'static>>)>,
    pub resources: OnceLock<Resources>,
}

#[derive(Default)]
pub struct Survey {
    pub nodes: Vec<Facts>,
}

impl Survey {
    pub fn new(module: &mut Module, bodies: &dyn Bodies) -> Result<Self> {
        let mut survey =
            Self { nodes: (0..=module.globals.len()).map(|_| Facts::default()).collect() };
        survey.read(module, bodies)?;
        let mut inputs: Vec<_> = survey.nodes.iter().map(|it| it.inputs).collect();
        survey.spread(&mut inputs, |own, callee| own | callee);
        for (facts, inputs) in survey.nodes.iter_mut().zip(inputs) {
            facts.inputs = inputs;
            if facts.is_kernel {
                facts.inputs |= Inputs::GROUP_X | Inputs::ITEM_X;
                facts.reads_hidden = inputs.contains(Inputs::HIDDEN);
                facts.inputs.set(Inputs::HIDDEN, facts.reads_hidden || facts.hidden_offset > 0);
            }
        }
        local::place(&mut survey, module)?;
        Ok(survey)
    }

    /// The node of a call's target.
    pub fn callee(&self, global: Option<u32>) -> &Facts {
        &self.nodes[global.map_or(self.nodes.len() - 1, |it| it as usize)]
    }

    /// Joins each function's value with those of all that it can call.
    pub fn spread<T: Copy + PartialEq>(&self, values: &mut [T], join: impl Fn(T, T) -> T) {
        let mut callers = vec![Vec::new(); self.nodes.len()];
        for (caller, facts) in self.nodes.iter().enumerate() {
            facts.callees.iter().for_each(|&callee| callers[callee as usize].push(caller));
        }
        let mut changed: Vec<_> = (0..callers.len()).collect();
        while let Some(callee) = changed.pop() {
            for &caller in &callers[callee] {
                let joined = join(values[caller], values[callee]);
                changed.extend(
                    (std::mem::replace(&mut values[caller], joined) != joined).then_some(caller),
                );
            }
        }
    }

    fn read(&mut self, module: &Module, bodies: &dyn Bodies) -> Result<()> {
        let (mut reader, mut body) = (bodies.reader(module), Body::default());
        let unknown = module.globals.len();
        let mut taken = Names::default();
        for (id, global) in &module.globals {
            let facts = &mut self.nodes[id.index()];
            let result = match &global.kind {
                GlobalKind::Function(function) if global.is_defined() => {
                    reader.read(id, &mut body).and_then(|()| {
                        read_function(
                            facts,
                            Scope { module, body: &body },
                            global,
                            function,
                            &mut taken,
                        )
                    })
                }
                GlobalKind::Function(function) => {
                    let attributes = module.function_attributes(function.attributes);
                    let inputs = Inputs::NAMES.iter().filter(|it| attributes.get(it.2).is_none());
                    (facts.inputs, facts.is_unknown) = (inputs.map(|it| it.0).collect(), true);
                    facts.is_kernel = abi::is_kernel(function.convention);
                    Ok(())
                }
                _ => read_data(facts, Scope { module, body: &Body::default() }, global, &mut taken),
            };
            result.map_err(|error| module.blame(id, error))?;
        }
        let callees =
            taken.functions.into_iter().filter(|&it| !self.nodes[it as usize].is_kernel).collect();
        self.nodes[unknown] =
            Facts { is_unknown: true, inputs: Inputs::all(), callees, ..Facts::default() };
        Ok(())
    }
}

/// The globals that constants name.
#[derive(Default)]
struct Names {
    seen: FxHashSet<Value>,
    functions: Vec<u32>,
    locals: Vec<GlobalId>,
}

impl Names {
    fn visit(&mut self, scope: Scope, value: Value) {
        let Some(constant) = scope.constant(value) else { return };
        match constant.constant {
            Constant::Bits(_) | Constant::Zero | Constant::Undef => {}
            _ if !self.seen.insert(value) => {}
            Constant::Global(id) => match &scope.module.globals[id] {
                global if global.function().is_some() => self.functions.push(id.as_u32()),
                global if local::is_local(scope.module, global) => self.locals.push(id),
                _ => {}
            },
            _ => constant.for_each_operand(|operand| self.visit(scope, operand)),
        }
    }

    fn take_locals(&mut self) -> Vec<GlobalId> {
        self.seen.clear();
        std::mem::take(&mut self.locals)
    }
}

fn read_data(
    facts: &mut Facts,
    scope: Scope,
    global: &ir::Global,
    names: &mut Names,
) -> Result<()> {
    let space = Space::of_pointer(&scope.module.types, global.address_type);
    let value = match global.kind {
        _ if global.thread_local.is_some() || global.is_emulated => {
            return Err(Error::new("AMDGPU has no thread-local variables"));
        }
        _ if matches!(space, None | Some(Space::Private)) => {
            let ty = scope.module.types.display(global.address_type);
            return Err(Error::new(format!("AMDGPU has no variables whose address is a `{ty}`")));
        }
        _ if matches!(&*global.name, b"llvm.global_ctors" | b"llvm.global_dtors") => {
            return Err(Error::new("constructors and destructors are not supported on AMDGPU"));
        }
        _ if global.linkage == ir::Linkage::Appending => return Ok(()),
        GlobalKind::IFunc(_) => return Err(Error::new("AMDGPU has no ifuncs")),
        GlobalKind::Alias(value) | GlobalKind::Variable { initializer: Some(value), .. } => value,
        _ => return Ok(()),
    };
    // A call may name an alias.
    facts.callees.push(scope.module.globals.len() as u32);
    names.visit(scope, value);
    let is_undefined =
        scope.constant(value).is_some_and(|it| matches!(it.constant, Constant::Undef));
    if space == Some(Space::Local) && !is_undefined {
        Err(Error::new("a variable in local memory cannot have an initial value"))
    } else if names.take_locals().is_empty() {
        Ok(())
    } else {
        Err(Error::new("data cannot hold the address of a variable in local memory"))
    }
}

fn read_function(
    facts: &mut Facts,
    scope @ Scope { module, body }: Scope,
    global: &ir::Global,
    function: &ir::Function,
    names: &mut Names,
) -> Result<()> {
    facts.is_kernel = abi::is_kernel(function.convention);
    facts.notes.clone_from(&body.heading.kernel);
    if let ir::Type::Function { params, .. } = &module.types[global.value_type]
        && facts.is_kernel
    {
        let mut segment = Segment::default();
        for (index, &ty) in params.iter().enumerate() {
            segment.add(&module.types, ty, module.attributes[function.attributes].param(index));
        }
        facts.hidden_offset = segment.hidden_offset();
    }
    let mut flags = vec![OpFlags::empty(); body.instructions.len()];
    for &(index, hint) in &body.hints {
        if let (Hint::Flags(more), Some(own)) = (hint, flags.get_mut(index as usize)) {
            *own |= more;
        }
    }
    (facts.contracts, facts.stays_on_device) = (true, true);
    for (index, (instruction, flags)) in body.instructions.iter().zip(flags).enumerate() {
        match instruction.op {
            Op::Binary(BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul, ..) => {
                facts.contracts &= flags.contains(OpFlags::CONTRACTS);
            }
            Op::AtomicRmw { address, .. } if !flags.contains(OpFlags::STAYS_ON_DEVICE) => {
                let is_local =
                    Space::of_pointer(&module.types, type_of(scope, address)) == Some(Space::Local);
                facts.stays_on_device &= is_local;
            }
            Op::Call(call) => {
                let call = &body.calls[call as usize];
                read_call(facts, scope, call).map_err(|error| scope.locate(index, error))?;
                if scope.global(call.callee).is_some() {
                    body.values[call.args].iter().for_each(|&value| names.visit(scope, value));
                    continue;
                }
            }
            Op::Invoke { .. } | Op::Resume(_) => {
                return Err(scope.locate(index, Error::new("AMDGPU has no exceptions")));
            }
            Op::IndirectBranch { .. } => {
                return Err(
                    scope.locate(index, Error::new("`indirectbr` is not supported on AMDGPU"))
                );
            }
            _ => {}
        }
        body.for_each_operand(&instruction.op, |value| names.visit(scope, value));
    }
    facts.locals = names.take_locals();
    facts.callees.sort_unstable();
    facts.callees.dedup();
    Ok(())
}

/// The body has yet to be verified, so a local may not exist.
fn type_of(scope: Scope, value: Value) -> ir::TypeId {
    match value.kind() {
        ir::ValueKind::Local(index) => {
            scope.body.local_types.get(index as usize).copied().unwrap_or(ir::TypeId::VOID)
        }
        _ => scope.type_of(value),
    }
}

fn read_call(facts: &mut Facts, scope: Scope, call: &ir::Call) -> Result<()> {
    let Some(id) = scope.global(call.callee) else {
        let is_assembly = scope
            .constant(call.callee)
            .is_some_and(|it| matches!(it.constant, Constant::InlineAsm(_)));
        facts.callees.extend((!is_assembly).then_some(scope.module.globals.len() as u32));
        return Ok(());
    };
    let callee = &scope.module.globals[id];
    if let Some(intrinsic) = callee.name.strip_prefix(b"llvm.") {
        let own = intrinsic.strip_prefix(b"amdgcn.").and_then(|it| str::from_utf8(it).ok());
        facts.inputs |= own.and_then(Inputs::read_by).unwrap_or_default();
    } else if abi::is_kernel(call.convention) {
        return Err(Error::new("a kernel cannot be called"));
    } else if *callee.name == *b"printf" && !callee.is_defined() {
        return Err(Error::new("`printf` is not supported on AMDGPU"));
    } else {
        facts.callees.push(id.as_u32());
    }
    Ok(())
}
