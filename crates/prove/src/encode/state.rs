//! What differs from path to path.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bezoar_ir::ValueId;
use bezoar_num::Domain;
use bezoar_sem::{Lane, Rejoin, Shape, Value};
use bezoar_smt::{Term, Terms};

use super::Encoder;
use super::log::Version;
use super::path::{Decision, Path};
use crate::inputs::{COUNT_WIDTH, Class};

/// A number that starts at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Register {
    /// Whether any code can reach the local object with this index.
    Public(usize),
    Alive(usize),
    /// The tags of the pointers that any code may have.
    PublicTags,
    OrderedCalls,
    Calls(Class),
    /// The calls that may have freed something.
    Frees,
    /// The side effects that were shown.
    Effects,
    Awaits(Rejoin),
}

#[derive(Clone)]
pub(crate) struct State {
    pub path: Path,
    pub memory: Version,
    pub(super) registers: Rc<BTreeMap<Register, Term>>,
    /// The values that outlive the trip that made them.
    pub carried: Rc<BTreeMap<ValueId, Value<Terms>>>,
}

impl State {
    pub(crate) fn start() -> Self {
        Self { path: Path::START, memory: Version::INITIAL, registers: Rc::default(), carried: Rc::default() }
    }

    pub(crate) fn get(&self, d: &Terms, register: Register) -> Term {
        self.registers.get(&register).copied().unwrap_or_else(|| match register {
            Register::Public(_) | Register::Alive(_) | Register::Awaits(_) => d.truth(false),
            Register::PublicTags => d.int(Shape::TAGS_WIDTH, 0),
            Register::OrderedCalls | Register::Calls(_) | Register::Frees | Register::Effects => {
                d.int(COUNT_WIDTH, 0)
            }
        })
    }

    pub(crate) fn update(&mut self, d: &Terms, register: Register, change: impl FnOnce(Term) -> Term) {
        let old = self.get(d, register);
        let new = change(old);
        if new != old {
            Rc::make_mut(&mut self.registers).insert(register, new);
        }
    }

    /// The local objects that may be public, each with its condition.
    pub(crate) fn public_locals(&self) -> impl Iterator<Item = (usize, Term)> + use<'_> {
        self.registers.iter().map_while(|(register, &when)| match register {
            Register::Public(index) => Some((*index, when)),
            _ => None,
        })
    }
}

impl Encoder<'_, '_> {
    /// The state after any of `states`, and which it was.
    pub(crate) fn join(&mut self, states: &[&State]) -> (State, Decision) {
        let d = self.d;
        let (path, decision) = self.paths.join(&states.iter().map(|state| state.path).collect::<Vec<_>>());
        let memory = decision
            .choose(&|arm| states[arm].memory, &mut |condition, a, b| self.log.choose(condition, a, b));
        let mut joined = State { path, memory, ..states[0].clone() };
        if states.iter().any(|state| !Rc::ptr_eq(&state.registers, &joined.registers)) {
            let registers: BTreeSet<_> =
                states.iter().flat_map(|state| state.registers.keys().copied()).collect();
            let merge = |register| {
                decision.choose(&|arm| states[arm].get(d, register), &mut |c, a, b| d.ite(c, &a, &b))
            };
            joined.registers =
                Rc::new(registers.into_iter().map(|register| (register, merge(register))).collect());
        }
        if states.iter().any(|state| !Rc::ptr_eq(&state.carried, &joined.carried)) {
            let everywhere =
                joined.carried.keys().filter(|id| states.iter().all(|state| state.carried.contains_key(id)));
            let merged =
                everywhere.map(|id| (*id, choose_value(d, &decision, |arm| &states[arm].carried[id])));
            joined.carried = Rc::new(merged.collect());
        }
        (joined, decision)
    }
}

pub(crate) fn choose_value<'v>(
    d: &Terms,
    decision: &Decision,
    arm: impl Fn(usize) -> &'v Value<Terms>,
) -> Value<Terms> {
    decision.choose(&|index| arm(index).clone(), &mut |condition, then, otherwise| {
        if then == otherwise {
            return then;
        }
        then.iter().zip(&otherwise).map(|(a, b)| Lane::ite(d, condition, a, b)).collect()
    })
}
