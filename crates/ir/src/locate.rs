//! Where a fault lies, in the IR and in the source that the front end read.

use crate::debug::{Node, NodeId, Nodes};
use crate::{Error, Scope, SourceLine};

impl Scope<'_> {
    /// Says that the instruction at `index` is at fault.
    #[cold]
    pub fn locate(self, index: usize, error: Error) -> Error {
        let mut error = error.at(self.body.position(index));
        let cookies = &self.body.cookies;
        let found = cookies.binary_search_by_key(&(index as u32), |entry| entry.0);
        error.0.cookie = error.0.cookie.or(found.ok().map(|at| cookies[at].1));
        if let Some(source) =
            self.body.debug.sources.get(index).filter(|_| error.0.source.is_none())
        {
            error.0.source = self.source_line(source.scope, source.line, source.column);
        }
        error
    }

    /// Says that the function as a whole is at fault.
    #[cold]
    pub fn locate_function(self, mut error: Error) -> Error {
        let id = self.body.debug.subprogram;
        if let (Node::Subprogram(subprogram), None) = (self.nodes().get(id), &error.0.source) {
            error.0.source = self.source_line(id, subprogram.line as u32, 0);
        }
        error
    }

    fn nodes(&self) -> Nodes<'_> {
        Nodes { module: &self.module.debug.nodes, function: &self.body.debug.nodes }
    }

    fn source_line(self, scope: NodeId, line: u32, column: u32) -> Option<SourceLine> {
        let nodes = self.nodes();
        let file = match nodes.get(scope) {
            _ if line == 0 || self.body.debug.subprogram.is_null() => return None,
            Node::Subprogram(scope) => scope.file,
            Node::LexicalBlock(scope) => scope.file,
            Node::LexicalBlockFile(scope) => scope.file,
            _ => return None,
        };
        let Node::File(file) = nodes.get(file) else { return None };
        let file = String::from_utf8_lossy(nodes.string(file.name)).into_owned();
        Some(SourceLine { file, line, column })
    }
}
