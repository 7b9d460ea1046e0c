//! Constants and the addresses of globals, which are made afresh where they are used.

use basis::RelocationModel;
use ir::{
    Constant, ConstantRef, Error, FunctionFlags, GlobalId, GlobalKind, Linkage, Result, TypeId,
    Value,
};
use mir::{Operand, Symbol, SymbolName, TlsModel};

use super::{Placement, Translator, little_endian};
use crate::Values;

impl Translator<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, value: Value) -> Result<Operand> {
        let Some(constant) = self.scope.constant(value) else { return self.value(value) };
        match constant.constant {
            Constant::Bits(bits) if constant.ty == TypeId::I32 => {
                Ok(self.b.function.int((bits as i32).into()))
            }
            Constant::Bits(bits) => {
                let ty = self.low(constant.ty)?;
                Ok(self.b.constant(ty, &[bits, 0]))
            }
            Constant::Global(global) => self.global_address(global),
            _ => self.compound_constant(constant),
        }
    }

    fn compound_constant(
        &mut self,
        ConstantRef { ty, constant, table }: ConstantRef,
    ) -> Result<Operand> {
        match constant {
            Constant::WideBits(words) => {
                let ty = self.low(ty)?;
                Ok(self.b.constant(ty, &table.words[words]))
            }
            Constant::BlockAddress { function, block } => {
                Ok(self.block_address(function, block.as_u32()))
            }
            Constant::Aggregate(members) => {
                let mut leaves = Values::new();
                for &member in &table.values[members] {
                    let value = self.value(member)?;
                    match self.leaf_type(self.scope.type_of(member))? {
                        Some(_) => leaves.push(value),
                        None => leaves.extend_from_slice(self.b.members(value)),
                    }
                }
                self.gather(ty, &leaves)
            }
            Constant::Data(bytes) => {
                let element = self.scope.module.types.member(ty, 0).unwrap_or(TypeId::I8);
                let element = self.low(element)?;
                let elements = table.bytes[bytes].chunks(element.store_bytes() as usize);
                let elements =
                    elements.map(|bytes| self.b.constant(element, &[little_endian(bytes)]));
                let elements: Values = elements.collect();
                self.gather(ty, &elements)
            }
            Constant::Splat(lane) => {
                let (ty, lane) = (self.low(ty)?, self.value(lane)?);
                Ok(self.b.splat(ty, lane))
            }
            Constant::Cast(cast, value) => self.cast(cast, value, ty),
            Constant::Binary(operation, a, b) => self.binary(operation, a, b),
            Constant::Compare(predicate, a, b) => self.compare(predicate, a, b),
            Constant::Select { condition, if_true, if_false } => {
                self.select(condition, if_true, if_false)
            }
            Constant::Insert([vector, lane, index]) => {
                let ((ty, vector), lane) = (self.typed(vector)?, self.value(lane)?);
                let index = self.typed(index)?;
                Ok(self.b.insert_element(ty, vector, lane, index))
            }
            Constant::ElementPointer { source, operands } => {
                self.element_pointer(source, &table.values[operands], ty)
            }
            Constant::InlineAsm(_) => Err(Error::new("inline assembly can only be called")),
            _ => self.map_leaves(ty, [], |b, leaf, []| b.zero(leaf.ty)),
        }
    }

    pub(super) fn block_address(&mut self, function: GlobalId, block: u32) -> Operand {
        let symbol = Symbol {
            name: SymbolName::BlockAddress { function: function.as_u32(), block },
            dso_local: true,
            internal: true,
            is_function: false,
            undefined_weak: false,
            is_number: false,
            non_lazy: false,
            log2_align: 0,
            tls: None,
        };
        self.b.function.symbols.push(symbol).into()
    }

    /// A vector from its lanes, or an aggregate from its leaves.
    fn gather(&mut self, ty: TypeId, members: &[Operand]) -> Result<Operand> {
        Ok(match self.leaf_type(ty)? {
            Some(vector) => self.b.vector(vector, members),
            None => self.leaves(ty).map(|_| self.b.bundle(members))?,
        })
    }

    #[inline]
    pub(super) fn global_address(&mut self, global: GlobalId) -> Result<Operand> {
        let ir::Global { kind, thread_local, is_emulated, address_type, .. } =
            &self.scope.module.globals[global];
        if matches!(kind, GlobalKind::Alias(_))
            && let Placement::Number(number) = self.linking.placement(global)
        {
            return Ok(self.b.constant(self.b.word(), &[number as u64, 0]));
        }
        if *address_type != TypeId::PTR
            && let Some(address) = self.spaces().and_then(|it| it.variable(self.b, global))
        {
            return Ok(address);
        }
        let symbol = self.symbol(global);
        if *is_emulated {
            let word = self.b.word();
            return Ok(self.b.call_runtime("__emutls_get_address", Some(word), &[(word, symbol)]));
        }
        if thread_local.is_none() {
            return Ok(symbol);
        }
        self.subtarget.lowering.thread_local_address(self.b, symbol)
    }

    #[inline]
    pub(super) fn symbol(&mut self, global: GlobalId) -> Operand {
        match self.state.symbols[global] {
            (translation, Some(symbol)) if translation == self.state.translations => symbol,
            _ => {
                let symbol = self.describe_global(global);
                let symbol = self.b.function.symbols.push(symbol).into();
                self.state.symbols[global] = (self.state.translations, Some(symbol));
                symbol
            }
        }
    }

    fn describe_global(&mut self, id: GlobalId) -> Symbol {
        let module = self.scope.module;
        let global = &module.globals[id];
        let is_indirect = matches!(global.kind, GlobalKind::IFunc(_));
        let placement = self.linking.placement(id);
        let is_number = global.absolute_range.is_some()
            || matches!(placement, Placement::Number(_) | Placement::ReplaceableNumber);
        let in_library = self.b.options.relocation_model == RelocationModel::Pic;
        let best_model = match (in_library, global.dso_local) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        let tls = global.thread_local.map(|asked| {
            best_model.max(match asked {
                ir::TlsModel::GeneralDynamic => TlsModel::GeneralDynamic,
                ir::TlsModel::LocalDynamic => TlsModel::LocalDynamic,
                ir::TlsModel::InitialExec => TlsModel::InitialExec,
                ir::TlsModel::LocalExec => TlsModel::LocalExec,
            })
        });
        let flags =
            global.function().map(|function| module.function_attributes(function.attributes).flags);
        let align = match global.kind {
            GlobalKind::Variable { .. } => {
                global.align.unwrap_or(module.types.layout(global.value_type).align)
            }
            _ => ir::Align::ONE,
        };
        Symbol {
            name: SymbolName::Global(id.as_u32()),
            dso_local: match placement {
                Placement::InImage => !is_number,
                Placement::Far | Placement::Imported => false,
                _ => global.dso_local && !is_indirect && !is_number,
            },
            internal: matches!(global.linkage, Linkage::Internal | Linkage::Private)
                && !is_indirect,
            is_function: matches!(module.types[global.value_type], ir::Type::Function { .. }),
            undefined_weak: global.linkage == Linkage::ExternalWeak,
            is_number,
            non_lazy: placement == Placement::Imported
                || flags.is_some_and(|flags| flags.contains(FunctionFlags::NON_LAZY_BIND)),
            log2_align: align.log2(),
            tls,
        }
    }
}
