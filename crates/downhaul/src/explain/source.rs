//! A function's IR, as its author wrote it if it came as text.

use cranelift_entity::EntityRef;
use ir::{BlockId, GlobalId, Scope, print};

pub(super) struct Source {
    pub header: String,
    /// The name of each block.
    pub labels: Vec<String>,
    pub instructions: Vec<String>,
}

impl Source {
    pub fn printed(scope: Scope, function: GlobalId) -> Self {
        Self {
            header: format!("{} {{", print::global(scope.module, function)),
            labels: (0..scope.body.block_ends.len()).map(|block| format!("b{block}")).collect(),
            instructions: print::instructions(scope),
        }
    }

    pub fn new(input: &[u8], scope: Scope, function: GlobalId) -> Self {
        let Some(&start) = scope.module.text_offsets.get(function.index()) else {
            return Self::printed(scope, function);
        };
        let body = scope.body;
        let text = |start: u32, end: u32| tidy(&input[start as usize..end as usize]);
        let (mut labels, mut instructions) = (Vec::new(), Vec::new());
        for (block, bounds) in body.block_text_offsets.windows(2).enumerate() {
            let starts = &body.text_offsets[body.block(BlockId::new(block))];
            labels.push(match text(bounds[0], starts[0]).strip_suffix(':') {
                Some(name) => name.to_owned(),
                None if block == 0 => "(entry)".to_owned(),
                None => format!("(block {block})"),
            });
            let ends = starts[1..].iter().chain([&bounds[1]]);
            instructions.extend(starts.iter().zip(ends).map(|(&start, &end)| text(start, end)));
        }
        Self { header: text(start, body.block_text_offsets[0]), labels, instructions }
    }
}

/// Leaves out comments, blank lines and the debugger's records.
fn tidy(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let mut is_quoted = false;
    let lines = text.split(['\n', '\r']).map(|line| {
        let mut pieces = line.split(|letter| {
            is_quoted ^= letter == '"';
            letter == ';' && !is_quoted
        });
        pieces.next().unwrap_or_default().trim()
    });
    let is_code = |line: &&str| {
        !line.is_empty() && !line.starts_with("#dbg_") && !line.contains("call void @llvm.dbg.")
    };
    lines.filter(is_code).collect::<Vec<_>>().join("\n    ")
}
