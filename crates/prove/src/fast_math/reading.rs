//! A region of arithmetic, read as a real number.

use bezoar_num::{Concrete, Domain, Format};
use bezoar_sem::{Library, Operation};
use bezoar_smt::Term;
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

use super::functions::Conditions;
use super::graph::{Node, Region};
use super::real::{Atom, Coefficient, Monomial, Real, rational};

/// A region's value, and where it has one.
pub(super) struct Reading {
    pub(super) value: Real,
    pub(super) conditions: Conditions,
}

/// Reads `region`, whose constants may have been through so many `roundings`.
pub(super) fn read(region: &Region, roundings: usize) -> Option<Reading> {
    // A function's operand is compared by structure, so its constants must be exact.
    let has_functions = region.nodes().any(|(_, node)| node.is_function());
    let mut reader = Reader {
        region,
        roundings: if has_functions { 0 } else { roundings },
        values: FxHashMap::default(),
        conditions: Conditions::default(),
    };
    for (term, node) in region.nodes() {
        let value = reader.node(node)?;
        reader.values.insert(term, value);
    }
    Some(Reading { value: reader.operand(region.root)?, conditions: reader.conditions })
}

struct Reader<'r> {
    region: &'r Region<'r>,
    roundings: usize,
    values: FxHashMap<Term, Real>,
    conditions: Conditions,
}

impl Reader<'_> {
    fn operand(&self, term: Term) -> Option<Real> {
        self.values.get(&term).cloned().or_else(|| self.leaf(self.region.format, term))
    }

    fn leaf(&self, format: Format, term: Term) -> Option<Real> {
        let (graph, f) = (self.region.graph, format.on(self.region.graph.terms));
        let key = graph.key(format, term);
        if let Some(value) = graph.terms.known(&key) {
            let coefficient = || Coefficient::rounded_to(format, &value, self.roundings);
            return format
                .on(&Concrete)
                .is_finite(&value)
                .then(|| Real::single(Monomial::default(), coefficient()));
        }
        let (sign, negated) = graph.sign(key);
        let size = Monomial::size(Atom::Leaf(f.magnitude(&key)), rational(1, 1));
        let value = Real::from(Monomial { signs: sign.map(Atom::Leaf).into_iter().collect(), ..size });
        Some(if negated { value.negated() } else { value })
    }

    fn node(&mut self, node: &Node) -> Option<Real> {
        let operands: Vec<Real> =
            node.floats().iter().map(|&term| self.operand(term)).collect::<Option<_>>()?;
        let (a, b) = (&operands[0], operands.get(1));
        match node.operation {
            Operation::Negate => Some(a.clone().negated()),
            Operation::Abs => a.abs(),
            Operation::Fence => Some(a.clone()),
            Operation::Add => Some(a.clone().plus(b?)),
            Operation::Sub => Some(b?.clone().negated().plus(a)),
            Operation::Mul => a.times(b?),
            Operation::Div => self.divide(a, b?),
            Operation::Fma | Operation::MulAdd => Some(a.times(b?)?.plus(&operands[2])),
            Operation::Sqrt => self.power(a, rational(1, 2).into()),
            Operation::Library(Library::PowI) => {
                let exponent = self.region.graph.terms.known(node.operands.last()?)?;
                self.power(a, num_rational::BigRational::from(exponent.to_signed()).into())
            }
            Operation::Library(Library::Pow) => self.power(a, b?.clone()),
            Operation::Library(function) => self.function(function, a),
            _ => None,
        }
    }

    fn divide(&mut self, a: &Real, b: &Real) -> Option<Real> {
        self.conditions.divisors.push(b.clone());
        a.times(&b.inverse()?)
    }

    fn power(&mut self, base: &Real, exponent: Real) -> Option<Real> {
        let (constant, rest) = exponent.clone().split_constant();
        if constant.is_negative() {
            self.conditions.divisors.push(base.clone());
        }
        if rest.0.is_empty() && !constant.is_integer() {
            self.conditions.positive.push(base.clone());
            return base.size_to(&exponent);
        }
        if base.abs().as_ref() == Some(base) && !rest.0.is_empty() {
            return base.size_to(&exponent);
        }
        // A negative base has whole powers only, so no other law holds for a variable exponent.
        let whole = base.power(&constant.is_integer().then(|| constant.to_integer())?)?;
        let Some((_, leading)) = rest.0.first_key_value() else { return Some(whole) };
        let power = |exponent| Real::from(Monomial::of(Atom::Pow(base.clone(), exponent)));
        whole.times(&if leading.centre.is_negative() {
            power(rest.negated()).inverse()?
        } else {
            power(rest)
        })
    }

    fn function(&mut self, function: Library, x: &Real) -> Option<Real> {
        let is_negated = x.0.first_key_value().is_some_and(|(_, leading)| leading.centre < Zero::zero());
        let angle = if is_negated { x.clone().negated() } else { x.clone() };
        let cos = Real::from(Monomial::of(Atom::Cos(angle.clone())));
        let sin = Real::exact(Monomial::of(Atom::Sin(angle)), rational(if is_negated { -1 } else { 1 }, 1));
        let radix = match function {
            Library::Exp2 | Library::Log2 => Real::log_of(2),
            Library::Exp10 | Library::Log10 => Real::log_of(10),
            _ => rational(1, 1).into(),
        };
        match function {
            Library::Sin => Some(sin),
            Library::Cos => Some(cos),
            Library::Tan => self.divide(&sin, &cos),
            Library::Exp | Library::Exp2 | Library::Exp10 => Some(x.times(&radix)?.exp()),
            Library::Log | Library::Log2 | Library::Log10 => {
                self.conditions.positive.push(x.clone());
                x.log()?.times(&radix.inverse()?)
            }
            _ => None,
        }
    }
}
