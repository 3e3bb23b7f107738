//! The part of a module that some globals need, and its text.

use std::collections::BTreeSet;
use std::fmt::Write;

use bezoar_ir::{Constant, EntityRef, GlobalId, GlobalKind, Module, NodeId, Operand};
use rustc_hash::FxHashMap;

/// Some globals and all the metadata that they reach, with nodes numbered in the order that they are met.
/// Debug information has no meaning and reaches most of a module, so its nodes are written empty.
pub(crate) fn canonical_text(module: &Module, globals: &[GlobalId]) -> String {
    joined_text(&[(module, globals)])
}

/// The same for globals of several modules, as one module.
pub(crate) fn joined_text(parts: &[(&Module, &[GlobalId])]) -> String {
    let (mut writer, mut written) = (Renumberer::default(), 0);
    for &(module, globals) in parts {
        let printer = module.printer();
        writer.numbers.clear();
        for &id in globals {
            let gap = if module[id].function().is_some() { "\n" } else { "" };
            writer.add(&format!("{gap}{}\n", printer.global(id)));
        }
        while let Some(&node) = writer.nodes.get(written) {
            let contents =
                if module[node].kind.is_some() { "!{}".into() } else { printer.node(node).to_string() };
            writer.add(&format!("!{} = {contents}\n", node.index()));
            written += 1;
        }
    }
    writer.text
}

/// `roots`, and all the globals that they lead to.
pub(crate) fn reachable(module: &Module, roots: Vec<GlobalId>) -> BTreeSet<GlobalId> {
    let (mut found, mut pending) = (BTreeSet::new(), roots);
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(mentioned(module, id));
        }
    }
    found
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

/// The globals that a global names, once for each time that it does.
pub(crate) fn mentioned(module: &Module, id: GlobalId) -> Vec<GlobalId> {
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
