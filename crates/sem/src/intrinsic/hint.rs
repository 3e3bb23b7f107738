//! The intrinsics that tell the optimizer something, or ask it.

use bezoar_ir::{Bundle, IntPredicate, Intrinsic, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use crate::call::Site;
use crate::exec::Result;
use crate::integer::{extremum, loses_bits};
use crate::{Choice, Doubt, Exec, Lane, Ub, Use, Value};

impl<D: Domain> Exec<'_, D> {
    pub(super) fn hint_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        use Intrinsic as I;
        let d = self.d;
        Ok(Some(match intrinsic {
            I::Assume => {
                self.assume(&args[0][0], d.bit(&args[0][0].bits, 0));
                site.call.bundles.iter().try_for_each(|bundle| self.assume_bundle(bundle))?;
                Value::new()
            }
            I::Expect
            | I::ExpectWithProbability
            | I::SsaCopy
            | I::Annotation
            | I::PtrAnnotation
            | I::LaunderInvariantGroup
            | I::StripInvariantGroup
            | I::ThreadLocalAddress => args[0].clone(),
            I::IsConstant | I::WidenableCondition | I::AllowRuntimeCheck | I::AllowUbsanCheck => {
                smallvec![Lane::defined(d, self.machine.choose(Choice::Open, 1, &[]))]
            }
            // It may still fail, but need not.
            I::Guard if site.immediate(0) == 1 => {
                self.doubt_if(d.truth(true), Doubt::Opaque("a guard of true".into()));
                Value::new()
            }
            I::ObjectSize => smallvec![self.object_size(site, &args[0][0])?],
            I::NoAliasScopeDecl => {
                let scope = site.call.args[0].as_metadata().and_then(|scope| scope.as_node());
                scope.into_iter().for_each(|scope| self.declare_scope(scope));
                Value::new()
            }
            I::InvariantStart | I::InvariantEnd => {
                self.doubt_if(d.truth(true), Doubt::Promise("llvm.invariant.start"));
                self.program.shapes(site.ty())?.iter().map(|&shape| Lane::zero(d, shape)).collect()
            }
            I::DoNothing
            | I::FakeUse
            | I::VarAnnotation
            | I::PseudoProbe
            | I::Prefetch
            | I::DbgDeclare
            | I::DbgValue
            | I::DbgAssign
            | I::DbgLabel => Value::new(),
            _ => return Ok(None),
        }))
    }

    fn assume(&mut self, subject: &Lane<D>, holds: D::Bool) {
        self.ub_if(subject.poison, Ub::Poison(Use::NoUndef));
        self.ub_if(self.d.not(holds), Ub::FalseAssumption);
    }

    fn assume_bundle(&mut self, bundle: &Bundle) -> Result<()> {
        let d = self.d;
        let uses = self.uses(&bundle.operands)?;
        let lanes: Vec<_> = uses.iter().flatten().collect();
        match (bundle.tag.as_str(), &lanes[..]) {
            ("ignore" | "cold", _) => {}
            ("noundef", _) => lanes.iter().for_each(|lane| drop(self.well_defined(lane, Use::NoUndef))),
            ("nonnull", [pointer]) => self.assume(pointer, d.not(d.is_zero(&pointer.bits))),
            ("align", [pointer, align, offset @ ..]) => {
                let width = d.width(&pointer.bits);
                let address = offset.iter().fold(pointer.bits.clone(), |at, offset| {
                    d.sub(&at, &d.resize_signed(&offset.bits, width))
                });
                let align = d.resize(&align.bits, width);
                let mask = d.sub(&align, &d.int(width, 1));
                let power_of_two = d.and(d.not(d.is_zero(&align)), d.is_zero(&d.bit_and(&align, &mask)));
                let aligned = d.is_zero(&d.bit_and(&address, &d.ite(power_of_two, &mask, &d.ones(width))));
                self.assume(pointer, aligned);
            }
            ("dereferenceable", [pointer, size]) if pointer.provenance.is_some() => {
                let pointer = self.well_defined(pointer, Use::Address);
                let (id, bytes) = (&pointer.origin().object, self.to_size(&size.bits));
                let holds = self.machine.object(id).holds(d, &self.address(&pointer)?, &bytes);
                let holds = d.and(holds, self.machine.is_alive(id));
                self.assume(size, d.or(holds, d.is_zero(&bytes)));
            }
            ("separate_storage", [a, b]) if a.provenance.is_some() && b.provenance.is_some() => {
                self.assume(a, d.ne(&a.origin().object, &b.origin().object));
            }
            _ => self.doubt_if(d.truth(true), Doubt::Opaque(bundle.tag.clone())),
        }
        Ok(())
    }

    /// Any upper bound on the bytes left in the object, or any lower one.
    fn object_size(&mut self, site: &Site, pointer: &Lane<D>) -> Result<Lane<D>> {
        let d = self.d;
        let width = self.program.shape(site.ty())?.width;
        let (object, address) = (self.machine.object(&pointer.origin().object), self.address(pointer)?);
        let left = d.sub(&object.size, &d.sub(&address, &object.base));
        let left = d.ite(loses_bits(d, &left, width, false), &d.ones(width), &d.resize(&left, width));
        let left = d.ite(object.bounds(d, &address), &left, &d.int(width, 0));
        let guess = self.machine.choose(Choice::Open, width, &[&pointer.bits]);
        let (side, unknown) = match site.immediate(1) {
            0 => (IntPredicate::Ugt, d.ones(width)),
            _ => (IntPredicate::Ult, d.int(width, 0)),
        };
        let (null, nowhere) = (d.is_zero(&pointer.bits), d.is_zero(&pointer.origin().object));
        let null_is_unknown = site.immediate(2) != 0 || site.call.args[0].ty != Type::PTR;
        let bound = extremum(d, side, &guess, &left);
        let bound = d.ite(d.all([null, nowhere, d.truth(null_is_unknown)]), &unknown, &bound);
        // A failed allocation may report the size that was asked for.
        let failed = d.and(d.is_zero(&object.base), d.not(d.is_zero(&object.birth)));
        Ok(Lane::defined(d, d.ite(d.or(pointer.poison, failed), &guess, &bound)))
    }
}
