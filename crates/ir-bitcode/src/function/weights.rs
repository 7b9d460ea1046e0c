//! The weights in the `!prof` attachments of conditional branches.

use ir::{Result, Scope};

use super::Decoder;
use crate::metadata::Metadata;
use crate::stream::{Operands, Span};

const PROF: u64 = 2;

impl Decoder<'_> {
    pub(super) fn read_branch_weights(
        &mut self,
        span: Span,
        operands: &mut Operands,
    ) -> Result<()> {
        self.tables.stream.open(span).locate_errors(|block| {
            while block.next_record()?.is_some() {
                if let [index, pairs @ ..] = block.record(operands)?.rest()
                    && let (pairs, []) = pairs.as_chunks()
                    && let Some(&[_, node]) = pairs.iter().find(|[kind, _]| *kind == PROF)
                    && let Some(weights) = self.weights_in(node)?
                {
                    self.body.branch_weights.push((*index as u32, weights));
                }
            }
            Ok(())
        })
    }

    /// The numbers of `!{!"branch_weights", i32 A, i32 B}`, before which `!"expected"` may stand.
    fn weights_in(&mut self, node: u64) -> Result<Option<[u32; 2]>> {
        let (Metadata::Tuple(3, [Some(kind), Some(yes), Some(no), _])
        | Metadata::Tuple(4, [Some(kind), _, Some(yes), Some(no)])) = self.metadata(node)?
        else {
            return Ok(None);
        };
        let (Metadata::String(b"branch_weights"), Metadata::Value(yes), Metadata::Value(no)) =
            (self.metadata(kind)?, self.metadata(yes)?, self.metadata(no)?)
        else {
            return Ok(None);
        };
        let scope = Scope { module: self.module, body: &self.body };
        let weight = |number: u64| scope.bits(self.values.get(number as usize)?.0);
        Ok(weight(yes).zip(weight(no)).map(|(yes, no)| [yes as u32, no as u32]))
    }
}
