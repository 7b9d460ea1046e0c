//! The round of passes that is repeated until a function settles.

use ir::debug::{Nodes, Table};

use crate::duplicate::Duplicator;
use crate::promote::Promoter;
use crate::sweep::Sweeper;
use crate::tidy;
use crate::unit::Unit;
use crate::walk::Walker;

/// The passes that others build on.
#[derive(Default)]
pub struct Basics {
    pub sweeper: Sweeper,
    pub duplicator: Duplicator,
    pub walker: Walker,
    pub promoter: Promoter,
}

impl Basics {
    /// Takes a function that has been swept, and leaves it so. `own` has its own debug nodes.
    pub fn simplify(&mut self, unit: &mut Unit, own: &Table, rounds: usize) {
        let nodes = Nodes { module: &unit.context.module.debug.nodes, function: own };
        for round in 1..=rounds {
            let edition = unit.graph.edition();
            self.walker.run(unit, &mut self.duplicator);
            self.sweeper.run(unit);
            let swept = unit.graph.edition();
            tidy::run(unit);
            let promoted = round < rounds && unit.uses.slots > 0 && self.promoter.run(unit, nodes);
            if promoted || unit.graph.edition() != swept {
                self.sweeper.run(unit);
            }
            if !promoted && unit.graph.edition() == edition {
                break;
            }
        }
    }
}
