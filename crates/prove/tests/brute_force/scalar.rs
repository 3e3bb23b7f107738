//! Arithmetic on one value of up to four bits, with poison bit by bit.

use bezoar_sem::{PoisonRule, Rules};

/// The bits of `value` are zero where `poison` is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scalar {
    pub value: u8,
    pub poison: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    Overflow,
    Ub,
}

impl Scalar {
    pub(crate) fn clean(value: u8) -> Self {
        Self { value, poison: 0 }
    }

    pub(crate) fn poison(width: u32) -> Self {
        Self { value: 0, poison: (1 << width) - 1 }
    }

    pub(crate) fn fillings(self) -> impl Iterator<Item = u8> + Clone {
        (0..=self.poison).filter(move |bits| bits & !self.poison == 0).map(move |bits| self.value | bits)
    }

    /// Poison in each bit that either has so, or in which they differ.
    pub(crate) fn merge(self, other: Self) -> Self {
        let poison = self.poison | other.poison | (self.value ^ other.value);
        Self { value: self.value & !poison, poison }
    }

    pub(crate) fn is_refined_by(self, other: Self) -> bool {
        self.merge(other) == self
    }
}

fn signed(width: u32, value: u8) -> i32 {
    i32::from(value) << (32 - width) >> (32 - width)
}

/// An operation with its flag, or a predicate, on values without poison.
fn compute(width: u32, op: &str, a: u8, b: u8) -> Result<u8, Fault> {
    let (name, flag) = op.split_once(' ').unwrap_or((op, ""));
    let (ua, ub, sa, sb, least) =
        (i32::from(a), i32::from(b), signed(width, a), signed(width, b), -1 << (width - 1));
    if divides(name) && (b == 0 || name.starts_with('s') && sb == -1 && sa == least) {
        return Err(Fault::Ub);
    }
    if name.contains("sh") && u32::from(b) >= width {
        return Err(Fault::Overflow);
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
        "xor" => a ^ b,
        "eq" => (a == b).into(),
        "ne" => (a != b).into(),
        "ult" | "slt" => (a < b).into(),
        "ule" => (a <= b).into(),
        _ => (a >= b).into(),
    };
    let is_signed = matches!(name, "sdiv" | "srem" | "ashr" | "slt" | "sge");
    let result = if is_signed { exactly(sa, sb) } else { exactly(ua, ub) };
    let broken = match (flag, name) {
        ("nuw", _) => !(0..1 << width).contains(&result),
        ("nsw", _) => !(least..-least).contains(&exactly(sa, sb)),
        ("exact", "udiv") => ua % ub != 0,
        ("exact", _) => result << ub != ua,
        ("disjoint", _) => a & b != 0,
        _ => false,
    };
    if broken { Err(Fault::Overflow) } else { Ok(result.rem_euclid(1 << width) as u8) }
}

fn divides(op: &str) -> bool {
    op.contains("div") || op.contains("rem")
}

/// An operation whose operands have `width` bits, and whose result has `result_width`.
pub(crate) fn apply(
    rules: Rules,
    [width, result_width]: [u32; 2],
    op: &str,
    a: Scalar,
    b: Scalar,
) -> Result<Scalar, Fault> {
    if a.poison | b.poison == 0 {
        return compute(width, op, a.value, b.value).map(Scalar::clean);
    }
    let mut results = a.fillings().flat_map(|a| b.fillings().map(move |b| compute(width, op, a, b)));
    if divides(op) && (b.poison != 0 || results.clone().any(|result| result == Err(Fault::Ub))) {
        return Err(Fault::Ub);
    }
    if rules.poison != PoisonRule::Bitwise {
        return Ok(Scalar::poison(result_width));
    }
    let first = Scalar::clean(results.next().unwrap()?);
    let exact = results.try_fold(first, |all, result| Ok(all.merge(Scalar::clean(result?))))?;
    let multiplies = op.starts_with("mul") && ![a, b].contains(&Scalar::clean(0));
    let is_whole = divides(op) || multiplies || op.contains("sh") && b.poison != 0;
    Ok(if is_whole { Scalar::poison(result_width) } else { exact })
}
