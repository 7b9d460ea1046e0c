//! A function's exception handlers, as the tables of an object have them.

use cranelift_entity::SecondaryMap;
use mc::{Action, Clause, ExceptionTable, Symbol};
use mir::{Block, Exceptions};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Handlers {
    pub table: ExceptionTable,
    /// For each landing pad.
    pub(crate) actions: SecondaryMap<Block, Action>,
}

impl Handlers {
    pub fn fill(&mut self, exceptions: &Exceptions) {
        self.table.clear();
        self.actions.clear();
        let Some(personality) = exceptions.personality else { return };
        self.table.set_personality(Symbol::Global(personality));
        for description in &exceptions.types {
            self.table.add_type(description.map(Symbol::Global));
        }
        for handler in &exceptions.handlers {
            let clauses = handler.clauses.iter().map(|clause| match clause {
                mir::Clause::Catch(id) => Clause::Catch(*id),
                mir::Clause::Filter(ids) => Clause::Filter(ids),
            });
            let clauses: SmallVec<[_; 4]> = clauses.collect();
            self.actions[handler.pad] = self.table.action(&clauses, handler.cleanup);
        }
    }
}
