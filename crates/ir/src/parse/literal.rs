//! The values of string, name, integer and float tokens.

use std::fmt::Write;

use bezoar_num::Bits;
use num_bigint::BigInt;

use super::Result;
use crate::{Error, FloatKind, Name, Span, Text, limits};

pub(super) fn unquote(token: &str) -> &str {
    &token[1..token.len() - 1]
}

/// The bytes that the inside of a string stands for.
pub(super) fn bytes(escaped: &str) -> Vec<u8> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut rest = escaped.as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let (byte, length) = match after {
            [b'\\', ..] if *first == b'\\' => (b'\\', 2),
            [high, low, ..] if *first == b'\\' => {
                hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| ((high << 4 | low) as u8, 3))
            }
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

pub(super) fn text(escaped: &str) -> Text {
    if !escaped.contains('\\') {
        return escaped.into();
    }
    let mut text = String::new();
    for chunk in bytes(escaped).utf8_chunks() {
        text += &chunk.valid().replace('\\', "\\5C");
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    }
    text.into()
}

/// A name without its sigil or colon.
pub(super) fn name(token: &str, span: Span) -> Result<Name> {
    if token == "\"\"" {
        Err(Error::new(span, "a name cannot be empty"))
    } else if token.starts_with('"') {
        Ok(Name::Text(text(unquote(token))))
    } else if token.bytes().all(|byte| byte.is_ascii_digit()) {
        let number = token.parse().ok().filter(|&number| number < u32::MAX / 2);
        number.map(Name::Number).ok_or_else(|| Error::new(span, "this number is too large for a name"))
    } else {
        Ok(Name::Text(token.into()))
    }
}

/// A decimal, `u0x` or `s0x` integer, wrapped to `width` bits.
pub(super) fn int(token: &str, width: u32) -> Option<Bits> {
    if let Ok(small) = token.parse::<i64>() {
        return Some(Bits::signed(width, small.into()));
    }
    if token.len() > limits::INT_WIDTH as usize {
        return None;
    }
    let value = match token.split_once("0x") {
        None => token.parse().ok()?,
        Some((sign @ ("u" | "s"), digits)) => {
            let value = BigInt::parse_bytes(digits.as_bytes(), 16)?;
            // The highest set bit of a signed one is its sign.
            if sign == "s" && value.bits() > 0 { &value - (BigInt::from(1) << value.bits()) } else { value }
        }
        Some(_) => return None,
    };
    Some(Bits::from_signed(width, &value))
}

/// The bits of a float, if the token stands for exactly one value of that kind.
pub(super) fn float(token: &str, kind: FloatKind) -> Option<Bits> {
    let word = |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
    let halves = |digits: &str, split: usize| {
        let (first, second) = digits.split_at(split);
        Some((u128::from(word(first)?), u128::from(word(second)?)))
    };
    let bits = match (token.split_at_checked(3), kind) {
        (Some(("0xH", digits)), FloatKind::Half) | (Some(("0xR", digits)), FloatKind::BFloat) => {
            u16::from_str_radix(digits, 16).ok()?.into()
        }
        (Some(("0xK", digits)), FloatKind::X86Fp80) => {
            halves(digits, digits.len().min(4)).map(|(high, low)| high << 64 | low)?
        }
        (Some(("0xL", digits)), FloatKind::Fp128) | (Some(("0xM", digits)), FloatKind::PpcFp128) => {
            halves(digits, if digits.len() < 16 { 0 } else { 16 }).map(|(low, high)| high << 64 | low)?
        }
        _ => {
            let double = match token.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok()?,
                None => token.parse::<f64>().ok()?.to_bits(),
            };
            u128::from(match kind {
                FloatKind::Double => double,
                FloatKind::Float => narrow(double, 8, 23)?,
                FloatKind::Half => narrow(double, 5, 10)?,
                FloatKind::BFloat => narrow(double, 8, 7)?,
                _ => return None,
            })
        }
    };
    Some(Bits::new(kind.width(), bits))
}

/// A double in a smaller format, if nothing is lost. Unlike a conversion, it keeps a NaN signalling.
fn narrow(double: u64, exponent_width: u32, fraction_width: u32) -> Option<u64> {
    let (exponent, fraction) = ((double >> 52 & 0x7FF) as i32, double & ((1 << 52) - 1));
    let bias = (1 << (exponent_width - 1)) - 1;
    let (field, significand, shift) = match exponent - 1023 + bias {
        _ if exponent == 0x7FF => (2 * bias + 1, fraction, 0),
        _ if double << 1 == 0 => (0, 0, 0),
        field @ ..=0 => (0, fraction | 1 << 52, 1 - field),
        field if field <= 2 * bias => (field, fraction, 0),
        _ => return None,
    };
    let dropped = 52 - fraction_width + shift as u32;
    let head = double >> 63 << exponent_width | field as u64;
    (significand.trailing_zeros() >= dropped).then(|| head << fraction_width | significand >> dropped)
}
