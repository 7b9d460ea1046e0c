//! Attributes. Each is written with a space before it.

use std::fmt::{Display, from_fn};

use super::{optional, quoted};
use crate::{Align, Convention, FunctionAttributes, Keyword, ParamAttributes, Types};

fn stack_align(align: Option<Align>) -> impl Display {
    from_fn(move |f| align.map_or(Ok(()), |align| write!(f, " alignstack({})", align.bytes())))
}

pub fn convention(convention: Convention) -> impl Display {
    optional(" ", Some(convention).filter(|&convention| convention != Convention::C))
}

pub fn param(types: &Types, attributes: ParamAttributes) -> impl Display {
    let has = move |flag| attributes.flags.intersects(flag);
    from_fn(move |f| {
        for name in Keyword::names(|it| matches!(it, Keyword::Param(flag) if has(flag))) {
            write!(f, " {name}")?;
        }
        let name = Keyword::names(|it| matches!(it, Keyword::Pointee(flag) if has(flag))).next();
        match (name, attributes.pointee.map(|ty| types.display(ty))) {
            (Some(name), Some(pointee)) => write!(f, " {name}({pointee})")?,
            (Some(name), None) => write!(f, " {name}")?,
            (None, Some(pointee)) => write!(f, " elementtype({pointee})")?,
            (None, None) => {}
        }
        let align = optional(" align ", attributes.align.map(Align::bytes));
        write!(f, "{align}{}", stack_align(attributes.stack_align))
    })
}

pub fn function(attributes: &FunctionAttributes) -> impl Display {
    from_fn(move |f| {
        let is_present = |keyword| match keyword {
            Keyword::Function(flag) | Keyword::Refused(flag) => attributes.flags.contains(flag),
            _ => false,
        };
        Keyword::names(is_present).try_for_each(|name| write!(f, " {name}"))?;
        stack_align(attributes.stack_align).fmt(f)?;
        for (key, value) in &attributes.strings {
            let value = (!value.is_empty()).then(|| quoted(value.as_bytes()));
            write!(f, " {}{}", quoted(key.as_bytes()), optional("=", value))?;
        }
        Ok(())
    })
}
