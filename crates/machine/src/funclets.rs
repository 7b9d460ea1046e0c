//! The tables that tell a personality of a function's funclets.
//!
//! A personality looks a frame up by its return address. So the range of a call starts a byte after
//! the call does, which leaves out a call that ends there, and ends a byte after it.

use cranelift_entity::{EntityRef, SecondaryMap};
use mc::{Label, Symbol, Word};
use mir::{Funclets, RegionId, Scheme, Slot, StateAction, StateId};

use crate::{Emitter, Frame, label};

/// `EH_MAGIC_NUMBER3` of Microsoft's `ehdata.h`, and the flag for synchronous exceptions.
const CXX_MAGIC: u32 = 0x1993_0522;
const CXX_SYNCHRONOUS: u32 = 1;
/// `EXCEPTION_EXECUTE_HANDLER`, which may stand in the place of a filter.
const ALWAYS: u32 = 1;
/// `CORINFO_EH_CLAUSE_FLAGS`, of CoreCLR's `corinfo.h`.
const CLR_CATCH: u32 = 0;
const CLR_FINALLY: u32 = 2;
const CLR_FAULT: u32 = 4;
const CLR_DUPLICATE: u32 = 8;

const ZERO: Word = Word::Number(0);

#[derive(Clone, Copy)]
struct Call {
    start: Label,
    end: Label,
    region: RegionId,
    state: Option<StateId>,
}

struct Tables<'a> {
    funclets: &'a Funclets,
    frame: &'a Frame,
    /// In the order of the code.
    calls: Vec<Call>,
    /// The start of each region, and then the end of the last.
    bounds: Vec<Label>,
}

fn count(number: usize) -> Word {
    Word::Number(number as u32)
}

fn number_of(state: Option<StateId>) -> Word {
    Word::Number(state.map_or(u32::MAX, StateId::as_u32))
}

fn global(index: u32) -> Word {
    Word::Symbol(Symbol::Global(index))
}

impl Emitter<'_> {
    /// Call this after the last instruction. It does nothing for a function without funclets.
    pub fn describe_funclets(&mut self) {
        let funclets = &self.function.funclets;
        let Some((scheme, personality)) = funclets.scheme else { return };
        let calls = self.code.take_call_sites().into_iter().map(|site| Call {
            start: site.start,
            end: site.end,
            region: RegionId::new(site.region as usize),
            state: site.action.0.checked_sub(1).map(StateId::from_u32),
        });
        let (calls, mut bounds) = (calls.collect(), self.code.region_starts());
        bounds.push(self.code.here());
        let tables = Tables { funclets, frame: self.frame, calls, bounds };
        let (own, shared) = match scheme {
            Scheme::Cxx => (vec![Word::Shared(0)], tables.function_info()),
            Scheme::Structured => (tables.scopes(), Vec::new()),
            Scheme::CoreClr => (Vec::new(), tables.clauses()),
        };
        for (id, _) in funclets.regions.iter().filter(|region| !region.1.is_cleanup) {
            self.code.set_handler(id.index(), Symbol::Global(personality), own.clone());
        }
        self.code.set_shared_words(shared);
    }
}

