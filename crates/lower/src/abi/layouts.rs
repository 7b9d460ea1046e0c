//! Call layouts, cached by signature.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use ir::{AttributesId, Convention, Module, ParamAttributes, Result, Type, TypeId, Types};
use mir::LowType;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Abi, CallLayout, Routine, Signature, lay_out_call};
use crate::{Rules, ir_type};

/// All that decides where a call's values go, given the subtarget.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct SignatureKey {
    pub function_type: TypeId,
    pub attributes: AttributesId,
    /// Those of the function that a call names. As in LLVM, they hold for the call too.
    pub declared: AttributesId,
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

type Cache<Key> = RefCell<FxHashMap<Key, Rc<CallLayout>>>;

/// The call layouts that one worker has worked out for one subtarget.
pub(crate) struct Layouts {
    pub abi: Rc<dyn Abi>,
    pub rules: Rules,
    declared: Cache<SignatureKey>,
    runtime: Cache<RuntimeKey>,
}

/// Where the two disagree on an extension, the call's own holds.
fn inherit(own: &mut ir::ParamAttributes, declared: ir::ParamAttributes) {
    let extensions = ir::ParamFlags::ZERO_EXT | ir::ParamFlags::SIGN_EXT;
    let extends = own.flags.intersects(extensions);
    own.flags |= if extends { declared.flags - extensions } else { declared.flags };
    if own.pointee.is_none() && declared.pointee.is_some() {
        (own.pointee, own.align) = (declared.pointee, own.align.or(declared.align));
    }
}

impl Layouts {
    pub fn new(abi: Rc<dyn Abi>, rules: Rules) -> Self {
        Self { abi, rules, declared: Cache::default(), runtime: Cache::default() }
    }

    fn cached<'t, Key: Hash + Eq>(
        &self,
        layouts: &Cache<Key>,
        key: Key,
        signature: impl FnOnce(&Key) -> Result<Signature<'t>>,
    ) -> Result<Rc<CallLayout>> {
        if let Some(layout) = layouts.borrow().get(&key) {
            return Ok(Rc::clone(layout));
        }
        let layout = Rc::new(lay_out_call(&*self.abi, &self.rules, &signature(&key)?)?);
        layouts.borrow_mut().insert(key, Rc::clone(&layout));
        Ok(layout)
    }

    pub fn of(&self, module: &Module, key: SignatureKey) -> Result<Rc<CallLayout>> {
        self.cached(&self.declared, key, |key| {
            let SignatureKey { function_type, attributes, convention, .. } = *key;
            let mut signature =
                Signature::new(module, function_type, attributes, convention, &key.unnamed)?;
            let declared = &module.attributes[key.declared];
            inherit(&mut signature.result.1, declared.result);
            for (param, &declared) in signature.params.iter_mut().zip(&declared.params) {
                inherit(&mut param.1, declared);
            }
            Ok(signature)
        })
    }

    pub fn of_routine(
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
        self.cached(&self.runtime, key, |key| {
            let fields: Box<[_]> = results.iter().map(|&ty| ir_type(types, ty)).collect();
            let result = match *fields {
                [] => TypeId::VOID,
                [single] => single,
                _ => types.intern(&Type::Struct { fields, packed: false }),
            };
            let plain = ParamAttributes::default();
            let params = key.params.iter().map(|&ty| (ir_type(types, ty), plain)).collect();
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
