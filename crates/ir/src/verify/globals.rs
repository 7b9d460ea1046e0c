//! Variables, function headers and aliases.

use super::constants::{self, asm_as_value, is_inline_asm};
use super::rules::Rules;
use crate::{
    Constant, Error, Function, Global, GlobalKind, Linkage, Result, Type, TypeId, Value, ValueKind,
};

pub fn verify(rules: &Rules) -> Result<()> {
    let module = rules.scope.module;
    let constants = constants::verify_table(rules, &module.constants, Value::module_constant);
    if let Err((error, mut search)) = constants {
        let mut globals = module.globals.iter();
        return Err(
            match globals.find(|(_, g)| operands(g).any(|root| search.finds_it_in(root))) {
                Some((user, _)) => module.blame(user, error),
                None => error,
            },
        );
    }
    let mut aliases = AliasWalk::default();
    for (id, global) in &module.globals {
        let checked = rules.global(global).and_then(|()| aliases.check(rules, global));
        checked.map_err(|error| module.blame(id, error))?;
    }
    Ok(())
}

fn operands(global: &Global) -> impl Iterator<Item = Value> {
    let operands = match &global.kind {
        GlobalKind::Variable { initializer, .. } => [*initializer, None, None],
        GlobalKind::Function(function) => {
            [function.personality, function.prefix, function.prologue]
        }
        GlobalKind::Alias(value) | GlobalKind::IFunc(value) => [Some(*value), None, None],
    };
    operands.into_iter().flatten()
}

impl Rules<'_> {
    fn global(&self, global: &Global) -> Result<()> {
        for operand in operands(global) {
            self.sized(self.type_of(operand))?;
            if is_inline_asm(self.scope, operand) {
                return Err(asm_as_value());
            }
        }
        let is_variable = matches!(global.kind, GlobalKind::Variable { .. });
        let has_contents = match &global.kind {
            GlobalKind::Variable { initializer, constant } => {
                self.variable(global, *initializer, *constant)?;
                initializer.is_some()
            }
            GlobalKind::Function(function) => {
                self.function(global, function)?;
                function.size_estimate.is_some()
            }
            GlobalKind::Alias(value) | GlobalKind::IFunc(value) => {
                self.pointer("the target", self.type_of(*value))?;
                true
            }
        };
        match global.linkage {
            Linkage::External => {}
            Linkage::ExternalWeak => ensure!(!has_contents, "a definition cannot be `extern_weak`"),
            Linkage::Common | Linkage::Appending if !is_variable => {
                return Err(Error::new("only a variable can be `common` or `appending`"));
            }
            _ => ensure!(has_contents, "a declaration must be `external` or `extern_weak`"),
        }
        ensure!(has_contents || global.comdat.is_none(), "a declaration cannot be in a comdat");
        Ok(())
    }

    fn variable(&self, global: &Global, initializer: Option<Value>, constant: bool) -> Result<()> {
        let ty = global.value_type;
        ensure!(!self.types.layout(ty).scales, "a global cannot hold a scalable vector");
        let Some(initializer) = initializer else { return Ok(()) };
        self.has_type("the initialiser", ty, initializer)?;
        if global.linkage == Linkage::Common {
            let zero = match self.scope.constant(initializer) {
                Some(found) => match found.constant {
                    Constant::WideBits(words) => found.table.words[words].iter().all(|&w| w == 0),
                    other => matches!(other, Constant::Zero | Constant::Bits(0)),
                },
                None => false,
            };
            ensure!(
                zero && !constant && global.comdat.is_none(),
                "a `common` variable must be zero, writable and in no comdat"
            );
        }
        let element = match self.types[ty] {
            Type::Array { element, .. } => Some(&self.types[element]),
            _ => None,
        };
        let (valid, wanted) = match &*global.name {
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let entry = [TypeId::I32, TypeId::PTR, TypeId::PTR];
                let valid =
                    matches!(element, Some(Type::Struct { fields, .. }) if **fields == entry);
                (valid, "an array of `{i32, ptr, ptr}`")
            }
            b"llvm.used" | b"llvm.compiler.used" => {
                (matches!(element, Some(Type::Pointer { .. })), "an array of pointers")
            }
            _ => (global.linkage != Linkage::Appending || element.is_some(), "an array"),
        };
        if valid { Ok(()) } else { Err(self.mismatch("this variable", wanted, ty)) }
    }

    fn function(&self, global: &Global, function: &Function) -> Result<()> {
        let Type::Function { result, ref params, .. } = self.types[global.value_type] else {
            return Err(self.mismatch("a function's type", "a function type", global.value_type));
        };
        ensure!(
            function.size_estimate.is_none() || !global.name.starts_with(b"llvm."),
            "an intrinsic cannot be defined"
        );
        if let Some(personality) = function.personality {
            self.pointer("the personality", self.type_of(personality))?;
        }
        self.attributes(function.attributes, result, params.iter().copied())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    OnPath,
    Done,
}

enum Step {
    Enter(Value),
    Leave(usize),
}

/// A depth-first walk from aliases through constants, which enters each constant once.
#[derive(Default)]
struct AliasWalk {
    marks: Vec<Mark>,
    steps: Vec<Step>,
}

impl AliasWalk {
    fn check(&mut self, rules: &Rules, global: &Global) -> Result<()> {
        let (GlobalKind::Alias(root) | GlobalKind::IFunc(root)) = global.kind else {
            return Ok(());
        };
        let module = rules.scope.module;
        self.marks.resize(module.constants.entries.len(), Mark::Unseen);
        self.steps.push(Step::Enter(root));
        while let Some(step) = self.steps.pop() {
            let value = match step {
                Step::Enter(value) => value,
                Step::Leave(index) => {
                    self.marks[index] = Mark::Done;
                    continue;
                }
            };
            let (ValueKind::ModuleConstant(index), Some(constant)) =
                (value.kind(), rules.scope.constant(value))
            else {
                continue;
            };
            let mark = &mut self.marks[index as usize];
            ensure!(*mark != Mark::OnPath, "this leads to a cycle of aliases");
            if *mark == Mark::Done {
                continue;
            }
            *mark = Mark::OnPath;
            self.steps.push(Step::Leave(index as usize));
            constant.for_each_operand(|operand| self.steps.push(Step::Enter(operand)));
            if let Constant::Global(target) = constant.constant {
                match &module.globals[target] {
                    Global { kind: GlobalKind::Alias(next) | GlobalKind::IFunc(next), .. } => {
                        self.steps.push(Step::Enter(*next));
                    }
                    target => ensure!(
                        target.is_defined() || !global.is_defined(),
                        "an alias or ifunc must lead to a definition, and `@{}` is none",
                        String::from_utf8_lossy(&target.name)
                    ),
                }
            }
        }
        Ok(())
    }
}
