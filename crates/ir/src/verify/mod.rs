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
//! - Exactly the unwind edges lead to landing pads.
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
mod dominators;
mod flow;
mod globals;
mod instructions;
mod rules;

use cranelift_entity::EntityRef;

use crate::{
    AttributesId, BlockId, Body, Error, GlobalId, Module, Result, Scope, Type, TypeId, print,
};
use flow::Flow;
use rules::Rules;

/// Holds buffers, so that a worker that keeps one allocates nothing in the steady state.
#[derive(Default)]
pub struct Verifier {
    flow: Flow,
    cases: Vec<u64>,
}

/// What the instructions of a body need to know of their function.
struct Owner<'a> {
    function: &'a crate::Function,
    ty: TypeId,
    result: TypeId,
}

impl Verifier {
    /// Checks the globals and the module's constants. The data layout must be set.
    pub fn verify_module(&mut self, module: &Module) -> Result<()> {
        globals::verify(Rules::new(Scope { module, body: &Body::default() }))
    }

    /// Checks the body of `function`, whose module has passed.
    pub fn verify_body(&mut self, module: &Module, function: GlobalId, body: &Body) -> Result<()> {
        self.body(Rules::new(Scope { module, body }), function)
            .map_err(|error| module.blame(function, error))
    }

    fn body(&mut self, rules: Rules, id: GlobalId) -> Result<()> {
        let Scope { module, body } = rules.scope;
        let global = &module.globals[id];
        let ty = global.value_type;
        let (Some(function), &Type::Function { result, ref params, .. }) =
            (global.function(), &rules.types[ty])
        else {
            return Err(Error::new("only a function has a body"));
        };
        ensure!(body.local_types.starts_with(params), "the arguments do not match the parameters");
        rules.passed_types(result, params)?;
        constants::verify_in_body(rules)?;

        let owner = Owner { function, ty, result };
        self.flow.start(body);
        for block in (0..body.block_ends.len()).map(BlockId::new) {
            let range = body.block(block);
            for index in range.clone() {
                rules
                    .instruction(&owner, index, &mut self.cases)
                    .and_then(|()| self.flow.check(rules.scope, block, range.start, index))
                    .map_err(|error| locate(rules.scope, index, error))?;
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
    let body = Body::default();
    let rules = Rules::new(Scope { module, body: &body });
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
