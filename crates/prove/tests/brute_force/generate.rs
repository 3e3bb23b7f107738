//! Random functions, and near twins of them.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    /// The parameters come first, and then the steps.
    Value(usize),
    Constant(u8),
    Undef,
    Poison,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Binary {
        op: &'static str,
        a: Operand,
        b: Operand,
    },
    /// A comparison of `a` and `b` that chooses an arm, by a `select` or by a `branch` and a phi.
    Choose {
        predicate: &'static str,
        a: Operand,
        b: Operand,
        arms: [Operand; 2],
        branch: bool,
    },
    Freeze(Operand),
    /// A store to a stack slot, and a load from it.
    Spill(Operand),
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub width: u32,
    /// Whether each parameter is `noundef`.
    pub params: Vec<bool>,
    /// The last gives the result.
    pub steps: Vec<Step>,
}

const OPS: &[&str] = &[
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "udiv",
    "udiv exact",
    "sdiv",
    "urem",
    "srem",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "and",
    "or",
    "or disjoint",
    "xor",
];
const PREDICATES: &[&str] = &["eq", "ne", "ult", "ule", "slt", "sge"];

fn operand(rng: &mut Rng, width: u32, values: usize) -> Operand {
    match rng.u8(..20) {
        0..=1 => Operand::Undef,
        2 => Operand::Poison,
        3..=6 => Operand::Constant(rng.u8(..1 << width)),
        7..=12 => Operand::Value(values - 1),
        _ => Operand::Value(rng.usize(..values)),
    }
}

fn step(rng: &mut Rng, width: u32, values: usize) -> Step {
    let [a, b, then, otherwise] = [(); 4].map(|()| operand(rng, width, values));
    match rng.u8(..11) {
        10 => Step::Spill(a),
        0..=1 => Step::Freeze(a),
        2..=4 => Step::Choose {
            predicate: rng.choice(PREDICATES).unwrap(),
            a,
            b,
            arms: [then, otherwise],
            branch: rng.u8(..3) == 0,
        },
        _ => Step::Binary { op: rng.choice(OPS).unwrap(), a, b },
    }
}

fn mutate(rng: &mut Rng, function: &mut Function) {
    let index = rng.usize(..function.steps.len());
    let (width, values) = (function.width, function.params.len() + index);
    let other = operand(rng, width, values);
    match (&mut function.steps[index], rng.u8(..5)) {
        (whole, 0) => *whole = step(rng, width, values),
        (Step::Binary { op, .. }, 1) => {
            *op = rng.choice(OPS.iter().filter(|it| it[..2] == op[..2]).collect::<Vec<_>>()).unwrap()
        }
        (Step::Binary { a, b, .. }, 2) => std::mem::swap(a, b),
        (Step::Choose { branch, .. }, 1 | 2) => *branch = !*branch,
        (whole @ Step::Freeze(_), 1 | 2) => {
            *whole = Step::Binary { op: "or", a: other, b: Operand::Constant(0) }
        }
        (Step::Choose { arms: [a, _], .. }, 3)
        | (Step::Binary { a, .. } | Step::Choose { a, .. } | Step::Freeze(a) | Step::Spill(a), _) => {
            *a = other
        }
    }
}

pub(crate) fn pair(seed: u64) -> (Function, Function) {
    let rng = &mut Rng::with_seed(seed);
    let width = rng.u32(1..=4);
    let params: Vec<_> = (0..if width > 2 { 1 } else { 2 }).map(|_| rng.u8(..3) == 0).collect();
    let steps = (0..rng.usize(1..=4)).map(|index| step(rng, width, params.len() + index)).collect();
    let source = Function { width, params, steps };
    let mut target = source.clone();
    (0..rng.usize(1..=2)).for_each(|_| mutate(rng, &mut target));
    if rng.bool() { (source, target) } else { (target, source) }
}

impl Function {
    pub(crate) fn text(&self, name: &str) -> String {
        let ty = format!("i{}", self.width);
        let show = |operand| match operand {
            Operand::Value(index) => format!("%v{index}"),
            Operand::Constant(value) => value.to_string(),
            Operand::Undef => "undef".to_owned(),
            Operand::Poison => "poison".to_owned(),
        };
        let param = |(index, &noundef)| format!("{ty} {}%v{index}", if noundef { "noundef " } else { "" });
        let params: Vec<_> = self.params.iter().enumerate().map(param).collect();
        let mut text = format!("define {ty} @{name}({}) {{\n", params.join(", "));
        for (n, step) in (self.params.len()..).zip(&self.steps) {
            match *step {
                Step::Binary { op, a, b } => writeln!(text, "  %v{n} = {op} {ty} {}, {}", show(a), show(b)),
                Step::Spill(a) => writeln!(
                    text,
                    "  %s{n} = alloca {ty}\n  store {ty} {}, ptr %s{n}\n  %v{n} = load {ty}, ptr %s{n}",
                    show(a)
                ),
                Step::Freeze(a) => writeln!(text, "  %v{n} = freeze {ty} {}", show(a)),
                Step::Choose { predicate, a, b, arms, branch } => {
                    let [then, otherwise] = arms.map(show);
                    let choice = match branch {
                        true => format!(
                            "br i1 %c{n}, label %t{n}, label %f{n}\nt{n}: br label %j{n}\nf{n}: br label %j{n}\n\
                             j{n}: %v{n} = phi {ty} [{then}, %t{n}], [{otherwise}, %f{n}]"
                        ),
                        false => format!("%v{n} = select i1 %c{n}, {ty} {then}, {ty} {otherwise}"),
                    };
                    writeln!(text, "  %c{n} = icmp {predicate} {ty} {}, {}\n  {choice}", show(a), show(b))
                }
            }
            .unwrap();
        }
        text + &format!("  ret {ty} %v{}\n}}\n", self.params.len() + self.steps.len() - 1)
    }
}
