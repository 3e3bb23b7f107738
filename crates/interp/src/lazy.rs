//! Numbers that may depend on undef.
//!
//! Such a number is kept as the computation that gives it, and each look runs that again with fresh
//! choices. That is exactly the set of values that the number stands for.

use std::cell::RefCell;

use bezoar_num::{BinaryOp, Bits, Concrete, Domain, FloatOp, Relation, UnaryOp};
use bezoar_sem::Lane;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Oracle;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Number {
    Known(Bits),
    Varying(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Truth {
    Known(bool),
    Varying(NodeId),
}

#[derive(Clone, Copy)]
enum Op {
    Undef,
    /// Its operand, with choices shared only with the nodes of the same use.
    Use(u32),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Relation(Relation),
    Float(FloatOp),
    Extract(u32),
    Concat,
    SignExtend,
    Ite,
}

struct Node {
    op: Op,
    width: u32,
    args: SmallVec<[Number; 2]>,
    /// A bound on the work of one look, in uses.
    weight: u32,
}

/// The domain of [`Number`]s.
#[derive(Default)]
pub(crate) struct Lazy {
    nodes: RefCell<Vec<Node>>,
}

impl Op {
    fn apply(self, width: u32, args: &[&Bits]) -> Bits {
        match self {
            Self::Undef | Self::Use(_) => unreachable!("a look makes the choices"),
            Self::Unary(op) => args[0].unary(op),
            Self::Binary(op) => args[0].binary(op, args[1]),
            Self::Relation(relation) => Bits::from_bool(args[0].relates(relation, args[1])),
            Self::Float(op) => op.apply(args),
            Self::Extract(low) => args[0].extract(low, width),
            Self::Concat => args[0].concat(args[1]),
            Self::SignExtend => args[0].sext(width),
            Self::Ite => args[if args[0].is_zero() { 2 } else { 1 }].clone(),
        }
    }
}

impl Number {
    pub(crate) fn known(&self) -> Option<&Bits> {
        match self {
            Self::Known(bits) => Some(bits),
            Self::Varying(_) => None,
        }
    }
}

impl Lazy {
    pub(crate) fn undef(&self, width: u32) -> Number {
        self.push(Node { op: Op::Undef, width, args: SmallVec::new(), weight: 1 })
    }

    /// A use of `lanes`, independent of every other.
    pub(crate) fn reuse(&self, lanes: &mut [Lane<Self>]) {
        let id = self.nodes.borrow().len() as u32;
        for lane in lanes.iter_mut().filter(|lane| self.varies(lane)) {
            *lane = lane.map(self, self, |part| match part {
                Number::Known(_) => part.clone(),
                Number::Varying(_) => self.node(Op::Use(id), self.width(part), &[part]),
            });
        }
    }

    #[inline]
    pub(crate) fn varies(&self, lane: &Lane<Self>) -> bool {
        let varies = |number: &Number| number.known().is_none();
        varies(&lane.bits)
            || matches!(lane.poison, Truth::Varying(_))
            || lane.provenance.as_ref().is_some_and(|origin| varies(&origin.object) || varies(&origin.tags))
    }

    pub(crate) fn weight(&self, number: &Number) -> u32 {
        match number {
            Number::Known(_) => 0,
            Number::Varying(id) => self.nodes.borrow()[id.0 as usize].weight,
        }
    }

    pub(crate) fn look<'a>(&'a self, oracle: &'a mut dyn Oracle) -> Look<'a> {
        Look { lazy: self, oracle, values: FxHashMap::default(), scopes: FxHashMap::default() }
    }

    fn push(&self, node: Node) -> Number {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Number::Varying(NodeId(nodes.len() as u32 - 1))
    }

    #[inline]
    fn compute<const N: usize>(&self, op: Op, width: impl FnOnce() -> u32, args: [&Number; N]) -> Number {
        if args.iter().all(|arg| arg.known().is_some()) {
            return Number::Known(op.apply(width(), &args.map(|arg| arg.known().expect("just tested"))));
        }
        self.node(op, width(), &args)
    }

    #[cold]
    fn node(&self, op: Op, width: u32, args: &[&Number]) -> Number {
        let weight = args
            .iter()
            .fold(u32::from(matches!(op, Op::Use(_))), |sum, arg| sum.saturating_add(self.weight(arg)));
        self.push(Node { op, width, args: args.iter().map(|&arg| arg.clone()).collect(), weight })
    }
}

/// One choice of every undef, seen through any number of values.
pub(crate) struct Look<'a> {
    lazy: &'a Lazy,
    oracle: &'a mut dyn Oracle,
    values: FxHashMap<(u32, NodeId), Bits>,
    /// The scope inside each use, by the scope around it. Within a scope a node has one value.
    scopes: FxHashMap<(u32, u32), u32>,
}

impl Look<'_> {
    pub(crate) fn number(&mut self, number: &Number) -> Bits {
        self.within(0, number)
    }

    pub(crate) fn lane(&mut self, lane: &Lane<Lazy>) -> Lane<Concrete> {
        lane.map(self.lazy, &Concrete, |part| self.number(part))
    }

    fn within(&mut self, scope: u32, number: &Number) -> Bits {
        let id = match number {
            Number::Known(bits) => return bits.clone(),
            Number::Varying(id) => *id,
        };
        if let Some(value) = self.values.get(&(scope, id)) {
            return value.clone();
        }
        let nodes = self.lazy.nodes.borrow();
        let Node { op, width, args, .. } = &nodes[id.0 as usize];
        let value = match *op {
            Op::Undef => self.oracle.undef(*width),
            Op::Use(this) => {
                let fresh = self.scopes.len() as u32 + 1;
                let inner = *self.scopes.entry((scope, this)).or_insert(fresh);
                self.within(inner, &args[0])
            }
            op => {
                let values: SmallVec<[Bits; 3]> = args.iter().map(|arg| self.within(scope, arg)).collect();
                op.apply(*width, &values.iter().collect::<SmallVec<[_; 3]>>())
            }
        };
        self.values.insert((scope, id), value.clone());
        value
    }
}

