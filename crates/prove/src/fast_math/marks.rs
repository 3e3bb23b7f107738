//! Marks: applications that stand for their first operand, and keep a record of how it was computed.
//! The record survives when terms are copied for another use of undef, or pass through memory.

use bezoar_ir::Flags;
use bezoar_num::{Domain, Format};
use bezoar_sem::{Arithmetic, Lane, Operation};
use bezoar_smt::{Function, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    /// Applied to the result and the operands, of which the last has this width.
    Value(Operation, Format, Flags, u32),
    /// Applied to the result's poison and its marked value, which has this format.
    Poison(Format),
}

/// What a mark stands for.
pub(super) enum Mark {
    Value(Node),
    Poison { poison: Term, of: Term },
}

#[derive(Default)]
pub(crate) struct Marks {
    functions: FxHashMap<Kind, Function>,
    kinds: FxHashMap<Function, Kind>,
}

impl Marks {
    pub(crate) fn mark(
        &mut self,
        terms: &Terms,
        arithmetic: Arithmetic<Terms>,
        result: Lane<Terms>,
    ) -> Lane<Terms> {
        let Arithmetic { operation, format, flags, operands } = arithmetic;
        let args: SmallVec<[Term; 4]> =
            [result.bits].into_iter().chain(operands.iter().map(|lane| lane.bits)).collect();
        let kind = Kind::Value(operation, format, flags, terms.width(&args[operands.len()]));
        let bits = terms.apply(self.function(terms, kind, format.width()), &args);
        Lane::new(bits, terms.apply(self.function(terms, Kind::Poison(format), 1), &[result.poison, bits]))
    }

    fn function(&mut self, terms: &Terms, kind: Kind, width: u32) -> Function {
        let function = *self.functions.entry(kind).or_insert_with(|| terms.function(width));
        self.kinds.insert(function, kind);
        function
    }

    /// The marks below `roots`, each after those that it contains.
    pub(super) fn find(&self, terms: &Terms, roots: &[Term]) -> Vec<(Term, Mark)> {
        let read = |term| {
            let (function, args) = terms.as_application(term)?;
            Some(match *self.kinds.get(&function)? {
                Kind::Value(operation, format, flags, _) => Mark::Value(Node {
                    operation,
                    format,
                    flags,
                    result: args[0],
                    operands: args[1..].into(),
                }),
                Kind::Poison(_) => Mark::Poison { poison: args[0], of: args[1] },
            })
        };
        terms.reachable(roots).into_iter().filter_map(|term| Some((term, read(term)?))).collect()
    }
}
