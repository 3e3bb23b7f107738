//! Whether regrouping can change the sign of a zero.

use std::collections::BTreeSet;

use bezoar_num::{Concrete, Domain};
use bezoar_sem::{Library, Operation};
use bezoar_smt::Term;
use rustc_hash::FxHashMap;

use super::graph::{Node, Region};

/// The sign of a product: the parity of some leaves' signs, negated or not.
type Parity = (BTreeSet<Term>, bool);

/// When a result that is zero is -0.
#[derive(Clone, PartialEq, Eq)]
enum Negative {
    /// The result has this sign whether it is zero or not.
    Product(Parity),
    /// The result is a constant other than zero, with this sign.
    Constant(bool),
    /// When all of these summands are negative.
    Sum(BTreeSet<Parity>),
    Never,
}

/// Whether the two regions, which are equal as reals, plainly give zeros of the same sign.
pub(super) fn keeps_sign(source: &Region, target: &Region) -> bool {
    let summands = |region| sign(region).map(|negative| negative.summands());
    summands(source).is_some_and(|source| Some(source) == summands(target))
}

impl Negative {
    /// `None` stands for never.
    fn summands(self) -> Option<BTreeSet<Parity>> {
        let all = match self {
            Self::Product(parity) => [parity].into(),
            Self::Sum(all) => all,
            Self::Constant(_) | Self::Never => return None,
        };
        let is_possible = |(signs, negated): &Parity| match signs.is_empty() {
            true => *negated,
            false => !all.contains(&(signs.clone(), !negated)),
        };
        all.iter()
            .all(is_possible)
            .then(|| all.iter().filter(|(signs, _)| !signs.is_empty()).cloned().collect())
    }

    fn plus(self, other: Self) -> Self {
        self.summands().zip(other.summands()).map_or(Self::Never, |(a, b)| Self::Sum(&a | &b))
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Constant(false), other) | (other, Self::Constant(false)) => other,
            (Self::Constant(true), Self::Constant(true)) => Self::Constant(false),
            (Self::Constant(true), Self::Product((signs, negated)))
            | (Self::Product((signs, negated)), Self::Constant(true)) => Self::Product((signs, !negated)),
            (Self::Product((a, x)), Self::Product((b, y))) => Self::Product((&a ^ &b, x != y)),
            _ => return None,
        })
    }
}

fn sign(region: &Region) -> Option<Negative> {
    let (graph, format) = (region.graph, region.format);
    let mut signs = FxHashMap::<Term, Negative>::default();
    let operand = |signs: &FxHashMap<Term, Negative>, term| {
        signs.get(&term).cloned().unwrap_or_else(|| {
            let key = graph.key(format, term);
            let (sign, negated) = graph.sign(key);
            match graph.terms.known(&key).is_some_and(|value| !format.on(&Concrete).is_zero(&value)) {
                true => Negative::Constant(negated),
                false => Negative::Product((sign.into_iter().collect(), negated)),
            }
        })
    };
    for (term, node) in region.nodes() {
        let result = of_node(region, node, |index| operand(&signs, node.operands[index]))?;
        signs.insert(term, result);
    }
    Some(operand(&signs, region.root))
}

fn of_node(region: &Region, node: &Node, operand: impl Fn(usize) -> Negative) -> Option<Negative> {
    let positive = Negative::Product(Parity::default());
    match node.operation {
        Operation::Negate => operand(0).times(Negative::Constant(true)),
        Operation::Add => Some(operand(0).plus(operand(1))),
        Operation::Sub => Some(operand(0).plus(operand(1).times(Negative::Constant(true))?)),
        Operation::Mul | Operation::Div => operand(0).times(operand(1)),
        Operation::Fma | Operation::MulAdd => Some(operand(0).times(operand(1))?.plus(operand(2))),
        Operation::Sqrt | Operation::Fence => Some(operand(0)),
        Operation::Abs | Operation::Library(Library::Exp | Library::Exp2 | Library::Exp10) => Some(positive),
        Operation::Library(Library::Pow | Library::PowI) => {
            let exponent = region.graph.terms.known(&node.operands[1])?;
            let is_odd = match node.operation.takes_integer() {
                true => exponent.bit(0),
                false => {
                    let (significand, scale) = region.format.decompose(&exponent);
                    significand != 0 && scale + significand.trailing_zeros() as i32 == 0
                }
            };
            Some(if is_odd { operand(0) } else { positive })
        }
        _ => None,
    }
}
