//! Attributes. Each is written with a space before it.

use std::fmt::{Display, from_fn};

use super::{optional, quoted, when};
use crate::{
    Align, Convention, FunctionAttributes, FunctionHints, Keyword, ParamAttributes, ParamHints,
    Promise, Types,
};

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
        let is_hinted = |it| match it {
            Keyword::Hint(Promise::Param(hint)) => {
                attributes.hints.contains(hint) && hint != ParamHints::NO_CAPTURE
            }
            _ => false,
        };
        Keyword::names(is_hinted).try_for_each(|name| write!(f, " {name}"))?;
        f.write_str(when(attributes.hints.contains(ParamHints::READ_ONLY), " readonly"))?;
        f.write_str(when(attributes.hints.contains(ParamHints::NO_CAPTURE), " captures(address)"))?;
        if attributes.dereferenceable > 0 {
            write!(f, " dereferenceable({})", attributes.dereferenceable)?;
        }
        let align = optional(" align ", attributes.align.map(Align::bytes));
        write!(f, "{align}{}", stack_align(attributes.stack_align))
    })
}

fn memory(hints: FunctionHints) -> impl Display {
    use FunctionHints as H;
    let access = move |no_read, no_write| match (hints.contains(no_read), hints.contains(no_write))
    {
        (true, true) => "none",
        (true, false) => "write",
        (false, true) => "read",
        (false, false) => "readwrite",
    };
    let other = access(H::NO_READ_OTHER, H::NO_WRITE_OTHER);
    let arguments = access(H::NO_READ_ARGUMENTS, H::NO_WRITE_ARGUMENTS);
    let hidden = access(H::NO_HIDDEN | H::NO_READ_OTHER, H::NO_HIDDEN);
    from_fn(move |f| match hints.intersects(H::NO_MEMORY) {
        true => write!(f, " memory({other}, argmem: {arguments}, inaccessiblemem: {hidden})"),
        false => Ok(()),
    })
}

pub fn function(attributes: &FunctionAttributes) -> impl Display {
    from_fn(move |f| {
        let is_present = |keyword| match keyword {
            Keyword::Function(flag) | Keyword::Refused(flag) => attributes.flags.contains(flag),
            Keyword::Hint(Promise::Function(hint)) => {
                attributes.hints.contains(hint) && !hint.intersects(FunctionHints::NO_MEMORY)
            }
            _ => false,
        };
        Keyword::names(is_present).try_for_each(|name| write!(f, " {name}"))?;
        memory(attributes.hints).fmt(f)?;
        stack_align(attributes.stack_align).fmt(f)?;
        for (key, value) in &attributes.strings {
            let value = (!value.is_empty()).then(|| quoted(value.as_bytes()));
            write!(f, " {}{}", quoted(key.as_bytes()), optional("=", value))?;
        }
        Ok(())
    })
}
