//! Gives a translated function its regions, and numbers its states as its personality wants them.
//!
//! Only pads that were translated take part. For `__try` and CoreCLR each handler is a state, whose
//! outer state is the next handler that an exception meets. The runtime of C++ instead finds a `try`
//! by a range of states, so those are numbered from the outside in:
//!
//! ```text
//! try {                  0, the try      its outer state is none
//!     Guard g; f();      1, ~Guard       0
//! } catch (int) {        2, the catches  none
//!     Guard h; f();      3, ~Guard       2
//! }
//! ```

use cranelift_entity::SecondaryMap;
use ir::{Error, PadId, PadKind, Result, Value};
use mir::{
    Block, Catch, Region, RegionId, Scheme, Slot, SlotKind, State, StateAction, StateId, Try,
};

use super::Translator;

/// What is left to do for the states of C++.
enum Visit {
    /// A `catchswitch` or a cleanup, with its outer state.
    Pad(PadId, Option<StateId>),
    /// All that a `catchswitch` guards has been numbered.
    Catches(PadId, StateId),
    /// So has all within the catches of the [`Try`] that has this index.
    End(usize),
}

struct Numberer<'t, 'a, 'm> {
    t: &'t mut Translator<'a, 'm>,
    /// The pads that were translated, each after its parent.
    order: Vec<(PadId, Block)>,
    /// That in which each pad's code lies.
    regions: SecondaryMap<PadId, Option<RegionId>>,
    /// That of an exception which goes to the pad. For a `catchpad` of C++, that of its own code.
    states: SecondaryMap<PadId, Option<StateId>>,
}

impl Translator<'_, '_> {
    pub(in crate::translate) fn number_states(&mut self) -> Result<()> {
        let (pads, scheme) = (&self.state.pads, self.scheme());
        let order = pads.all.preorder(|pad| pads.all.pads[pad].parent).into_iter();
        let order = order.filter_map(|pad| Some((pad, pads.blocks[pad]?))).collect();
        let (regions, states) = Default::default();
        let mut numberer = Numberer { t: self, order, regions, states };
        numberer.make_regions()?;
        match scheme {
            Scheme::Cxx => numberer.nest_states()?,
            Scheme::Structured | Scheme::CoreClr => numberer.chain_states()?,
        }
        let Numberer { states, .. } = numberer;
        for invoke in &self.state.pads.invokes {
            let leaves = |&pad: &PadId| self.state.pads.all.pads[invoke.unwind].parent != Some(pad);
            let is_catch = |&pad: &PadId| self.state.pads.all.is(pad, PadKind::Catch);
            // The runtime of C++ must know when an exception ends a catch.
            let catch =
                invoke.within.filter(|it| scheme == Scheme::Cxx && is_catch(it) && leaves(it));
            self.b.function.funclets.calls[invoke.list] = states[catch.unwrap_or(invoke.unwind)];
        }
        Ok(())
    }
}

impl<'a> Numberer<'_, 'a, '_> {
    fn pad(&self, id: PadId) -> ir::Pad {
        self.t.state.pads.all.pads[id]
    }

    fn handlers(&self, switch: PadId) -> Vec<PadId> {
        self.t.state.pads.all.handlers(self.t.body, switch).collect()
    }

