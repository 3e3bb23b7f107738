//! A module on its way to being small, and its text.

use bezoar_ir::{Body, Definition, GlobalId, Module, Name, Op, Type};
use bezoar_prove::{Both, Pair};
use rustc_hash::FxHashSet;

use crate::extract::{canonical_text, joined_text, reachable};
use crate::report::plain_name;

/// The names of a pair in one module.
pub(super) const NAMES: Both<&str> = Both { source: "src", target: "tgt" };

pub(super) fn defined(module: &Module) -> impl Iterator<Item = (GlobalId, &Body)> {
    module.functions().filter_map(|(id, function)| Some((id, function.body()?)))
}

/// The module, if `text` has no fault.
pub(super) fn parse(text: &str) -> Option<Module> {
    bezoar_ir::parse(text).ok().filter(|module| module.errors().next().is_none())
}

/// What each accepted edit must lower, so that reduction ends.
pub(super) fn size(module: &Module) -> (usize, usize) {
    let instructions = defined(module).flat_map(|(_, body)| body.all_instructions());
    (instructions.map(|(_, it)| 1 + it.op.successors().count()).sum(), module.source.text().len())
}

/// The functions that have bodies, and all that they need.
pub(super) fn text(module: &Module) -> String {
    let needed = reachable(module, defined(module).map(|(id, _)| id).collect());
    with_heading(&[module], &joined_text(&[(module, &Vec::from_iter(needed))]))
}

/// A copy that can be cut up: it has no debug information or comdats, and a name for each number, as an
/// older LLVM allows no gaps in those.
pub(super) fn loosened(original: &Module) -> Module {
    let mut module = original.clone();
    let keep_meaning = |attachments: &mut bezoar_ir::Attachments| {
        attachments.0.retain(|&(_, node)| original[node].kind.is_none());
    };
    for global in module.globals.values_mut() {
        global.comdat = None;
        keep_meaning(&mut global.metadata);
        let Some(function) = global.function_mut() else { continue };
        if function.error().is_some() {
            function.definition = Definition::Declared;
        }
        let Some(body) = function.body_mut() else { continue };
        body.debug_records.clear();
        body.instructions.values_mut().for_each(|instruction| keep_meaning(&mut instruction.metadata));
        name_numbers(body);
    }
    module
}

fn name_numbers(body: &mut Body) {
    let values = body.values.values_mut().map(|value| ("v", &mut value.name));
    let names = Vec::from_iter(values.chain(body.blocks.values_mut().map(|block| ("b", &mut block.name))));
    let mut taken: FxHashSet<_> = names.iter().map(|(_, name)| Name::clone(name)).collect();
    for (prefix, name) in names {
        if let Name::Number(number) = *name {
            let mut spellings = (1..).map(|times| Name::from(&*format!("{}{number}", prefix.repeat(times))));
            *name = spellings.find(|spelling| taken.insert(spelling.clone())).expect("there are ever more");
        }
    }
}

/// One module in which the pair is `@src` and `@tgt`. A global that both sides have is the source's,
/// unless their callees differ: then the target keeps its own callees, under new names.
pub(super) fn merged(pair: Pair) -> String {
    let mut modules = Both::new(|side| loosened(pair[side].module));
    let needed = Both::new(|side| Vec::from_iter(reachable(&modules[side], vec![pair[side].id])));
    let Both { source, target } = &mut modules;
    let namesake = |id: GlobalId, target: &Module| {
        source.global_named(&target[id].name).filter(|old| needed.source.contains(old))
    };
    let is_callee =
        |&id: &GlobalId| id != pair.target.id && target.function(id).is_some_and(|f| f.body().is_some());
    let callees = Vec::from_iter(needed.target.iter().copied().filter(is_callee));
    let differs = |&id: &GlobalId| {
        namesake(id, target)
            .is_some_and(|old| canonical_text(source, &[old]) != canonical_text(target, &[id]))
    };
    if callees.iter().any(differs) {
        callees
            .iter()
            .for_each(|&id| target[id].name = Name::from(&*format!("{}.tgt", plain_name(&target[id].name))));
    }
    let is_own = |&id: &GlobalId| id == pair.target.id || namesake(id, target).is_none();
    let own = Vec::from_iter(needed.target.iter().copied().filter(is_own));
    source[pair.source.id].name = NAMES.source.into();
    target[pair.target.id].name = NAMES.target.into();
    with_heading(&[source, target], &joined_text(&[(source, &needed.source), (target, &own)]))
}

/// Puts the target and the named types that `code` needs before it.
fn with_heading(modules: &[&Module], code: &str) -> String {
    let mut heading = Module::default();
    (heading.layout, heading.triple) = (modules[0].layout.clone(), modules[0].triple.clone());
    let mut types = Vec::from_iter(modules.iter().flat_map(|module| &module.types));
    loop {
        let text = format!("{heading}{code}");
        let is_named = |ty: &Type| {
            let name = ty.to_string();
            let goes_on = |c: char| c.is_alphanumeric() || "._-$".contains(c);
            text.match_indices(&name).any(|(at, _)| !text[at + name.len()..].starts_with(goes_on))
        };
        let count = heading.types.len();
        for ty in types.extract_if(.., |ty| is_named(ty)) {
            if !heading.types.contains(ty) {
                heading.types.push(ty.clone());
            }
        }
        if heading.types.len() == count {
            return text.trim_start().to_owned();
        }
    }
}

/// The value that a function's only `ret` returns.
pub(super) fn result(body: &Body) -> Option<bezoar_ir::ValueId> {
    let mut results = body.all_instructions().filter_map(|(_, instruction)| match &instruction.op {
        Op::Ret { value } => value.as_ref(),
        _ => None,
    });
    results.next().filter(|_| results.next().is_none())?.as_local()
}
