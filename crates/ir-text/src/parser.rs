//! The parser's state. Its methods are in the modules that are named for what they parse.

use ir::{AliasTag, Body, Constant, Error, Module, TypeId, Value, print};
use rustc_hash::FxHashMap;

use crate::buffers::{AttributeBuffers, DebugState, TypeCache};
use crate::cursor::{Cursor, error_at};
use crate::locals::Locals;
use crate::outline::Outline;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// Globals, whose constants become the module's.
    Module,
    Body,
    /// A body, only to learn how its blocks are numbered. A `blockaddress` in it is not looked
    /// up, since two functions can name each other's blocks.
    Labels,
}

pub struct Parser<'a, 'r> {
    pub text: Cursor<'a>,
    pub outline: &'r Outline<'a>,
    /// Only for its interners: the globals are missing while they are being parsed.
    pub module: &'r Module<'r>,
    pub task: Task,
    pub body: Body,
    pub locals: Locals<'a>,
    pub debug: DebugState<'a>,
    /// Where the latest call's arguments are written.
    pub arguments_start: usize,
    pub types: TypeCache,
    pub attributes: AttributeBuffers,
    /// The members of the constants that are open. Lists nest, so they cannot grow in a pool.
    pub members: Vec<Value>,
    /// The words of a wide integer.
    pub words: Vec<u64>,
    /// By where their nodes are written.
    pub alias_tags: FxHashMap<usize, AliasTag>,
}

impl<'a, 'r> Parser<'a, 'r> {
    pub fn new(outline: &'r Outline<'a>, module: &'r Module<'r>) -> Self {
        Self {
            text: Cursor::new(outline.bytes, outline.bytes.len()),
            outline,
            module,
            task: Task::Body,
            body: Body::default(),
            locals: Locals::default(),
            debug: DebugState::default(),
            arguments_start: 0,
            types: TypeCache::default(),
            attributes: AttributeBuffers::default(),
            members: Vec::new(),
            words: Vec::new(),
            alias_tags: FxHashMap::default(),
        }
    }

    pub fn with_task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    pub fn seek(&mut self, offset: usize) {
        self.text = self.text.at(offset);
    }

    #[inline(always)]
    pub fn add_constant(&mut self, ty: TypeId, constant: Constant) -> Value {
        let index = self.body.constants.push(ty, constant);
        match self.task {
            Task::Module => Value::module_constant(index),
            Task::Body | Task::Labels => Value::body_constant(index),
        }
    }

    /// A type, for a message.
    pub fn spell(&self, ty: TypeId) -> String {
        print::brief(self.module.types.display(ty))
    }

    #[cold]
    pub fn wrong_type(&self, offset: usize, expected: TypeId, found: TypeId) -> Error {
        let (expected, found) = (self.spell(expected), self.spell(found));
        error_at(offset, format!("expected a value of type `{expected}`, found `{found}`"))
    }
}