impl Domain for Lazy {
    type Bits = Number;
    type Bool = Truth;

    fn constant(&self, value: &Bits) -> Number {
        Number::Known(value.clone())
    }

    fn width(&self, a: &Number) -> u32 {
        match a {
            Number::Known(bits) => bits.width(),
            Number::Varying(id) => self.nodes.borrow()[id.0 as usize].width,
        }
    }

    fn unary(&self, op: UnaryOp, a: &Number) -> Number {
        self.compute(Op::Unary(op), || self.width(a), [a])
    }

    fn binary(&self, op: BinaryOp, a: &Number, b: &Number) -> Number {
        self.compute(Op::Binary(op), || self.width(a), [a, b])
    }

    fn relates(&self, relation: Relation, a: &Number, b: &Number) -> Truth {
        self.bit(&self.compute(Op::Relation(relation), || 1, [a, b]), 0)
    }

    fn float(&self, op: FloatOp, operands: &[&Number]) -> Number {
        match operands.iter().map(|operand| operand.known()).collect::<Option<SmallVec<[_; 3]>>>() {
            Some(known) => Number::Known(op.apply(&known)),
            None => self.node(Op::Float(op), op.result_width(), operands),
        }
    }

    fn extract(&self, a: &Number, low: u32, width: u32) -> Number {
        self.compute(Op::Extract(low), || width, [a])
    }

    fn concat(&self, high: &Number, low: &Number) -> Number {
        self.compute(Op::Concat, || self.width(high) + self.width(low), [high, low])
    }

    fn zext(&self, a: &Number, width: u32) -> Number {
        self.extract(a, 0, width)
    }

    fn sext(&self, a: &Number, width: u32) -> Number {
        self.compute(Op::SignExtend, || width, [a])
    }

    fn ite(&self, condition: Truth, then: &Number, otherwise: &Number) -> Number {
        match condition {
            Truth::Known(false) => otherwise.clone(),
            Truth::Varying(id) if then != otherwise => {
                self.node(Op::Ite, self.width(then), &[&Number::Varying(id), then, otherwise])
            }
            _ => then.clone(),
        }
    }

    fn truth(&self, value: bool) -> Truth {
        Truth::Known(value)
    }

    fn not(&self, a: Truth) -> Truth {
        match a {
            Truth::Known(value) => Truth::Known(!value),
            Truth::Varying(id) => self.bit(&self.bit_not(&Number::Varying(id)), 0),
        }
    }

    fn and(&self, a: Truth, b: Truth) -> Truth {
        match (a, b) {
            (Truth::Known(false), _) | (_, Truth::Known(true)) => a,
            (_, Truth::Known(false)) | (Truth::Known(true), _) => b,
            _ => self.bit(&self.bit_and(&self.to_bit(a), &self.to_bit(b)), 0),
        }
    }

    fn to_bit(&self, a: Truth) -> Number {
        match a {
            Truth::Known(value) => Number::Known(Bits::from_bool(value)),
            Truth::Varying(id) => Number::Varying(id),
        }
    }

    fn bit(&self, a: &Number, index: u32) -> Truth {
        match a {
            Number::Known(bits) => Truth::Known(bits.bit(index)),
            Number::Varying(id) if self.width(a) == 1 => Truth::Varying(*id),
            Number::Varying(_) => self.bit(&self.extract(a, index, 1), 0),
        }
    }

    fn known(&self, a: &Number) -> Option<Bits> {
        a.known().cloned()
    }

    fn known_truth(&self, a: Truth) -> Option<bool> {
        match a {
            Truth::Known(value) => Some(value),
            Truth::Varying(_) => None,
        }
    }
}
