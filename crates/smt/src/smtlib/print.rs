//! The text of a query, in the logic `QF_UFBV`.

use std::fmt::{self, Display};

use bezoar_num::{BinaryOp, Relation, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::Op;
use crate::{Term, Terms, float};

/// A script that ends in `check-sat`. Every term is a named bit-vector.
pub(super) struct Script<'a> {
    terms: &'a Terms,
    conjuncts: &'a [Term],
    /// Each term comes after all that its definition names.
    order: Vec<Term>,
    /// The circuit of each float operation.
    circuits: FxHashMap<Term, Term>,
}

impl<'a> Script<'a> {
    pub(super) fn new(terms: &'a Terms, conjuncts: &'a [Term]) -> Self {
        let mut script = Self { terms, conjuncts, order: Vec::new(), circuits: FxHashMap::default() };
        script.include(conjuncts, &mut FxHashSet::default());
        script
    }

    fn include(&mut self, roots: &[Term], listed: &mut FxHashSet<Term>) {
        for term in self.terms.reachable_until(roots, |term| listed.contains(&term)) {
            if let Some((op, operands)) = self.terms.as_float(term) {
                let circuit = float::lower(self.terms, op, &operands);
                self.circuits.insert(term, circuit);
                self.include(&[circuit], listed);
            }
            self.order.extend(listed.insert(term).then_some(term));
        }
    }

    /// The variables and applications.
    pub(super) fn unknowns(&self) -> Vec<Term> {
        self.order
            .iter()
            .copied()
            .filter(|&term| matches!(self.terms.op(term), Op::Variable | Op::Apply(_)))
            .collect()
    }

    /// The command that asks for the values of [`Self::unknowns`].
    pub(super) fn value_request(&self) -> String {
        let names: Vec<String> = self.unknowns().iter().map(Term::to_string).collect();
        if names.is_empty() { String::new() } else { format!("(get-value ({}))\n", names.join(" ")) }
    }

    fn sort(&self, term: Term) -> String {
        format!("(_ BitVec {})", self.terms.width_of(term))
    }

    fn body(&self, term: Term) -> String {
        let (terms, args, width) = (self.terms, self.terms.children(term), self.terms.width_of(term));
        let names = || args.iter().map(Term::to_string);
        match terms.op(term) {
            Op::Variable => unreachable!("a variable is declared"),
            Op::Constant => number(terms.unsigned_bounds(term).0.to_unsigned(), width),
            Op::Apply(function) if args.is_empty() => function.to_string(),
            Op::Apply(function) => format!("({function} {})", names().collect::<Vec<_>>().join(" ")),
            Op::Not => format!("(bvnot {})", args[0]),
            Op::And => chain("bvand", names()),
            Op::Xor => chain("bvxor", names()),
            Op::Product => chain("bvmul", names()),
            Op::Sum => chain(
                "bvadd",
                names()
                    .take(1)
                    .chain(args[1..].chunks(2).map(|pair| format!("(bvmul {} {})", pair[0], pair[1]))),
            ),
            Op::Unary(op) => unary(op, args[0], width),
            Op::Binary(op) => chain(binary(op), names()),
            Op::Relation(op) => {
                format!("(ite {} #b1 #b0)", relation(op, args[0], args[1], terms.width_of(args[0])))
            }
            Op::Extract(low) => format!("((_ extract {} {low}) {})", low + width - 1, args[0]),
            Op::Concat => chain("concat", names().rev()),
            Op::SignExtend => format!("((_ sign_extend {}) {})", width - terms.width_of(args[0]), args[0]),
            Op::Ite => format!("(ite (= {} #b1) {} {})", args[0], args[1], args[2]),
            Op::Float(_) => self.circuits[&term].to_string(),
        }
    }
}

