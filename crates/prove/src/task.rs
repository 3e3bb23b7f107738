//! What is to be checked, and how.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use bezoar_ir::{Body, Function, GlobalId, Module, Name};
use bezoar_sem::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Source,
    Target,
}

/// One thing for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Both<T> {
    pub source: T,
    pub target: T,
}

impl<T> Both<T> {
    pub fn new(mut make: impl FnMut(Side) -> T) -> Self {
        Self { source: make(Side::Source), target: make(Side::Target) }
    }

    pub fn iter(&self) -> std::array::IntoIter<&T, 2> {
        [&self.source, &self.target].into_iter()
    }
}

impl<T> Index<Side> for Both<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Source { &self.source } else { &self.target }
    }
}

impl<T> IndexMut<Side> for Both<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Source { &mut self.source } else { &mut self.target }
    }
}

/// A function with a verified body.
#[derive(Clone, Copy)]
pub struct Subject<'m> {
    pub module: &'m Module,
    pub id: GlobalId,
}

impl<'m> Subject<'m> {
    pub fn function(self) -> &'m Function {
        self.module.function(self.id).expect("a subject is a function")
    }

    pub fn body(self) -> &'m Body {
        self.function().body().expect("a subject has a body")
    }
}

/// A source and a target with the same signature and data layout. They may share a module.
pub type Pair<'m> = Both<Subject<'m>>;

#[derive(Clone, Debug)]
pub struct Options {
    pub rules: Rules,
    /// For the whole check.
    pub timeout: Duration,
    pub assume_no_undef_args: bool,
    pub assume_no_poison_args: bool,
    /// The loop iterations to explore where there is no proof for all.
    pub unroll: u32,
    /// The functions whose bodies in the target's module are not known to refine those in the source's.
    /// Their calls always mean their bodies. Any other that both modules define may be relied on.
    pub distrusted: Vec<Name>,
    pub solver: bezoar_smt::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rules: Rules::default(),
            timeout: Duration::from_secs(10),
            assume_no_undef_args: false,
            assume_no_poison_args: false,
            unroll: 8,
            distrusted: Vec::new(),
            solver: bezoar_smt::Options::default(),
        }
    }
}
