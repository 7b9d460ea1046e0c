//! The rules of "Exception Handling in LLVM" for funclets: what each token must be, and where an
//! exception may go.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::locate;
use crate::{
    BlockId, BundleTag, Call, Constant, Error, Funclets, Op, PadId, PadKind, Result, Scope, Value,
};

struct Checker<'a> {
    scope: Scope<'a>,
    funclets: &'a Funclets,
    /// The places in preorder of each pad and of all within it.
    spans: SecondaryMap<PadId, Range<usize>>,
}

/// `funclets` are those of the body, which has passed the rules for single instructions.
pub fn verify(scope: Scope, funclets: &Funclets) -> Result<()> {
    let pads = &funclets.pads;
    let acyclic = |above: &dyn Fn(PadId) -> Option<PadId>, fault: &str| {
        let order = funclets.preorder(above);
        let mut is_listed = vec![false; pads.len()];
        order.iter().for_each(|pad| is_listed[pad.index()] = true);
        match pads.values().zip(is_listed).find(|pad| !pad.1) {
            Some((pad, _)) => Err(locate(scope, pad.instruction, Error::new(fault))),
            None => Ok(order),
        }
    };
    let order = acyclic(&|pad| pads[pad].parent, "pads lie within one another in a circle")?;
    acyclic(&|pad| pads[pad].unwind, "pads unwind to one another in a circle")?;
    let mut spans = SecondaryMap::<PadId, Range<usize>>::new();
    for (place, &pad) in order.iter().enumerate().rev() {
        let end = spans[pad].end.max(place + 1);
        spans[pad] = place..end;
        if let Some(parent) = pads[pad].parent {
            spans[parent].end = spans[parent].end.max(end);
        }
    }
    let checker = Checker { scope, funclets, spans };
    for (index, instruction) in scope.body.instructions.iter().enumerate() {
        checker.instruction(instruction.op, index).map_err(|error| locate(scope, index, error))?;
    }
    for block in (0..scope.body.block_ends.len()).map(BlockId::new) {
        let end = scope.body.block(block).end - 1;
        checker.plain_edges(block).map_err(|error| locate(scope, end, error))?;
    }
    Ok(())
}

impl Checker<'_> {
    fn pad(&self, token: Value, kind: PadKind) -> Option<PadId> {
        self.funclets.named(token).filter(|&pad| self.funclets.is(pad, kind))
    }

    /// The `catchpad` or `cleanuppad` of this token.
    fn funclet(&self, token: Value) -> Option<PadId> {
        self.pad(token, PadKind::Catch).or(self.pad(token, PadKind::Cleanup))
    }

    fn parent(&self, token: Value) -> Result<()> {
        let constant = self.scope.constant(token).map(|found| found.constant);
        ensure!(
            matches!(constant, Some(Constant::Undef | Constant::Zero))
                || self.funclet(token).is_some(),
            "this pad must be within `none`, a `catchpad` or a `cleanuppad`"
        );
        Ok(())
    }

    fn bundle(&self, call: &Call) -> Result<()> {
        let values = self.scope.body.bundle(call, BundleTag::Funclet);
        ensure!(
            values.is_none_or(|values| matches!(*values, [pad] if self.funclet(pad).is_some())),
            "a \"funclet\" bundle holds one `catchpad` or `cleanuppad`"
        );
        Ok(())
    }

    fn instruction(&self, op: Op, index: usize) -> Result<()> {
        let (body, funclets) = (self.scope.body, self.funclets);
        match op {
            Op::CatchSwitch { parent, handlers, unwind } => {
                self.parent(parent)?;
                ensure!(!handlers.is_empty(), "`catchswitch` needs a handler");
                let own = funclets.named(Value::local(body.instructions[index].result));
                for &handler in &body.targets[handlers] {
                    let pad = funclets.at(handler).map(|pad| funclets.pads[pad]);
                    ensure!(
                        pad.is_some_and(|pad| pad.kind == PadKind::Catch && pad.parent == own),
                        "each handler must be a `catchpad` within this `catchswitch`"
                    );
                }
                unwind.expand().map_or(Ok(()), |to| self.unwind_edge(own, to))
            }
            Op::CatchPad { switch, .. } => {
                let switch = self.pad(switch, PadKind::Switch);
                ensure!(switch.is_some(), "a `catchpad` must be within a `catchswitch`");
                Ok(())
            }
            Op::CleanupPad { parent, .. } => self.parent(parent),
            Op::CatchReturn { pad, .. } => {
                let pad = self.pad(pad, PadKind::Catch);
                ensure!(pad.is_some(), "`catchret` must leave a `catchpad`");
                Ok(())
            }
            Op::CleanupReturn { pad, unwind } => {
                let pad = self.pad(pad, PadKind::Cleanup);
                let pad =
                    pad.ok_or_else(|| Error::new("`cleanupret` must leave a `cleanuppad`"))?;
                if let Some(to) = unwind.expand() {
                    self.unwind_edge(Some(pad), to)?;
                    let parent = funclets.at(to).and_then(|to| funclets.pads[to].parent);
                    ensure!(parent != Some(pad), "`cleanupret` must unwind out of its cleanup");
                }
                ensure!(
                    unwind.expand().and_then(|to| funclets.at(to)) == funclets.pads[pad].unwind,
                    "each `cleanupret` of a cleanup must unwind to the same place"
                );
                Ok(())
            }
            Op::Call(call) | Op::CallBranch { call, .. } => self.bundle(&body.calls[call as usize]),
            Op::Invoke { call, unwind, .. } => {
                let call = &body.calls[call as usize];
                self.bundle(call)?;
                let callee =
                    self.scope.global(call.callee).map(|id| &self.scope.module.globals[id]);
                let from = match funclets.around(body, call) {
                    // An intrinsic that makes no call needs no bundle.
                    None if callee.is_some_and(|it| it.name.starts_with(b"llvm.")) => {
                        funclets.at(unwind).and_then(|to| funclets.pads[to].parent)
                    }
                    from => from,
                };
                self.unwind_edge(from, unwind)
            }
            _ => Ok(()),
        }
    }

    fn unwind_edge(&self, from: Option<PadId>, to: BlockId) -> Result<()> {
        let to = self.funclets.at(to).filter(|&to| !self.funclets.is(to, PadKind::Catch));
        let to = to.ok_or_else(|| {
            Error::new("an exception must unwind to a `catchswitch` or a `cleanuppad`")
        })?;
        let holds_source =
            |pad: PadId| from.is_some_and(|from| self.spans[pad].contains(&self.spans[from].start));
        ensure!(!holds_source(to), "a pad cannot handle an exception from within itself");
        ensure!(
            self.funclets.pads[to].parent.is_none_or(holds_source),
            "an exception cannot unwind to a pad within a funclet that it is not in"
        );
        Ok(())
    }

    fn plain_edges(&self, block: BlockId) -> Result<()> {
        let (body, mut pads) = (self.scope.body, 0);
        body.for_each_successor(block, |to| pads += usize::from(self.funclets.at(to).is_some()));
        let allowed = match *body.terminator(block) {
            Op::CatchSwitch { .. } | Op::CleanupReturn { .. } => pads,
            Op::Invoke { .. } => 1,
            _ => 0,
        };
        ensure!(pads <= allowed, "only an exception can lead to a pad");
        Ok(())
    }
}
