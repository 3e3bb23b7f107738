//! The C library, but for its maths functions and allocators.
//!
//! A model gives the exact meaning of a call, or declines where its arguments are not plain enough.
//! The call is then one of unknown code, with the attributes of its [`Contract`]. In an interpreter
//! nearly everything is plain, so a witness is checked against the exact meaning.

mod catalog;
mod compare;
mod contract;
mod copy;
mod format;
mod number;
mod output;
mod scan;
mod search;

use bezoar_ir::{Attribute, Attributes, Name};
use bezoar_num::Domain;
use smallvec::SmallVec;

use contract::Contract;
use copy::{Block, Copying};
use number::Number;
use output::Output;
use search::Search;

use super::Site;
use super::allocator::is_allocator;
use crate::exec::Result;
use crate::{Argument, Doubt, Exec, Lane, Ub, Use, Value};

/// What gives a function its meaning.
#[derive(Clone, Copy)]
enum Model {
    Block(Block),
    Copying(Copying),
    Search(Search),
    Number(Number),
    Parse {
        signed: bool,
    },
    Output(Output),
    /// `sprintf` and `snprintf`.
    Format,
    /// Nothing does, though the result follows from the arguments.
    Missing,
    /// What it does is up to the world outside the program.
    Outside,
}

/// A call of a library function, whose arguments are all scalars.
struct Request<'r, D: Domain> {
    site: &'r Site<'r>,
    args: SmallVec<[&'r Lane<D>; 4]>,
    /// How many of the arguments come before any `...`.
    named: usize,
    /// The size of the destination, as a `_chk` form was told it.
    room: Option<D::Bits>,
}

impl<D: Domain> Exec<'_, D> {
    fn contract(&self, site: &Site) -> Option<Contract> {
        catalog::lookup(self.library_name(site)?).filter(|contract| contract.fits(site, self.program))
    }

    /// The attributes that the callee has by its name.
    pub(super) fn library_attributes(&self, site: &Site) -> Option<Attributes> {
        Some(self.contract(site)?.attributes(site))
    }

    /// What is missed by taking the callee for unknown code.
    pub(super) fn library_doubt(&self, site: &Site) -> Option<Doubt> {
        let name = self.library_name(site)?;
        let is_opaque = match catalog::lookup(name) {
            Some(Contract { model: Model::Outside, .. }) => false,
            Some(contract) if contract.fits(site, self.program) => {
                return Some(Doubt::Implementation("what a library function does with these arguments"));
            }
            // The widths of C's types are partly up to the target.
            Some(contract) => site.call.signature.params.len() == contract.named().len(),
            None if is_allocator(name) => site.has_bundle_operands(),
            None => catalog::is_uncatalogued(name),
        };
        is_opaque.then(|| Doubt::Opaque(format!("@{name}").into()))
    }

    /// The name of a formatting function that does the same as the callee, whose `args` become its own.
    pub(super) fn plain_form(&mut self, site: &Site, args: &mut Vec<Argument<D>>) -> Option<Name> {
        let (d, contract) = (self.d, self.contract(site)?);
        let name = catalog::plain_name(self.library_name(site)?);
        if contract.fortified {
            let flag = [("sprintf", 1), ("snprintf", 2)].iter().find(|(end, _)| name.ends_with(end))?.1;
            let [limit, checks, room] = [1, flag, flag + 1].map(|index| &args[index].value[0]);
            let fits = if flag == 2 { d.ule(&limit.bits, &room.bits) } else { d.truth(false) };
            let unbounded = d.is_zero(&d.bit_not(&room.bits));
            let fixed = d.known(&room.bits).is_some() && !self.may_hold(d.or(checks.poison, room.poison));
            let passes = d.all([d.truth(fixed), d.is_zero(&checks.bits), d.or(fits, unbounded)]);
            d.known_truth(passes)?.then(|| args.drain(flag..flag + 2))?;
        }
        Some(name.into())
    }

    /// Runs the model of the callee, unless there is none for these arguments.
    pub(super) fn standard_call(&mut self, site: &Site, values: &[Value<D>]) -> Result<Option<Value<D>>> {
        let scalars = values.iter().all(|value| value.len() == 1);
        let Some(contract) = self.contract(site).filter(|_| scalars) else { return Ok(None) };
        let args = values.iter().map(|value| &value[0]).collect();
        let mut request = Request { site, args, named: contract.named().len(), room: None };
        if contract.fortified && !matches!(contract.model, Model::Format | Model::Missing) {
            request.room = request.args.pop().map(|room| self.count(room));
        }
        let result = match contract.model {
            Model::Block(block) => Some(self.block(block, &request)?),
            Model::Copying(copying) => Some(self.copy_string(copying, &request)?),
            Model::Search(search) => self.search(search, &request)?,
            Model::Number(number) => Some(self.number(number, &request)?),
            Model::Parse { signed } => self.parse(signed, &request)?,
            Model::Output(output) => self.output(output, &request)?,
            Model::Format => self.format_into(&request, contract.fortified)?,
            Model::Missing | Model::Outside => None,
        };
        let Some(result) = result else { return Ok(None) };
        if let Some(promise) = contract.excess(site) {
            self.doubt_if(self.d.truth(true), Doubt::Promise(promise));
        }
        self.check_tail(site, values.iter().flatten().filter(|lane| lane.provenance.is_some()));
        if let Some(argument) = site.returned_argument() {
            let kept = values[argument][0].is_refined_by(self.d, &result);
            self.ub_if(self.d.not(kept), Ub::BrokenPromise("returned"));
        }
        Ok(Some(if contract.result == contract::Kind::Void { Value::new() } else { [result].into() }))
    }

    /// The value of a `size_t` argument.
    fn count(&mut self, size: &Lane<D>) -> D::Bits {
        self.well_defined(size, Use::Size).bits
    }

    /// The `unsigned char` that an `int` argument stands for.
    fn character(&mut self, argument: &Lane<D>) -> D::Bits {
        self.d.resize(&self.well_defined(argument, Use::NoUndef).bits, 8)
    }

    fn successor(&self, size: &D::Bits) -> D::Bits {
        self.d.add(size, &self.size(1))
    }

    fn advance(&self, pointer: &Lane<D>, bytes: &D::Bits) -> Lane<D> {
        pointer.with_bits(self.d.add(&pointer.bits, bytes))
    }

    /// Checks that two ranges of bytes, each a pointer and a size, share none.
    fn check_apart(&mut self, (a, a_size): (&Lane<D>, &D::Bits), (b, b_size): (&Lane<D>, &D::Bits)) {
        let d = self.d;
        let near = d.or(d.ult(&d.sub(&a.bits, &b.bits), b_size), d.ult(&d.sub(&b.bits, &a.bits), a_size));
        let empty = d.or(d.is_zero(a_size), d.is_zero(b_size));
        let same = d.eq(&a.origin().object, &b.origin().object);
        self.ub_if(d.all([same, near, d.not(empty)]), Ub::OverlappingCopy);
    }

    /// Aborts a `_chk` form whose destination has no room for `size` bytes.
    fn require_room(&mut self, request: &Request<D>, size: &D::Bits) {
        let Some(room) = &request.room else { return };
        let aborts = self.d.ult(room, size);
        if request.site.has(&Attribute::WillReturn) || self.frame.must_return() {
            self.ub_if(aborts, Ub::BrokenPromise("willreturn"));
        } else if self.may_hold(aborts) {
            self.diverge_if(aborts);
        }
    }
}
