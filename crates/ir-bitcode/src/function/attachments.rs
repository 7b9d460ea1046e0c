//! The attachments that change a function's code: its own, and the weights of its branches.

use ir::{Result, Scope};

use super::Decoder;
use crate::metadata::Metadata;
use crate::record::unsupported;
use crate::stream::{Operands, Span};

const PROF: u64 = 2;
const FUNC_SANITIZE: u64 = 32;
const PC_SECTIONS: u64 = 37;

impl Decoder<'_> {
    /// They are the first record, which then has no instruction's index before its pairs. Before
    /// LLVM 16 these numbers may be those of other kinds, whose nodes have other shapes.
    pub(super) fn read_own_attachments(
        &mut self,
        span: Span,
        operands: &mut Operands,
    ) -> Result<()> {
        self.tables.stream.open(span).locate_errors(|block| {
            if block.next_record()?.is_none() {
                return Ok(());
            }
            let (pairs, []) = block.record(operands)?.rest().as_chunks() else { return Ok(()) };
            for &[kind, node] in pairs.iter().filter(|[kind, _]| *kind >= FUNC_SANITIZE) {
                let Metadata::Tuple(count, [Some(first), second, ..]) = self.metadata(node)? else {
                    continue;
                };
                match (kind, count, second) {
                    (FUNC_SANITIZE, 2, Some(second)) => {
                        self.body.signature = self.words_in([first, second])?;
                    }
                    (PC_SECTIONS, ..) if matches!(self.metadata(first)?, Metadata::String(_)) => {
                        return Err(unsupported(format_args!("`!pcsections`")));
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }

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
        match self.metadata(kind)? {
            Metadata::String(b"branch_weights") => self.words_in([yes, no]),
            _ => Ok(None),
        }
    }

    /// The values of two nodes, if both are integers.
    fn words_in(&mut self, [first, second]: [u64; 2]) -> Result<Option<[u32; 2]>> {
        let (Metadata::Value(first), Metadata::Value(second)) =
            (self.metadata(first)?, self.metadata(second)?)
        else {
            return Ok(None);
        };
        let scope = Scope { module: self.module, body: &self.body };
        let word = |number: u64| Some(scope.bits(self.values.get(number as usize)?.0)? as u32);
        Ok(word(first).zip(word(second)).map(Into::into))
    }
}
