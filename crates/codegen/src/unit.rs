//! One function on its way through the stages.

use std::rc::Rc;

use ir::{Body, GlobalId};
use lower::Lowered;
use machine::Frame;

use crate::debug::Recorder;
use crate::subtargets::Subtarget;

/// A function to compile.
pub struct Source {
    pub id: GlobalId,
    pub body: Body,
}

/// What each stage leaves for the next. Its memory serves one function after another.
pub(crate) struct Unit {
    pub subtarget: Rc<Subtarget>,
    pub lowered: Lowered,
    /// From selection on.
    pub frame: Frame,
    /// Used only if the function has debug information.
    pub recorder: Recorder,
}

impl Unit {
    pub fn new(subtarget: Rc<Subtarget>) -> Self {
        let (lowered, frame, recorder) = Default::default();
        Self { subtarget, lowered, frame, recorder }
    }
}
