//! Checks what the code generator assumes.
//!
//! After [`Verifier::verify_module`] and [`Verifier::verify_body`] succeed:
//!
//! - Every instruction and constant has the operand and result types that LLVM demands. Each
//!   local value is a token or has a sized type. Only intrinsics take metadata.
//! - Member indices are in range. Struct indices, shuffle masks and switch cases are plain
//!   constants, and no case occurs twice.
//! - In reachable blocks, definitions dominate uses. Unreachable blocks may break that rule.
//! - PHIs come first, and have one value for each edge into their block. The entry block has no
//!   PHI and no predecessor, and its address is not taken.
//! - Exactly the unwind edges lead to pads. A function has landing pads or funclets, not both.
//! - Each token of a funclet is the pad that it must be, and an exception leaves pads or enters one.
//! - Attributes that change how a value is passed suit its type.
//! - Aliases end at definitions.
//!
//! The signatures of intrinsics and the constraints of inline assembly are checked where they are
//! lowered. Nothing here recurses, and cost is linear but for sorting cases and finding dominators.

/// Returns an error with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new(format!($($message)+)));
        }
    };
}

mod calls;
mod constants;
pub(crate) mod dominators;
mod flow;
mod funclets;
mod globals;
mod instructions;
mod rules;
mod uses;

use cranelift_entity::EntityRef;

use crate::{
    AttributesId, BlockId, Body, Error, Funclets, GlobalId, Instruction, Module, Op, Result, Scope,
    Type, TypeId, print,
};
use flow::Flow;
use rules::Rules;
use uses::{Use, Uses};

/// Holds buffers, so that a worker that keeps one allocates nothing in the steady state.
#[derive(Default)]
pub struct Verifier {
    flow: Flow,
    funclets: Funclets,
    uses: Uses,
    cases: Vec<u64>,
    /// The blocks that have PHIs.
    joins: Vec<BlockId>,
}

/// What the instructions of a body need to know of their function.
struct Owner<'a> {
    function: &'a crate::Function,
    ty: TypeId,
    result: TypeId,
    has_funclets: bool,
}

impl Verifier {
    /// Checks the globals and the module's constants. The data layout must be set.
    pub fn verify_module(&mut self, module: &Module) -> Result<()> {
        globals::verify(&Rules::new(Scope::of_module(module), &self.uses))
    }

    /// Checks the body of `function`, whose module has passed.
    pub fn verify_body(&mut self, module: &Module, function: GlobalId, body: &Body) -> Result<()> {
        self.body(Scope { module, body }, function).map_err(|error| module.blame(function, error))
    }

    fn body(&mut self, scope: Scope, id: GlobalId) -> Result<()> {
        let Scope { module, body } = scope;
        let global = &module.globals[id];
        let ty = global.value_type;
        let (Some(function), &Type::Function { result, ref params, .. }) =
            (global.function(), &module.types[ty])
        else {
            return Err(Error::new("only a function has a body"));
        };
        ensure!(body.local_types.starts_with(params), "the arguments do not match the parameters");
        self.flow.start(body, function.personality.is_some());
        match function.personality {
            Some(_) => self.funclets.find(body),
            None => self.funclets.clear(),
        }
        let has_funclets = !self.funclets.is_empty();
        self.uses.start(params.len(), body.local_types.len());
        self.joins.clear();
        let rules = Rules::new(scope, &self.uses);
        rules.passed_types(result, params)?;
        constants::verify_in_body(&rules)?;

        let owner = Owner { function, ty, result, has_funclets };
        for block in (0..body.block_ends.len()).map(BlockId::new) {
            let range = body.block(block);
            self.uses.enter_block(block);
            let mut index = range.start;
            while let phi @ &Instruction { op: Op::Phi(incoming), result } =
                &body.instructions[index]
            {
                (rules.phi(&body.incoming[incoming], result))
                    .map_err(|error| locate(scope, index, error))?;
                self.uses.define(phi);
                index += 1;
            }
            if index > range.start {
                self.joins.push(block);
            }
            for (index, instruction) in (index..).zip(&body.instructions[index..range.end]) {
                self.uses.enter_instruction(index);
                (rules.instruction(&owner, instruction, index, &mut self.cases))
                    .map_err(|error| locate(scope, index, error))?;
                self.uses.define(instruction);
            }
            self.flow
                .successors(body, block, has_funclets)
                .map_err(|error| locate(scope, range.end - 1, error))?;
        }
        if has_funclets {
            funclets::verify(scope, &self.funclets)?;
        }
        self.across_blocks(scope)
    }

    /// PHIs and distant uses, now that every value's home is known.
    #[inline(never)]
    fn across_blocks(&mut self, scope: Scope) -> Result<()> {
        let body = scope.body;
        for &block in &self.joins {
            for index in body.block(block) {
                let Op::Phi(incoming) = body.instructions[index].op else { break };
                (self.flow.phi(scope, &self.uses, block, &body.incoming[incoming]))
                    .map_err(|error| locate(scope, index, error))?;
            }
        }
        for &Use { local, instruction, block } in self.uses.distant().iter() {
            if !self.flow.dominates(body, self.uses.home(local), block) {
                return Err(locate(scope, instruction as usize, uses::not_dominated()));
            }
        }
        Ok(())
    }
}

/// Checks a signature that belongs to no function. `variadic_arguments` follow the parameters.
pub fn verify_signature(
    module: &Module,
    function_type: TypeId,
    attributes: AttributesId,
    variadic_arguments: &[TypeId],
) -> Result<()> {
    let (body, uses) = (Body::default(), Uses::default());
    let rules = Rules::new(Scope { module, body: &body }, &uses);
    let Type::Function { result, ref params, .. } = rules.types[function_type] else {
        return Err(rules.mismatch("a signature", "a function type", function_type));
    };
    let arguments = [params, variadic_arguments].concat();
    rules.passed_types(result, &arguments)?;
    rules.attributes(attributes, result, arguments.into_iter())
}

/// Text has a line to show. For bitcode the message quotes the instruction instead.
#[cold]
fn locate(scope: Scope, instruction: usize, mut error: Error) -> Error {
    if scope.body.text_offsets.is_empty() {
        let quote = print::brief(print::instruction(scope, instruction));
        error.0.message += &format!(" (`{quote}`)");
    }
    error.at(scope.body.position(instruction))
}
