//! When it is UB to run for ever.

use bezoar_ir::{Attribute, BlockId, Body, Cfg, Function, Loop, MetadataKind, Module};

use crate::Ub;

/// Whether every latch of a loop has `llvm.loop.mustprogress`.
pub fn loop_must_progress(module: &Module, body: &Body, cycle: &Loop) -> bool {
    cycle.latches.iter().all(|&latch| {
        let list = body.terminator(latch).metadata.get(&MetadataKind::Loop);
        let properties = list.iter().flat_map(|&list| &module[list].operands).filter_map(|it| it.as_node());
        properties
            .filter_map(|it| module[it].operands.first()?.as_str())
            .any(|name| name == "llvm.loop.mustprogress")
    })
}

/// The UB, if any, of going round `blocks` of `function` for ever with no side effect but plain stores.
pub fn endless_run(module: &Module, function: &Function, blocks: &[BlockId]) -> Option<Ub> {
    let promises = [Attribute::WillReturn, Attribute::MustProgress];
    if let Some(promise) = promises.iter().find(|promise| function.attributes.function.has(promise)) {
        return Some(Ub::BrokenPromise(promise.keyword()));
    }
    let body = function.body()?;
    let cfg = Cfg::new(body);
    let mut around =
        cfg.loops().iter().filter(|&(id, _)| blocks.iter().all(|&block| cfg.loops().contains(id, block)));
    around
        .any(|(_, cycle)| loop_must_progress(module, body, cycle))
        .then_some(Ub::BrokenPromise("llvm.loop.mustprogress"))
}
