//! A module at one point of a pipeline, with what tells quickly whether a function has changed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use bezoar_ir::{GlobalId, Linkage, Module, Op, SecondaryMap};

use crate::File;
use crate::extract::{canonical_text, mentioned, reachable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    fn of(value: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(value))
    }
}

pub(super) struct Snapshot {
    pub file: Arc<File>,
    /// Of each global's own text, without its name.
    own: SecondaryMap<GlobalId, Fingerprint>,
}

impl Snapshot {
    pub(super) fn new(file: File) -> Self {
        let mut own = SecondaryMap::new();
        for (id, global) in &file.module.globals {
            let text = canonical_text(&file.module, &[id]);
            own[id] = Fingerprint::of(text.split_once(&format!("@{}", global.name)));
        }
        Self { file: Arc::new(file), own }
    }

    pub(super) fn module(&self) -> &Module {
        &self.file.module
    }

    /// The function of `next` that has the name of `id`, if both have sound bodies.
    pub(super) fn successor(&self, id: GlobalId, next: &Self) -> Option<GlobalId> {
        self.module().function(id)?.body()?;
        let namesake = next.module().global_named(&self.module()[id].name)?;
        next.module().function(namesake)?.body().map(|_| namesake)
    }

    /// Whether a function is about to be deleted. The inliner first leaves it as one `unreachable`.
    pub(super) fn is_husk(&self, id: GlobalId) -> bool {
        let module = self.module();
        let body = module.function(id).and_then(|function| function.body());
        let is_needed = matches!(module[id].linkage, Linkage::External | Linkage::Weak | Linkage::WeakOdr);
        !is_needed
            && body.is_some_and(|body| body.all_instructions().all(|(_, it)| it.op == Op::Unreachable))
            && module.globals.keys().all(|user| !mentioned(module, user).contains(&id))
    }

    pub(super) fn own(&self, id: GlobalId) -> Fingerprint {
        self.own[id]
    }

    /// Of a function and of all that it can reach, which is all that its meaning depends on.
    pub(super) fn meaning(&self, id: GlobalId) -> Fingerprint {
        self.together(id, reachable(self.module(), mentioned(self.module(), id)))
    }

    /// Of a function, its name and the whole module.
    pub(super) fn in_context(&self, id: GlobalId) -> Fingerprint {
        Fingerprint::of((&self.module()[id].name, self.together(id, self.module().globals.keys())))
    }

    fn together(&self, id: GlobalId, others: impl IntoIterator<Item = GlobalId>) -> Fingerprint {
        let mut parts =
            Vec::from_iter(others.into_iter().map(|id| (&self.module()[id].name, self.own[id].0)));
        parts.sort();
        Fingerprint::of((self.own[id], parts))
    }
}
