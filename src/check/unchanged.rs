//! Whether two modules say the same of a global.

use std::fmt::Write;

use bezoar_ir::{Constant, EntityRef, GlobalId, GlobalKind, Module, Name, NodeId, Operand, Type};
use rustc_hash::FxHashMap;

use crate::Unit;

/// The globals that `name` mentions, if its text is the same in both modules.
pub(super) fn references(unit: &Unit, name: &Name) -> Option<Vec<Name>> {
    let (source, target) = (&unit.files.source.module, &unit.files.target.module);
    let (old, new) = (source.global_named(name)?, target.global_named(name)?);
    let is_broken =
        |module: &Module, id| module.function(id).is_some_and(|function| function.error().is_some());
    let is_same = !is_broken(source, old)
        && !is_broken(target, new)
        && canonical_text(source, old) == canonical_text(target, new)
        && types_agree(source, target);
    is_same.then(|| mentioned(source, old).into_iter().map(|id| source[id].name.clone()).collect())
}

/// Whether each struct that both modules name has the same fields in both.
fn types_agree(source: &Module, target: &Module) -> bool {
    let known: FxHashMap<String, &Type> = source.types.iter().map(|ty| (ty.to_string(), ty)).collect();
    target.types.iter().all(|ty| known.get(&ty.to_string()).is_none_or(|&other| other == ty))
}

/// A global and all the metadata that it reaches, with nodes numbered in the order that they are met.
fn canonical_text(module: &Module, id: GlobalId) -> String {
    let mut writer = Renumberer::default();
    writer.add(&module.printer().global(id).to_string());
    let mut written = 0;
    while let Some(&node) = writer.nodes.get(written) {
        writer.add(&format!("\n{}", module.printer().node(node)));
        written += 1;
    }
    writer.text
}

#[derive(Default)]
struct Renumberer {
    text: String,
    nodes: Vec<NodeId>,
    numbers: FxHashMap<NodeId, usize>,
}

impl Renumberer {
    fn add(&mut self, printed: &str) {
        // The printer escapes the quotes in a string, so every second piece is inside one.
        for (index, piece) in printed.split_inclusive('"').enumerate() {
            if index % 2 == 0 { self.add_unquoted(piece) } else { self.text.push_str(piece) }
        }
    }

    fn add_unquoted(&mut self, mut rest: &str) {
        while let Some((before, after)) = rest.split_once('!') {
            rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            self.text.extend([before, "!"]);
            if let Ok(node) = after[..after.len() - rest.len()].parse().map(NodeId::new) {
                let number = self.numbers.entry(node).or_insert_with(|| {
                    self.nodes.push(node);
                    self.nodes.len()
                });
                _ = write!(self.text, "{number}");
            }
        }
        self.text.push_str(rest);
    }
}

fn mentioned(module: &Module, id: GlobalId) -> Vec<GlobalId> {
    let constants: Vec<&Constant> = match &module[id].kind {
        GlobalKind::Variable(variable) => variable.initializer.iter().collect(),
        GlobalKind::Alias { target, .. } | GlobalKind::IFunc { resolver: target, .. } => {
            target.as_constant().into_iter().collect()
        }
        GlobalKind::Function(function) => {
            let instructions = function.body().into_iter().flat_map(|body| body.all_instructions());
            let operands = instructions.flat_map(|(_, instruction)| instruction.op.operands());
            operands.chain(&function.personality).filter_map(Operand::as_constant).collect()
        }
    };
    let mut globals = Vec::new();
    for constant in constants {
        constant.walk(&mut |part| match part {
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => {
                globals.push(*id)
            }
            Constant::BlockAddress(address) => globals.push(address.function),
            _ => {}
        });
    }
    globals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::File;

    fn references_of_f(source: &str, target: &str) -> Option<Vec<Name>> {
        let [source, target] = [source, target].map(|text| File::parse("test", text).unwrap());
        references(&Unit::by_name(source, target), &"f".into())
    }

    #[test]
    fn only_numbering_may_differ() {
        let text = r#"
            %T = type { i8 }
            @g = global i8 0
            define i8 @f() #0 {
              %slot = alloca %T
              call void asm "!0", ""()
              %r = load i8, ptr @g, !range !0
              ret i8 %r
            }
            attributes #0 = { nounwind }
            !0 = !{i8 0, i8 5}"#;
        let renumbered = format!("!7 = !{{}}\n{}", text.replace("#0", "#3"));
        assert_eq!(references_of_f(text, &renumbered), Some(vec!["g".into()]));
        for (old, new) in [("i8 5", "i8 6"), ("nounwind", "nofree"), ("{ i8 }", "{ i9 }"), ("\"!0", "\"!1")] {
            assert_eq!(references_of_f(text, &text.replace(old, new)), None, "{new}");
        }
    }
}
