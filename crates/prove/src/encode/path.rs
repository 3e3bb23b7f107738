//! Path conditions, and how they join.

use bezoar_num::Domain;
use bezoar_smt::{Term, Terms};

/// A conjunction of branch conditions, in the order taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Path(u32);

struct Node {
    parent: Path,
    literal: Term,
    condition: Term,
    depth: u32,
}

pub(crate) struct Paths<'t> {
    d: &'t Terms,
    nodes: Vec<Node>,
}

/// Which of several paths was taken, given that one was.
pub(crate) enum Decision {
    Arm(usize),
    Split(Term, Box<[Decision; 2]>),
}

impl Path {
    pub(crate) const START: Self = Self(0);
}

impl<'t> Paths<'t> {
    pub(crate) fn new(d: &'t Terms) -> Self {
        let always = d.truth(true);
        Self { d, nodes: vec![Node { parent: Path::START, literal: always, condition: always, depth: 0 }] }
    }

    fn node(&self, path: Path) -> &Node {
        &self.nodes[path.0 as usize]
    }

    pub(crate) fn condition(&self, path: Path) -> Term {
        self.node(path).condition
    }

    pub(crate) fn is_dead(&self, path: Path) -> bool {
        self.d.known_truth(self.condition(path)) == Some(false)
    }

    pub(crate) fn extend(&mut self, path: Path, literal: Term) -> Path {
        let condition = self.d.and(self.condition(path), literal);
        if condition == self.condition(path) {
            return path;
        }
        self.nodes.push(Node { parent: path, literal, condition, depth: self.node(path).depth + 1 });
        Path(self.nodes.len() as u32 - 1)
    }

    /// The conditions of `path` and of each path that it extends.
    pub(crate) fn prefixes(&self, path: Path) -> impl Iterator<Item = Term> {
        let up = |&path: &Path| (path != Path::START).then(|| self.node(path).parent);
        std::iter::successors(Some(path), up).map(|path| self.condition(path))
    }

    /// The conditions by which `path` extends `prefix`.
    pub(crate) fn literals(&self, prefix: Path, path: Path) -> Vec<Term> {
        let steps = std::iter::successors(Some(path), |&path| Some(self.node(path).parent));
        let steps = steps.take_while(|&path| path != prefix && path != Path::START);
        let mut literals: Vec<_> = steps.map(|path| self.node(path).literal).collect();
        literals.reverse();
        literals
    }

    /// The union of exclusive paths. The decision looks only at what came after they parted, so a phi
    /// gives the same term as the selects that it could become.
    pub(crate) fn join(&mut self, paths: &[Path]) -> (Path, Decision) {
        let mut common = paths[0];
        for &(mut other) in &paths[1..] {
            while common != other {
                let deeper =
                    if self.node(common).depth > self.node(other).depth { &mut common } else { &mut other };
                *deeper = self.node(*deeper).parent;
            }
        }
        let suffixes: Vec<_> = paths.iter().map(|&path| self.literals(common, path)).collect();
        let (decision, taken) = decide(self.d, suffixes.iter().map(Vec::as_slice).enumerate().collect());
        (self.extend(common, taken), decision)
    }
}

/// The decision among arms with these remaining literals, and the condition that one is taken.
fn decide(d: &Terms, arms: Vec<(usize, &[Term])>) -> (Decision, Term) {
    if let Some(&(arm, literals)) = arms.iter().find(|(_, literals)| arms.len() == 1 || literals.is_empty()) {
        return (Decision::Arm(arm), d.all(literals.iter().copied()));
    }
    let mut groups: Vec<(Term, Vec<_>)> = Vec::new();
    for (arm, literals) in arms {
        match groups.iter_mut().find(|(first, _)| *first == literals[0]) {
            Some((_, members)) => members.push((arm, &literals[1..])),
            None => groups.push((literals[0], vec![(arm, &literals[1..])])),
        }
    }
    let binary = matches!(&groups[..], [(a, _), (b, _)] if *a == d.not(*b));
    let groups = groups.into_iter().map(|(literal, members)| {
        let (decision, rest) = decide(d, members);
        (literal, decision, d.and(literal, rest))
    });
    let joined = groups.rev().reduce(|(_, otherwise, others), (literal, then, taken)| {
        let condition = if binary { literal } else { taken };
        (literal, Decision::Split(condition, Box::new([then, otherwise])), d.or(taken, others))
    });
    joined.map(|(_, decision, taken)| (decision, taken)).expect("there is an arm")
}

impl Decision {
    /// The value that the arm taken gives.
    pub(crate) fn choose<T>(&self, arm: &impl Fn(usize) -> T, ite: &mut impl FnMut(Term, T, T) -> T) -> T {
        match self {
            Self::Arm(index) => arm(*index),
            Self::Split(condition, arms) => {
                let (then, otherwise) = (arms[0].choose(arm, ite), arms[1].choose(arm, ite));
                ite(*condition, then, otherwise)
            }
        }
    }
}
