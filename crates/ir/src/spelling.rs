//! Lists as IR text spells them.

use std::fmt::{Display, from_fn};

/// Items with commas between them.
pub(crate) fn separated(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    from_fn(move |f| {
        for (index, item) in items.clone().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}

/// What ends a list of `params` parameters.
pub(crate) fn ellipsis(variadic: bool, params: usize) -> &'static str {
    match (variadic, params) {
        (false, _) => "",
        (true, 0) => "...",
        (true, _) => ", ...",
    }
}
