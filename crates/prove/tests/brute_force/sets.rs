//! LLVM 22's rules on explicit sets of values. It shares no code with the rules that it checks.

use crate::generate::{Function, Operand, Step};

/// A bit for each value, and one for poison.
type Set = u32;
const POISON: u8 = 16;

fn members(set: Set) -> impl Iterator<Item = u8> + Clone {
    (0..=POISON).filter(move |member| set >> member & 1 == 1)
}

fn signed(width: u32, value: u8) -> i32 {
    i32::from(value) << (32 - width) >> (32 - width)
}

/// One member of the result, or `None` for UB.
fn binary(width: u32, op: &str, a: u8, b: u8) -> Option<u8> {
    let (name, flag) = op.split_once(' ').unwrap_or((op, ""));
    let (ua, ub, sa, sb, least) =
        (i32::from(a), i32::from(b), signed(width, a), signed(width, b), -1 << (width - 1));
    let divides = name.ends_with("div") || name.ends_with("rem");
    if divides && (b == 0 || b == POISON || name.starts_with('s') && sb == -1 && (a == POISON || sa == least))
    {
        return None;
    }
    if a == POISON || b == POISON || name.contains("sh") && u32::from(b) >= width {
        return Some(POISON);
    }
    let exactly = |a: i32, b: i32| match name {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "udiv" | "sdiv" => a / b,
        "urem" | "srem" => a % b,
        "shl" => a << ub,
        "lshr" | "ashr" => a >> ub,
        "and" => a & b,
        "or" => a | b,
        _ => a ^ b,
    };
    let result = if matches!(name, "sdiv" | "srem" | "ashr") { exactly(sa, sb) } else { exactly(ua, ub) };
    let broken = match (flag, name) {
        ("nuw", _) => !(0..1 << width).contains(&result),
        ("nsw", _) => !(least..-least).contains(&exactly(sa, sb)),
        ("exact", "udiv") => ua % ub != 0,
        ("exact", _) => result << ub != ua,
        ("disjoint", _) => a & b != 0,
        _ => false,
    };
    Some(if broken { POISON } else { result.rem_euclid(1 << width) as u8 })
}

fn compare(width: u32, predicate: &str, a: u8, b: u8) -> u8 {
    let holds = match predicate {
        "eq" => a == b,
        "ne" => a != b,
        "ult" => a < b,
        "ule" => a <= b,
        "slt" => signed(width, a) < signed(width, b),
        _ => signed(width, a) >= signed(width, b),
    };
    if a == POISON || b == POISON { POISON } else { holds.into() }
}

/// The result of each run that goes on from `values`, or `None` if one has UB.
fn results(function: &Function, values: &[Set]) -> Option<Vec<Set>> {
    let Some(step) = function.steps.get(values.len() - function.params.len()) else {
        return Some(vec![values[values.len() - 1]]);
    };
    let (width, all) = (function.width, (1 << (1 << function.width)) - 1);
    let set = |operand| match operand {
        Operand::Value(index) => values[index],
        Operand::Constant(value) => 1 << value,
        Operand::Undef => all,
        Operand::Poison => 1 << POISON,
    };
    let pairs = |a, b| members(set(a)).flat_map(move |a| members(set(b)).map(move |b| (a, b)));
    let outcomes: Vec<Set> = match *step {
        Step::Binary { op, a, b } => {
            vec![pairs(a, b).try_fold(0, |set, (a, b)| Some(set | 1 << binary(width, op, a, b)?))?]
        }
        Step::Freeze(a) => {
            members(if set(a) >> POISON == 1 { all } else { set(a) }).map(|member| 1 << member).collect()
        }
        Step::Choose { predicate, a, b, arms, branch } => {
            let conditions = pairs(a, b).fold(0, |set, (a, b)| set | 1 << compare(width, predicate, a, b));
            if branch && !matches!(conditions, 0b01 | 0b10) {
                return None;
            }
            let arm = |condition| {
                if condition == POISON { 1 << POISON } else { set(arms[usize::from(condition == 0)]) }
            };
            vec![members(conditions).map(arm).fold(0, |a, b| a | b)]
        }
    };
    let runs = outcomes.into_iter().map(|outcome| results(function, &[values, &[outcome]].concat()));
    Some(runs.collect::<Option<Vec<_>>>()?.concat())
}

/// The arguments of a parameter: every value, with any bits undef, and poison.
fn arguments(width: u32, noundef: bool) -> Vec<Set> {
    let values = 0..1u8 << width;
    let cube = |(base, mask): (u8, u8)| {
        values.clone().filter(|value| value & !mask == base).fold(0, |set, value| set | 1 << value)
    };
    let cubes = values.clone().flat_map(|base| values.clone().map(move |mask| (base, mask)));
    let cubes = cubes.filter(|&(base, mask)| base & mask == 0 && !(noundef && mask != 0));
    cubes.map(cube).chain((!noundef).then_some(1 << POISON)).collect()
}

pub(crate) fn refines(source: &Function, target: &Function) -> bool {
    let inputs = source.params.iter().fold(vec![vec![]], |inputs, &noundef| {
        let extend = |earlier: &Vec<Set>| {
            arguments(source.width, noundef)
                .into_iter()
                .map(|last| [&earlier[..], &[last]].concat())
                .collect::<Vec<_>>()
        };
        inputs.iter().flat_map(extend).collect()
    });
    inputs.iter().all(|input| match (results(source, input), results(target, input)) {
        (None, _) => true,
        (_, None) => false,
        (Some(own), Some(theirs)) => {
            theirs.iter().all(|theirs| own.iter().any(|own| own >> POISON == 1 || theirs & !own == 0))
        }
    })
}
