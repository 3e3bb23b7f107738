//! One move of local search: a wanted value is pushed down from a false conjunct to an input.

use bezoar_num::BinaryOp::{self, Add, And, Mul, Or, Sub, Xor};
use bezoar_num::{Bits, Relation, UnaryOp};
use smallvec::SmallVec;

use super::Simulation;
use crate::rewrite::odd_inverse;
use crate::term::{Cone, Op};

impl Simulation {
    /// Changes one input so that the conjunct at `position` is likelier to hold, and returns which.
    pub(super) fn repair(&mut self, cone: &Cone, mut position: usize) -> Option<usize> {
        let mut wanted = Bits::from_bool(true);
        loop {
            let args = cone.args(position);
            (position, wanted) = match cone.entries[position].op {
                Op::Constant => return None,
                Op::Variable => break,
                Op::Apply(_) if self.twins[position] == position => break,
                Op::Apply(_) if self.rng.bool() => (self.twins[position], wanted),
                op => {
                    let index = self.culprit(cone, position, &wanted)?;
                    (args[index], self.operand_for(op, args, index, &self.values[position].clone(), wanted))
                }
            };
        }
        self.values[position] = wanted;
        Some(position)
    }

    /// A random operand, of those whose change can bring the wanted value nearer.
    fn culprit(&mut self, cone: &Cone, position: usize, wanted: &Bits) -> Option<usize> {
        let (args, values) = (cone.args(position), &self.values);
        let missing = |bits: &Bits| !wanted.binary(And, &bits.unary(UnaryOp::Not)).is_zero();
        let mut offset = 0;
        let matters = |&index: &usize| {
            let (value, taken) = (&values[args[index]], 1 + usize::from(values[args[0]].is_zero()));
            offset += value.width();
            cone.entries[args[index]].op != Op::Constant
                && match cone.entries[position].op {
                    Op::And => missing(value) || !missing(&values[position]),
                    Op::Concat => *value != wanted.extract(offset - value.width(), value.width()),
                    Op::Ite => index == 0 || index == taken && values[args[3 - taken]] != *wanted,
                    _ => true,
                }
        };
        let candidates: SmallVec<[usize; 8]> = (0..args.len()).filter(matters).collect();
        self.rng.choice(candidates)
    }

    /// A value for operand `index` that takes the operation from `now` to `wanted`, or toward it.
    fn operand_for(&mut self, op: Op, args: &[usize], index: usize, now: &Bits, wanted: Bits) -> Bits {
        let own = self.values[args[index]].clone();
        let (width, other) = (own.width(), self.values[args[args.len() - 1 - index]].clone());
        let flips = now.binary(Xor, &wanted);
        let amount = || other.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        match op {
            Op::Not => wanted.unary(UnaryOp::Not),
            Op::And => own.binary(Or, &wanted).binary(Xor, &flips.binary(And, now)),
            Op::Xor => own.binary(Xor, &flips),
            Op::Sum => own.binary(Add, &divided(&wanted.binary(Sub, now), &self.values[args[index - 1]])),
            Op::Product if !other.is_zero() => divided(&wanted, &other),
            Op::Extract(low) => own.binary(Xor, &flips.zext(width).shl(low)),
            Op::Concat => {
                wanted.extract(args[..index].iter().map(|&part| self.values[part].width()).sum(), width)
            }
            Op::SignExtend => wanted.extract(0, width),
            Op::Ite if index == 0 => own.unary(UnaryOp::Not),
            Op::Ite => wanted,
            Op::Relation(relation) => self.related(relation, other, index == 0, wanted.bit(0)),
            Op::Binary(BinaryOp::Shl) if index == 0 => own.binary(Xor, &flips.lshr(amount())),
            Op::Binary(_) if op.is_shift() && index == 0 => own.binary(Xor, &flips.shl(amount())),
            Op::Binary(_) if op.is_shift() => Bits::new(width, self.rng.u32(..width).into()),
            Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv) if index == 0 => wanted.binary(Mul, &other),
            Op::Binary(BinaryOp::URem | BinaryOp::SRem) if index == 0 => {
                own.binary(Add, &wanted.binary(Sub, now))
            }
            _ => self.edge_value(width),
        }
    }

    /// A value for one side of a relation that gives it the wanted truth.
    fn related(&mut self, relation: Relation, other: Bits, is_left: bool, holds: bool) -> Bits {
        let width = other.width();
        let edges = [(); 3].map(|()| self.edge_value(width));
        let [next, previous] = [Add, Sub].map(|op| other.binary(op, &Bits::new(width, 1)));
        let fits = |value: &Bits| {
            holds == if is_left { value.relates(relation, &other) } else { other.relates(relation, value) }
        };
        let near = [next, other.clone(), previous];
        let first = if self.rng.bool() { near.iter().chain(&edges) } else { edges.iter().chain(&near) };
        first.into_iter().find(|value| fits(value)).unwrap_or(&edges[0]).clone()
    }
}

/// What gives `product` when multiplied by `factor`, if anything does.
fn divided(product: &Bits, factor: &Bits) -> Bits {
    let zeros = factor.trailing_zeros();
    product.lshr(zeros).binary(Mul, &odd_inverse(&factor.lshr(zeros)))
}