    fn arguments(&self, pad: PadId) -> &'a [Value] {
        self.t.state.pads.all.arguments(self.t.body, pad)
    }

    fn refuse(&self, pad: PadId, message: &str) -> Error {
        self.t.scope.locate(self.pad(pad).instruction, Error::new(message))
    }

    fn region_of(&self, pad: Option<PadId>) -> RegionId {
        pad.and_then(|pad| self.regions[pad]).unwrap_or(RegionId::BODY)
    }

    /// Nothing unwinds from a cleanup whose return was found to be dead.
    fn unwind_of(&self, pad: PadId) -> Option<PadId> {
        self.pad(pad).unwind.filter(|&next| self.t.state.pads.blocks[next].is_some())
    }

    fn add_state(&mut self, action: StateAction, outer: Option<StateId>) -> StateId {
        self.t.b.function.funclets.states.push(State { action, outer })
    }

    fn make_regions(&mut self) -> Result<()> {
        let scheme = self.t.scheme();
        let region =
            |entry, is_cleanup| Region { entry, landings: Vec::new(), is_cleanup, state: None };
        self.t.b.function.funclets.regions.push(region(Block::from_u32(0), false));
        for (id, block) in self.order.clone() {
            let (pad, around) = (self.pad(id), self.region_of(self.pad(id).parent));
            if scheme != Scheme::CoreClr && self.t.b.function.funclets.regions[around].is_cleanup {
                return Err(self.refuse(id, "this personality allows no pad within a cleanup"));
            }
            let regions = &mut self.t.b.function.funclets.regions;
            self.regions[id] = Some(match pad.kind {
                PadKind::Switch => around,
                PadKind::Catch if scheme == Scheme::Structured => {
                    regions[around].landings.push(block);
                    around
                }
                kind => regions.push(region(block, kind == PadKind::Cleanup)),
            });
        }
        for &(catch, landing) in &self.t.state.pads.landings {
            let around = self.region_of(self.pad(catch).parent);
            self.t.b.function.funclets.regions[around].landings.push(landing);
        }
        Ok(())
    }

    fn nest_states(&mut self) -> Result<()> {
        // For each pad, those that it guards, or for a `catchpad` the outermost within it.
        let mut inner = SecondaryMap::<PadId, Vec<PadId>>::new();
        let mut visits = Vec::new();
        for &(id, _) in self.order.iter().rev().filter(|it| self.pad(it.0).kind != PadKind::Catch) {
            let parent = self.pad(id).parent;
            match self.unwind_of(id).filter(|&next| self.pad(next).parent == parent).or(parent) {
                Some(outer) => inner[outer].push(id),
                None => visits.push(Visit::Pad(id, None)),
            }
        }
        let within =
            |pad: PadId, state| inner[pad].iter().map(move |&it| Visit::Pad(it, Some(state)));
        while let Some(visit) = visits.pop() {
            match visit {
                Visit::Pad(id, outer) => {
                    let is_switch = self.pad(id).kind == PadKind::Switch;
                    let cleanup = StateAction::Cleanup(self.region_of(Some(id)));
                    let action = if is_switch { StateAction::Nothing } else { cleanup };
                    let state = self.add_state(action, outer);
                    self.states[id] = Some(state);
                    visits.extend(is_switch.then_some(Visit::Catches(id, state)));
                    visits.extend(within(id, state));
                }
                Visit::Catches(switch, first) => {
                    let outer = self.t.b.function.funclets.states[first].outer;
                    let state = self.add_state(StateAction::Nothing, outer);
                    let handlers = self.handlers(switch);
                    let catches = handlers.iter().map(|&pad| self.catch(pad, state));
                    let catches = catches.collect::<Result<_>>()?;
                    let tries = &mut self.t.b.function.funclets.tries;
                    visits.push(Visit::End(tries.len()));
                    tries.push(Try {
                        first,
                        first_of_catches: state,
                        last_of_catches: state,
                        catches,
                    });
                    // A handler that is listed twice is numbered once.
                    for pad in handlers.into_iter().rev() {
                        if self.states[pad].replace(state).is_none() {
                            visits.extend(within(pad, state));
                        }
                    }
                }
                Visit::End(index) => {
                    let funclets = &mut self.t.b.function.funclets;
                    let last = StateId::from_u32(funclets.states.len() as u32 - 1);
                    funclets.tries[index].last_of_catches = last;
                }
            }
        }
        Ok(())
    }

    fn catch(&mut self, pad: PadId, state: StateId) -> Result<Catch> {
        let region = self.region_of(Some(pad));
        self.t.b.function.funclets.regions[region].state = Some(state);
        if let &[ty, adjectives, object] = self.arguments(pad)
            && let (Ok(ty), Some(adjectives)) =
                (self.t.type_symbol(ty), self.t.scope.bits(adjectives))
        {
            let object = self.catch_object(pad, object)?;
            return Ok(Catch { ty, adjectives: adjectives as u32, object, region });
        }
        Err(self.refuse(pad, "a `catchpad` of C++ takes a type or null, flags, and an object"))
    }

    /// The runtime finds it from the frame pointer, which realignment does not move.
    fn catch_object(&mut self, pad: PadId, object: Value) -> Result<Option<Slot>> {
        if self.t.scope.bits(object) == Some(0) {
            return Ok(None);
        }
        let slot = self.t.value(object)?.slot().filter(|&slot| slot != Slot::INCOMING);
        let fault = "a catch object must be null, or an `alloca` of the entry block";
        let slot = slot.ok_or_else(|| self.refuse(pad, fault))?;
        if self.t.b.function.slots[slot].log2_align > self.t.b.rules.stack_align.log2() {
            return Err(self.refuse(pad, "a catch object cannot be more aligned than the stack"));
        }
        self.t.b.function.slots[slot].kind = SlotKind::Fixed;
        Ok(Some(slot))
    }

    fn chain_states(&mut self) -> Result<()> {
        for (id, block) in self.order.clone() {
            if self.pad(id).kind != PadKind::Switch {
                let action = self.action(id, block)?;
                self.states[id] = Some(self.add_state(action, None));
            }
        }
        for &(id, _) in &self.order {
            if let Some(&first) = self.handlers(id).first() {
                self.states[id] = self.states[first];
            }
        }
        let exits = self.exits();
        for &(id, _) in &self.order {
            if self.pad(id).kind == PadKind::Catch {
                continue;
            }
            let mut outer = exits[id].and_then(|next| self.states[next]);
            let mut handlers = self.handlers(id);
            handlers.extend(handlers.is_empty().then_some(id));
            let mut seen = rustc_hash::FxHashSet::default();
            handlers.retain(|&pad| seen.insert(pad));
            for state in handlers.into_iter().rev().filter_map(|pad| self.states[pad]) {
                self.t.b.function.funclets.states[state].outer = outer.replace(state);
            }
        }
        Ok(())
    }

    /// Where an exception goes after each pad. If the pad does not say, then for `__try` that is where
    /// its parent's go, and for CoreCLR where those from within it do.
    fn exits(&self) -> SecondaryMap<PadId, Option<PadId>> {
        let mut exits = SecondaryMap::new();
        self.order.iter().for_each(|&(id, _)| exits[id] = self.unwind_of(id));
        if self.t.scheme() == Scheme::Structured {
            for &(id, _) in &self.order {
                exits[id] = exits[id].or_else(|| exits[self.pad(id).parent?]);
            }
            return exits;
        }
        let learn = |exits: &mut SecondaryMap<_, Option<_>>,
                     pad: Option<PadId>,
                     exit: Option<PadId>| {
            if let Some(pad) = pad.filter(|&pad| self.pad(pad).kind == PadKind::Cleanup) {
                exits[pad] = exits[pad].or(exit.filter(|&exit| self.pad(exit).parent != Some(pad)));
            }
        };
        for invoke in &self.t.state.pads.invokes {
            learn(&mut exits, invoke.within, Some(invoke.unwind));
        }
        for &(id, _) in self.order.iter().rev() {
            let exit = exits[id];
            learn(&mut exits, self.pad(id).parent, exit);
        }
        exits
    }

    fn action(&self, pad: PadId, block: Block) -> Result<StateAction> {
        let (region, first) = (self.region_of(Some(pad)), self.arguments(pad).first().copied());
        match (self.t.scheme(), self.pad(pad).kind) {
            (Scheme::CoreClr, PadKind::Cleanup) if first.is_some() => {
                Ok(StateAction::Fault(region))
            }
            (_, PadKind::Cleanup) => Ok(StateAction::Cleanup(region)),
            (Scheme::CoreClr, _) => match first.and_then(|class| self.t.scope.bits(class)) {
                Some(class) => Ok(StateAction::Catch { class: class as u32, region }),
                None => Err(self.refuse(pad, "a `catchpad` of CoreCLR takes the token of a class")),
            },
            _ => match first.map(|filter| self.t.type_symbol(filter)) {
                Some(Ok(filter)) => Ok(StateAction::Except { filter, landing: block }),
                _ => Err(self.refuse(pad, "a `catchpad` of `__try` takes a filter or null")),
            },
        }
    }
}
