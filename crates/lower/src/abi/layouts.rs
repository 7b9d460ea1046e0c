//! Call layouts, cached by signature.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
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

/// A signature of predefined types, which means the same in every module.
#[derive(PartialEq, Eq, Hash)]
struct PlainKey {
    convention: Convention,
    /// The parameters, and then the result.
    values: SmallVec<[(TypeId, ParamAttributes); 6]>,
    named: Option<usize>,
    register_words: u32,
}

impl PlainKey {
    fn of(signature: &Signature) -> Option<Self> {
        let &Signature { convention, named, register_words, .. } = signature;
        let values = signature.params.iter().copied().chain([signature.result]);
        let is_plain = values.clone().all(|it| it.0.is_predefined() && it.1.pointee.is_none());
        is_plain.then(|| Self { convention, values: values.collect(), named, register_words })
    }
}

/// With more layouts than this, none is kept for the next module.
const MOST_KEPT: usize = 256;

type Cache<Key> = RefCell<FxHashMap<Key, Rc<CallLayout>>>;

/// The call layouts that one worker has worked out for one subtarget.
pub(crate) struct Layouts {
    pub abi: Rc<dyn Abi>,
    pub rules: Rules,
    declared: Cache<SignatureKey>,
    runtime: Cache<RuntimeKey>,
    plain: Cache<PlainKey>,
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
        let (declared, runtime, plain) = Default::default();
        Self { abi, rules, declared, runtime, plain }
    }

    /// Drops all that holds the ids of one module.
    pub fn forget_module(&self) {
        self.declared.borrow_mut().clear();
        self.runtime.borrow_mut().clear();
        if self.plain.borrow().len() > MOST_KEPT {
            self.plain.borrow_mut().clear();
        }
    }

    fn of_signature(&self, signature: &Signature) -> Result<Rc<CallLayout>> {
        let lay_out = || lay_out_call(&*self.abi, &self.rules, signature).map(Rc::new);
        let Some(key) = PlainKey::of(signature) else { return lay_out() };
        Ok(match self.plain.borrow_mut().entry(key) {
            Entry::Occupied(known) => Rc::clone(known.get()),
            Entry::Vacant(place) => Rc::clone(place.insert(lay_out()?)),
        })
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
        let layout = self.of_signature(&signature(&key)?)?;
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