impl Tables<'_> {
    fn start(&self, region: RegionId) -> Word {
        Word::Code(self.bounds[region.index()], 0)
    }

    /// From the frame pointer, which is the frame that the runtime knows.
    fn offset(&self, slot: Option<Slot>) -> Word {
        Word::Number(slot.map_or(0, |slot| self.frame.address(slot, 0).1 as u32))
    }

    /// The state of a call, and those outside it.
    fn states(&self, call: Call) -> impl Iterator<Item = (StateId, StateAction)> {
        let states = &self.funclets.states;
        std::iter::successors(call.state, |&state| states[state].outer)
            .map(|state| (state, states[state].action))
    }

    /// `FuncInfo` of `ehdata.h`, and then the arrays that it points to.
    fn function_info(&self) -> Vec<Word> {
        const HEAD_WORDS: usize = 10;
        let Funclets { states, tries, anchor, .. } = self.funclets;
        let mut words = vec![ZERO; HEAD_WORDS];
        let mut append = |array: Vec<Word>| {
            let address = if array.is_empty() { ZERO } else { Word::Shared(words.len() as u32) };
            words.extend(array);
            address
        };
        let unwinds = states.values().flat_map(|state| match state.action {
            StateAction::Cleanup(region) => [number_of(state.outer), self.start(region)],
            _ => [number_of(state.outer), ZERO],
        });
        let unwinds = append(unwinds.collect());
        let blocks = tries.iter().flat_map(|block| {
            [
                number_of(Some(block.first)),
                count(block.first_of_catches.index() - 1),
                number_of(Some(block.last_of_catches)),
                count(block.catches.len()),
                append(block.catches.iter().flat_map(|catch| self.handler_type(catch)).collect()),
            ]
        });
        let blocks = blocks.collect();
        let (blocks, changes) = (append(blocks), self.state_changes());
        let head: [Word; HEAD_WORDS] = [
            Word::Number(CXX_MAGIC),
            count(states.len()),
            unwinds,
            count(tries.len()),
            blocks,
            count(changes.len()),
            append(changes.concat()),
            self.offset(*anchor),
            ZERO,
            Word::Number(CXX_SYNCHRONOUS),
        ];
        words[..HEAD_WORDS].copy_from_slice(&head);
        words
    }

    fn handler_type(&self, catch: &mir::Catch) -> [Word; 5] {
        [
            Word::Number(catch.adjectives),
            catch.ty.map_or(ZERO, global),
            self.offset(catch.object),
            self.start(catch.region),
            Word::Number(self.frame.parent_frame_offset),
        ]
    }

    /// Each address from which the code is in another state, with that state.
    fn state_changes(&self) -> Vec<[Word; 2]> {
        let (mut changes, mut calls) = (Vec::new(), self.calls.iter().peekable());
        for (id, region) in &self.funclets.regions {
            let usual = number_of(region.state);
            changes.extend((!region.is_cleanup).then_some([self.start(id), usual]));
            while let Some(call) = calls.next_if(|call| call.region == id) {
                if !region.is_cleanup && call.state != region.state {
                    changes.push([Word::Code(call.start, 1), number_of(call.state)]);
                    changes.push([Word::Code(call.end, 1), usual]);
                }
            }
        }
        changes
    }

    /// The `SCOPE_TABLE` of "x64 exception handling": for each call, its handlers from the inside out.
    fn scopes(&self) -> Vec<Word> {
        let mut scopes = Vec::new();
        for &call in self.calls.iter().filter(|call| call.region == RegionId::BODY) {
            for (_, action) in self.states(call) {
                let (handler, target) = match action {
                    StateAction::Except { filter, landing } => {
                        (filter.map_or(Word::Number(ALWAYS), global), Word::Code(label(landing), 0))
                    }
                    StateAction::Cleanup(region) => (self.start(region), ZERO),
                    _ => continue,
                };
                scopes.push([Word::Code(call.start, 1), Word::Code(call.end, 1), handler, target]);
            }
        }
        [vec![count(scopes.len())], scopes.concat()].concat()
    }

    /// What LLVM leaves for a compiler of CoreCLR: a mark, the ends of the regions, and the clauses.
    /// One that guards a funclet, on behalf of a region further out, is a duplicate.
    fn clauses(&self) -> Vec<Word> {
        let (mut clauses, mut homes) = (Vec::new(), SecondaryMap::<_, Option<RegionId>>::new());
        for &call in &self.calls {
            for (state, action) in self.states(call) {
                let (kind, region, class) = match action {
                    StateAction::Cleanup(region) => (CLR_FINALLY, region, 0),
                    StateAction::Fault(region) => (CLR_FAULT, region, 0),
                    StateAction::Catch { class, region } => (CLR_CATCH, region, class),
                    _ => continue,
                };
                let is_duplicate = *homes[state].get_or_insert(call.region) != call.region;
                clauses.push([
                    Word::Number(if is_duplicate { kind | CLR_DUPLICATE } else { kind }),
                    Word::Offset(call.start, 1),
                    Word::Offset(call.end, 1),
                    Word::Offset(self.bounds[region.index()], 0),
                    Word::Offset(self.bounds[region.index() + 1], 0),
                    Word::Number(class),
                ]);
            }
        }
        let mut words = vec![Word::Number(u32::MAX), count(self.funclets.regions.len() - 1)];
        words.extend(self.bounds[1..].iter().map(|&end| Word::Offset(end, 0)));
        words.push(count(clauses.len()));
        words.extend(clauses.concat());
        words
    }
}
