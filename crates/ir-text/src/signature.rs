//! A function's signature on its own, as `downhaul abi` takes it.

use ir::verify::verify_signature;
use ir::{AttributesId, Convention, Module, Result, TypeId};

use crate::outline::Outline;
use crate::parser::{Parser, Task};

pub struct Signature {
    /// Holds the types and attributes, and nothing else.
    pub module: Module<'static>,
    pub function_type: TypeId,
    /// Those of the variadic arguments follow those of the parameters, as in a call.
    pub attributes: AttributesId,
    pub convention: Convention,
    /// The types after `...`: what one call passes there.
    pub variadic_arguments: Vec<TypeId>,
}

/// Reads a signature such as `fastcc zeroext i8 (i32 signext, ..., double)`.
///
/// A pasted `declare` or `define` line works too. Types and attributes are verified.
pub fn read_signature(text: &str) -> Result<Signature> {
    let module = Module::default();
    let outline = Outline { bytes: text.as_bytes(), ..Outline::default() };
    let mut parser = Parser::new(&outline, &module).with_task(Task::Module);
    parser.seek(0);
    let is_definition = parser.text.eat_word("define");
    parser.text.eat_word("declare");
    parser.linkage_and_visibility();
    let convention = parser.convention()?;
    parser.open_attributes()?;
    let start = parser.text.offset();
    let result = parser.result_type()?;
    parser.types.members.push(result);
    parser.skip_name(b'@')?;
    let variadic_arguments = parser.signature_arguments()?;
    let function_type = parser.close_function_type(start, variadic_arguments.is_some(), 0)?;
    parser.unnamed_addr();
    let group = parser.function_attributes()?;
    let attributes = parser.close_attributes(group.attributes);
    if is_definition {
        parser.text.eat(b'{');
    }
    if !parser.text.at_end() {
        return Err(parser.text.expected("the end of the signature"));
    }
    let variadic_arguments = variadic_arguments.unwrap_or_default();
    verify_signature(&module, function_type, attributes, &variadic_arguments)?;
    Ok(Signature { module, function_type, attributes, convention, variadic_arguments })
}

impl Parser<'_, '_> {
    fn skip_name(&mut self, sigil: u8) -> Result<()> {
        if self.text.peek() == sigil {
            self.text.identifier(sigil)?;
        }
        Ok(())
    }

    /// Pushes the parameters' types, and returns the types after `...` if it is there.
    fn signature_arguments(&mut self) -> Result<Option<Vec<TypeId>>> {
        self.text.expect(b'(')?;
        let (mut first, mut index, mut variadic) = (true, 0, None);
        while self.text.next_item(&mut first, b')')? {
            if variadic.is_none() && self.text.eat_ellipsis() {
                variadic = Some(Vec::new());
                continue;
            }
            let ty = self.value_type()?;
            self.add_param_attributes(index)?;
            self.skip_name(b'%')?;
            variadic.as_mut().unwrap_or(&mut self.types.members).push(ty);
            index += 1;
        }
        Ok(variadic)
    }
}
