//! A worker's subtargets, each with the call layouts that it has worked out so far.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use ir::{
    AttributesId, Convention, Error, FunctionAttributesId, FunctionFlags, Module, ParamAttributes,
    Result, Type, TypeId, Types,
};
use mir::Isa;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::abi::{CallLayout, Signature, lay_out_call};
use crate::translate::hooks::Hooks;
use crate::{LowType, Machine, Options, Routine, Rules, Target, requests};

/// All that decides where a call's values go, given the subtarget.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct SignatureKey {
    pub function_type: TypeId,
    pub attributes: AttributesId,
    pub convention: Convention,
    /// The types of a variadic call's further arguments.
    pub unnamed: SmallVec<[TypeId; 4]>,
}

#[derive(PartialEq, Eq, Hash)]
struct RuntimeKey {
    register_words: u32,
    convention: Convention,
    results: SmallVec<[LowType; 2]>,
    params: SmallVec<[LowType; 4]>,
}

type Layouts<Key> = RefCell<FxHashMap<Key, Rc<CallLayout>>>;

pub(crate) struct Subtarget {
    pub target: Box<dyn Target>,
    pub isa: Isa,
    pub rules: Rules,
    pub hooks: Hooks,
    /// A frame of more bytes gets a warning.
    pub stack_limit: Option<u64>,
    layouts: Layouts<SignatureKey>,
    runtime_layouts: Layouts<RuntimeKey>,
}

impl Subtarget {
    fn cached<'t, Key: Hash + Eq>(
        &self,
        layouts: &Layouts<Key>,
        key: Key,
        signature: impl FnOnce(&Key) -> Result<Signature<'t>>,
    ) -> Result<Rc<CallLayout>> {
        if let Some(layout) = layouts.borrow().get(&key) {
            return Ok(Rc::clone(layout));
        }
        let layout = Rc::new(lay_out_call(&*self.target, &signature(&key)?)?);
        layouts.borrow_mut().insert(key, Rc::clone(&layout));
        Ok(layout)
    }

    pub fn layout(&self, module: &Module, key: SignatureKey) -> Result<Rc<CallLayout>> {
        self.cached(&self.layouts, key, |key| {
            Signature::new(module, key.function_type, key.attributes, key.convention, &key.unnamed)
        })
    }

    pub fn runtime_layout(
        &self,
        types: &Types,
        routine: Routine,
        results: &[LowType],
        params: impl Iterator<Item = LowType>,
    ) -> Result<Rc<CallLayout>> {
        let key = RuntimeKey {
            register_words: routine.register_words,
            convention: routine.convention,
            results: results.into(),
            params: params.collect(),
        };
        self.cached(&self.runtime_layouts, key, |key| {
            let fields: Box<[_]> = results.iter().map(|ty| ty.to_ir(types)).collect();
            let result = match *fields {
                [] => TypeId::VOID,
                [single] => single,
                _ => types.intern(&Type::Struct { fields, packed: false }),
            };
            let plain = ParamAttributes::default();
            let params = key.params.iter().map(|ty| (ty.to_ir(types), plain)).collect();
            Ok(Signature {
                types,
                convention: key.convention,
                result: (result, plain),
                params,
                named: None,
                register_words: key.register_words,
            })
        })
    }
}

/// String attributes, and whether the function is `noimplicitfloat`.
type Key<'m> = (&'m [(Box<str>, Box<str>)], bool);

/// Functions whose keys are equal share a subtarget.
#[derive(Default)]
pub(crate) struct Subtargets<'m> {
    by_id: FxHashMap<FunctionAttributesId, Rc<Subtarget>>,
    by_key: FxHashMap<Key<'m>, Rc<Subtarget>>,
}

impl<'m> Subtargets<'m> {
    pub fn get(
        &mut self,
        module: &'m Module,
        machine: &dyn Machine,
        options: &Options,
        id: FunctionAttributesId,
    ) -> Result<Rc<Subtarget>> {
        if let Some(known) = self.by_id.get(&id) {
            return Ok(Rc::clone(known));
        }
        let attributes = &module.function_attributes[id];
        requests::check_keywords(attributes.flags)?;
        let spares_floats = attributes.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT);
        let key = (&attributes.strings[..], spares_floats);
        let subtarget = match self.by_key.get(&key) {
            Some(known) => Rc::clone(known),
            None => {
                requests::check_function(module, attributes, options.triple.arch)?;
                let target = machine.target(attributes)?;
                let (isa, mut rules) = (target.isa(), target.rules());
                if spares_floats {
                    rules.spare_float_registers();
                }
                requests::check_stack_alignment(module, &rules)?;
                let hooks = Hooks::new(attributes, &rules)?;
                let stack_limit = attributes.get("warn-stack-size").map(str::parse).transpose();
                let stack_limit = stack_limit
                    .map_err(|_| Error::new("\"warn-stack-size\" takes a number of bytes"))?;
                let (layouts, runtime_layouts) = Default::default();
                Rc::new(Subtarget {
                    target,
                    isa,
                    rules,
                    hooks,
                    stack_limit,
                    layouts,
                    runtime_layouts,
                })
            }
        };
        self.by_key.insert(key, Rc::clone(&subtarget));
        self.by_id.insert(id, Rc::clone(&subtarget));
        Ok(subtarget)
    }
}
