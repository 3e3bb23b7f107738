//! Claims that two accesses do not touch the same bytes: `noalias`, `!tbaa` and alias scopes.

use bezoar_ir::{Attachments, Attribute, Metadata, MetadataKind, Module, NodeId};
use bezoar_num::Domain;
use smallvec::SmallVec;

use crate::frame::Promise;
use crate::{Doubt, Exec, Lane};

/// A property of an access. It is UB for accesses with conflicting marks to share a byte, if one writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Through the `noalias` parameter with this tag.
    Exclusive(u32),
    /// Not through that parameter, while its function runs.
    Foreign(u32),
    Tbaa(NodeId),
    Scoped {
        instance: u32,
        scopes: Option<NodeId>,
        excluded: Option<NodeId>,
    },
    /// A read of memory that never changes.
    Invariant,
    /// A write that turns to poison when the function unwinds, and perhaps when it returns.
    Transient {
        on_return: bool,
    },
}

impl Mark {
    pub fn conflicts(self, other: Self, module: &Module) -> bool {
        match (self, other) {
            (Self::Exclusive(a), Self::Foreign(b)) | (Self::Foreign(a), Self::Exclusive(b)) => a == b,
            (Self::Tbaa(a), Self::Tbaa(b)) => types_differ(module, a, b).unwrap_or(false),
            (
                Self::Scoped { instance, scopes, excluded },
                Self::Scoped { instance: other, scopes: other_scopes, excluded: other_excluded },
            ) => {
                instance == other
                    && (excludes(module, excluded, other_scopes) || excludes(module, other_excluded, scopes))
            }
            _ => false,
        }
    }
}

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn marks(
        &mut self,
        pointer: &Lane<D>,
        writes: bool,
        metadata: &Attachments,
    ) -> SmallVec<[(Mark, D::Bool); 2]> {
        let d = self.d;
        let always = d.truth(true);
        let mut marks = SmallVec::new();
        for promise in &self.frame.promises {
            let Promise::Param { tag, attributes } = promise else { continue };
            let based = d.bit(&pointer.origin().tags, *tag);
            if attributes.has(&Attribute::NoAlias) {
                marks.extend([(Mark::Exclusive(*tag), based), (Mark::Foreign(*tag), d.not(based))]);
            }
            let on_return = attributes.has(&Attribute::DeadOnReturn);
            if writes && (on_return || attributes.has(&Attribute::DeadOnUnwind)) && self.frame.is_outermost()
            {
                marks.push((Mark::Transient { on_return }, based));
            }
        }
        let tbaa = metadata.get(&MetadataKind::Tbaa);
        marks.extend(tbaa.map(|tag| (Mark::Tbaa(tag), always)));
        let (scopes, excluded) =
            (metadata.get(&MetadataKind::AliasScope), metadata.get(&MetadataKind::NoAlias));
        if scopes.or(excluded).is_some() {
            let instance = *self.frame.scopes.1.get_or_insert_with(|| self.machine.fresh_tag());
            marks.push((Mark::Scoped { instance, scopes, excluded }, always));
        }
        let immutable = tbaa.is_some_and(|tag| is_immutable(self.program.module, tag));
        if !writes && (immutable || metadata.get(&MetadataKind::InvariantLoad).is_some()) {
            self.doubt_if(always, Doubt::Invariant);
            marks.push((Mark::Invariant, always));
        }
        marks.retain(|(_, condition)| d.known_truth(*condition) != Some(false));
        marks
    }

    /// Declaring a scope again starts a new instance of every scope, which can only excuse accesses.
    pub(crate) fn declare_scope(&mut self, scope: NodeId) {
        let (declared, instance) = &mut self.frame.scopes;
        if declared.contains(&scope) {
            declared.clear();
            *instance = None;
        }
        declared.push(scope);
    }
}

fn nodes(module: &Module, list: Option<NodeId>) -> impl Iterator<Item = NodeId> + Clone {
    list.into_iter().flat_map(|list| module[list].operands.iter().filter_map(Metadata::as_node))
}

/// Whether, in some domain, `excluded` lists every one of `scopes`.
fn excludes(module: &Module, excluded: Option<NodeId>, scopes: Option<NodeId>) -> bool {
    let domain = |scope: NodeId| module[scope].operands.get(1).and_then(Metadata::as_node);
    let scopes = nodes(module, scopes);
    scopes.clone().any(|first| {
        let mut peers = scopes.clone().filter(|&scope| domain(scope) == domain(first));
        peers.all(|scope| nodes(module, excluded).any(|listed| listed == scope))
    })
}

fn is_immutable(module: &Module, tag: NodeId) -> bool {
    matches!(&module[tag].operands[..], [_, _, _, flag] if flag.as_u64() == Some(1))
}

/// Whether two access tags rule out aliasing. `None` if either is not in the struct-path form.
fn types_differ(module: &Module, a: NodeId, b: NodeId) -> Option<bool> {
    let (a, b) = (enclosing_types(module, a)?, enclosing_types(module, b)?);
    let same_root = a.last()?.0 == b.last()?.0;
    Some(same_root && !a.contains(&b[0]) && !b.contains(&a[0]))
}

/// The base type of a tag with its offset, then the field at that offset, and so on to the root.
fn enclosing_types(module: &Module, tag: NodeId) -> Option<Vec<(NodeId, u64)>> {
    let [base, _, offset, ..] = &module[tag].operands[..] else { return None };
    let mut chain = vec![(base.as_node()?, offset.as_u64()?)];
    while chain.len() <= module.nodes.len() {
        let (ty, offset) = *chain.last()?;
        let operands = &module[ty].operands;
        if operands.len() < 2 {
            return Some(chain);
        }
        operands[0].as_str()?;
        let fields = operands[1..]
            .chunks(2)
            .map(|field| (&field[0], field.get(1).and_then(Metadata::as_u64).unwrap_or(0)));
        let (field, start) = fields.take_while(|&(_, start)| start <= offset).last()?;
        chain.push((field.as_node()?, offset - start));
    }
    None
}
