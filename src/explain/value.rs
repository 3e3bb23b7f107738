//! Values as text, by their types.

use bezoar_interp::{Input, Location, ObjectId, Seen};
use bezoar_ir::{EntityRef, FloatKind, GlobalId, Type, ValueId};
use bezoar_num::{BinaryOp, Bits, Concrete, Format, UnaryOp};
use bezoar_sem::{Lane, Storage};

use super::{Binding, View};

/// Up to this width, a partly undef input is shown bit by bit.
const BINARY_WIDTH: u32 = 32;

impl View<'_> {
    pub(super) fn inputs(&self) -> Vec<Binding> {
        (0..self.witness.world.args.len()).map(|index| self.input_binding(ValueId::new(index))).collect()
    }

    pub(super) fn input_binding(&self, parameter: ValueId) -> Binding {
        let lanes = &self.witness.world.args[parameter.index()];
        self.binding(self.function, parameter, |ty| self.given(ty, lanes))
    }

    pub(super) fn binding(
        &self,
        function: GlobalId,
        id: ValueId,
        show: impl FnOnce(&Type) -> String,
    ) -> Binding {
        let local = &self.body(function)[id];
        Binding { name: format!("%{}", local.name), ty: local.ty.to_string(), value: show(&local.ty) }
    }

    /// A value that a run computed.
    pub(super) fn seen(&self, ty: &Type, lanes: &[Seen]) -> String {
        let mut lanes = lanes.iter();
        self.compose(ty, &mut |ty| lanes.next().map_or("?".into(), |lane| self.seen_scalar(ty, lane)))
    }

    /// A value that came from outside. Lanes that are missing are zero.
    pub(super) fn given(&self, ty: &Type, lanes: &[Input]) -> String {
        let mut lanes = lanes.iter();
        self.compose(ty, &mut |ty| match lanes.next() {
            Some(input) => self.given_scalar(ty, input),
            None => self.scalar(ty, &Bits::zero(self.module.layout.width(ty).max(1) as u32), ObjectId::NONE),
        })
    }

    /// Puts the text of each scalar, in order, into the shape of `ty`.
    fn compose(&self, ty: &Type, next: &mut dyn FnMut(&Type) -> String) -> String {
        let (open, close, repeats) = match ty {
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) => return next(ty),
            Type::Vector { scalable, .. } => ("<", ">", if *scalable { self.witness.vscale } else { 1 }),
            Type::Array { element, .. } if self.module.layout.store_size(element) > 0 => ("[", "]", 1),
            Type::Struct(_) => ("{", "}", 1),
            _ => return "none".into(),
        };
        let members = (0..repeats).flat_map(|_| (0..).map_while(|index| ty.member(index)));
        let members: Vec<_> = members.map(|member| self.compose(member, next)).collect();
        format!("{open}{}{close}", members.join(", "))
    }

    fn seen_scalar(&self, ty: &Type, seen: &Seen) -> String {
        let mut looks = seen.looks.each_ref().map(|lane| match lane {
            Lane { poison: true, bits, poison_bits, .. } => poison(bits, poison_bits.as_ref()),
            _ => self.scalar(ty, &lane.bits, object_of(lane)),
        });
        looks.sort();
        let [first, second] = looks;
        if first != second {
            format!("undef({first}, {second}, ..)")
        } else if seen.depends_on_undef && !seen.looks[0].poison {
            format!("{first} (from undef)")
        } else {
            first
        }
    }

    fn given_scalar(&self, ty: &Type, input: &Input) -> String {
        let Input { bits, undef, .. } = input;
        if input.poison {
            poison(bits, input.poison_bits.as_ref())
        } else if undef.is_zero() {
            self.scalar(ty, bits, input.object)
        } else if undef.is_ones() {
            "undef".into()
        } else if ty.is_int() && bits.width() <= BINARY_WIDTH {
            partly_undef(input)
        } else {
            let fixed = bits.binary(BinaryOp::And, &undef.unary(UnaryOp::Not));
            format!("{} with undef bits {}", self.scalar(ty, &fixed, input.object), hex(undef))
        }
    }

    fn scalar(&self, ty: &Type, bits: &Bits, object: ObjectId) -> String {
        match ty {
            Type::Float(kind) => float(*kind, bits),
            Type::Ptr(_) => self.pointer(bits, object),
            _ => bits.to_string(),
        }
    }

    fn pointer(&self, address: &Bits, object: ObjectId) -> String {
        match self.base(object) {
            Some(base) => {
                let base =
                    Bits::new(64, base.into()).zext(address.width().max(64)).extract(0, address.width());
                format!("{}{:+}", self.object_name(object), address.binary(BinaryOp::Sub, &base).to_signed())
            }
            None if address.is_zero() => "null".into(),
            None => hex(address),
        }
    }

    pub(super) fn location(&self, at: Location) -> String {
        format!("{}+{}", self.object_name(at.object), at.offset)
    }

    /// The address of an object, if there is one with this number.
    pub(super) fn base(&self, id: ObjectId) -> Option<u64> {
        let shared = self.witness.world.objects.get(&id).filter(|_| id != ObjectId::NONE);
        shared.map(|object| object.base).or_else(|| Some(self.run.allocated.get(&id)?.base))
    }

    /// `@g` for a global, `stack(%p)` or `heap(%p)` for what the run made, and `obj1` for any other.
    pub(super) fn object_name(&self, id: ObjectId) -> String {
        self.mentioned.borrow_mut().insert(id);
        let world = &self.witness.world;
        if let Some(made) = self.run.allocated.get(&id) {
            let storage = if made.storage == Storage::Stack { "stack" } else { "heap" };
            let maker = made.maker.map(|maker| format!("%{}", self.body(made.function)[maker].name));
            let earlier = self.run.allocated.range(..id).map(|(_, other)| other);
            let repeats =
                earlier.filter(|other| (other.function, other.maker) == (made.function, made.maker)).count();
            let suffix = if repeats > 0 { format!("#{}", repeats + 1) } else { String::new() };
            return format!("{storage}({}{suffix})", maker.unwrap_or_default());
        }
        match world.symbols.iter().find(|&(_, &object)| object == id) {
            Some((symbol, _)) => match &symbol.block {
                Some(block) => format!("blockaddress(@{}, %{block})", symbol.global),
                None => format!("@{}", symbol.global),
            },
            None => {
                let is_unnamed = |other: &&ObjectId| !self.is_symbol(**other);
                format!(
                    "obj{}",
                    world.objects.keys().filter(|&&other| other <= id).filter(is_unnamed).count()
                )
            }
        }
    }
}