impl Display for Script<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_functions = self.order.iter().any(|&term| matches!(self.terms.op(term), Op::Apply(_)));
        writeln!(f, "(set-logic {})", if has_functions { "QF_UFBV" } else { "QF_BV" })?;
        let mut declared = FxHashSet::default();
        for &term in &self.order {
            if let Some((function, args)) = self.terms.as_application(term)
                && declared.insert(function)
            {
                let sorts: Vec<String> = args.iter().map(|&arg| self.sort(arg)).collect();
                writeln!(f, "(declare-fun {function} ({}) {})", sorts.join(" "), self.sort(term))?;
            }
            match self.terms.op(term) {
                Op::Variable => writeln!(f, "(declare-fun {term} () {})", self.sort(term))?,
                _ => writeln!(f, "(define-fun {term} () {} {})", self.sort(term), self.body(term))?,
            }
        }
        self.conjuncts.iter().try_for_each(|conjunct| writeln!(f, "(assert (= {conjunct} #b1))"))?;
        writeln!(f, "(check-sat)")
    }
}

fn number(value: impl Display, width: u32) -> String {
    format!("(_ bv{value} {width})")
}

/// Applies a binary operator from the left.
fn chain(operator: &str, operands: impl Iterator<Item = String>) -> String {
    let operands: Vec<String> = operands.collect();
    let closings: String = operands[1..].iter().map(|operand| format!(" {operand})")).collect();
    format!("{}{}{closings}", format!("({operator} ").repeat(operands.len() - 1), operands[0])
}

fn unary(op: UnaryOp, a: Term, width: u32) -> String {
    let bits = (0..width).map(|index| format!("((_ extract {index} {index}) {a})"));
    let first_set = |bits: &mut dyn Iterator<Item = String>| {
        let tests: String = bits
            .enumerate()
            .map(|(count, bit)| format!("(ite (= {bit} #b1) {} ", number(count, width)))
            .collect();
        format!("{tests}{}{}", number(width, width), ")".repeat(width as usize))
    };
    match op {
        UnaryOp::Not => format!("(bvnot {a})"),
        UnaryOp::Neg => format!("(bvneg {a})"),
        UnaryOp::CountOnes => {
            chain("bvadd", bits.map(|bit| format!("((_ zero_extend {}) {bit})", width - 1)))
        }
        UnaryOp::LeadingZeros => first_set(&mut bits.rev()),
        UnaryOp::TrailingZeros => first_set(&mut { bits }),
        UnaryOp::ReverseBits => chain("concat", bits),
    }
}

fn binary(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "bvadd",
        BinaryOp::Sub => "bvsub",
        BinaryOp::Mul => "bvmul",
        BinaryOp::UDiv => "bvudiv",
        BinaryOp::SDiv => "bvsdiv",
        BinaryOp::URem => "bvurem",
        BinaryOp::SRem => "bvsrem",
        BinaryOp::And => "bvand",
        BinaryOp::Or => "bvor",
        BinaryOp::Xor => "bvxor",
        BinaryOp::Shl => "bvshl",
        BinaryOp::LShr => "bvlshr",
        BinaryOp::AShr => "bvashr",
    }
}

fn relation(relation: Relation, a: Term, b: Term, width: u32) -> String {
    let (op, extension, extra) = match relation {
        Relation::Eq => return format!("(= {a} {b})"),
        Relation::Ult => return format!("(bvult {a} {b})"),
        Relation::Slt => return format!("(bvslt {a} {b})"),
        Relation::UAddOverflows => ("bvadd", "zero_extend", 1),
        Relation::SAddOverflows => ("bvadd", "sign_extend", 1),
        Relation::SSubOverflows => ("bvsub", "sign_extend", 1),
        Relation::UMulOverflows => ("bvmul", "zero_extend", width),
        Relation::SMulOverflows => ("bvmul", "sign_extend", width),
    };
    let wide = format!("(_ {extension} {extra})");
    format!("(distinct ({op} ({wide} {a}) ({wide} {b})) ({wide} ({op} {a} {b})))")
}