pub(super) fn object_of(lane: &Lane<Concrete>) -> ObjectId {
    lane.provenance.as_ref().map_or(ObjectId::NONE, |provenance| ObjectId::from_bits(&provenance.object))
}

/// Binary, with `?` for each undef bit, and at most one leading zero.
pub(super) fn partly_undef(input: &Input) -> String {
    let digit =
        |index| if input.undef.bit(index) { '?' } else { char::from(b'0' + u8::from(input.bits.bit(index))) };
    let length =
        (input.bits.significant_bits().max(input.undef.significant_bits()) + 1).min(input.bits.width());
    format!("0b{}", (0..length).rev().map(digit).collect::<String>())
}

/// `poison` or, if only the bits of `mask` are, binary with `p` for each of those.
fn poison(bits: &Bits, mask: Option<&Bits>) -> String {
    let Some(mask) = mask.filter(|mask| !mask.is_ones()) else { return "poison".into() };
    let clean = bits.binary(BinaryOp::And, &mask.unary(UnaryOp::Not));
    if bits.width() > BINARY_WIDTH {
        return format!("{} with poison bits {}", hex(&clean), hex(mask));
    }
    partly_undef(&Input { undef: mask.clone(), ..Input::defined(clean) }).replace('?', "p")
}

fn hex(bits: &Bits) -> String {
    format!("{:#x}", *bits.to_unsigned())
}

/// The shortest decimal that reads back the same, or hexadecimal where a `double` is too small.
fn float(kind: FloatKind, bits: &Bits) -> String {
    let Some(format) = kind.format() else { return hex(bits) };
    let (floats, sign) = (format.on(&Concrete), if bits.is_negative() { "-" } else { "" });
    if floats.is_nan(bits) {
        return format!("NaN({})", hex(bits));
    }
    if floats.is_infinite(bits) {
        return format!("{sign}inf");
    }
    let (significand, exponent) = format.decompose(bits);
    if significand == 0 {
        return format!("{sign}0.0");
    }
    let (odd, exponent) =
        (significand >> significand.trailing_zeros(), exponent + significand.trailing_zeros() as i32);
    let length = odd.ilog2() as i32 + 1;
    let double = Format::Double;
    if length > double.precision() as i32
        || exponent < double.least_exponent()
        || exponent + length > double.max_exponent() + 1
    {
        return format!("{sign}{odd:#x}p{exponent}");
    }
    // In two steps, as the power alone could be out of range.
    let magnitude = odd as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    if format.width() <= 32 {
        format!("{sign}{:?}", magnitude as f32)
    } else {
        format!("{sign}{magnitude:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_exact() {
        for number in [0.1, -0.0, 5e-324, f64::MAX, f64::MIN_POSITIVE, -1e100, f64::INFINITY] {
            assert_eq!(
                float(FloatKind::Double, &Bits::new(64, number.to_bits().into())),
                format!("{number:?}")
            );
        }
        assert_eq!(float(FloatKind::Float, &Bits::new(32, 0.1_f32.to_bits().into())), "0.1");
        assert_eq!(float(FloatKind::Float, &Bits::new(32, 0xFFC0_0001)), "NaN(0xffc00001)");
        assert_eq!(float(FloatKind::Half, &Bits::new(16, 0xFBFF)), "-65504.0");
        assert_eq!(float(FloatKind::Fp128, &Bits::new(128, 0x3FFF << 112 | 1 << 111)), "1.5");
        assert_eq!(float(FloatKind::Fp128, &Bits::new(128, 3)), "0x3p-16494");
    }
}
