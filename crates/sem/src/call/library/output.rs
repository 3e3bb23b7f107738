//! Writing to a stream, as one event that says what is written and not by which function.

use bezoar_ir::{Access, Attribute, MemoryEffects, Type};
use bezoar_num::{Bits, Domain};

use super::Request;
use super::format::Piece;
use super::scan::LONGEST;
use crate::call::unknown::signature;
use crate::exec::Result;
use crate::{Argument, Call, Callee, Doubt, Effects, Exec, Lane, Ub, Use, Value};

/// An interpreter would know the bytes, and so make another event.
const UNKNOWN_BYTES: Doubt = Doubt::Implementation("output of unknown length");

/// A function that writes to the stream among its arguments, or else to standard output.
#[derive(Clone, Copy)]
pub(super) enum Output {
    Formatted,
    /// To standard output, a newline follows it.
    Text,
    Character,
    Block,
}

/// What is written: a format without literal text, and its arguments.
struct Message<D: Domain> {
    format: String,
    args: Vec<Argument<D>>,
    /// The bytes since the last conversion.
    pending: Value<D>,
}

impl<D: Domain> Message<D> {
    fn push(&mut self, spec: &str, args: impl IntoIterator<Item = Argument<D>>) {
        if !self.pending.is_empty() {
            let ty = Type::Array { len: self.pending.len() as u64, element: Type::Int(8).into() };
            self.args.push(Argument::plain(&ty, std::mem::take(&mut self.pending)));
            self.format.push_str("%s");
        }
        self.format.push_str(spec);
        self.args.extend(args);
    }
}

/// How a write went.
struct Status<D: Domain> {
    failed: D::Bool,
    /// A number of things written, and another number that means nothing. Neither is negative.
    count: D::Bits,
    token: D::Bits,
}

fn read_only<D: Domain>(pointer: &Lane<D>) -> Argument<D> {
    Argument { access: Access::Read, ..Argument::plain(&Type::PTR, [pointer.clone()].into()) }
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn output(&mut self, output: Output, request: &Request<D>) -> Result<Option<Lane<D>>> {
        let (d, args, named) = (self.d, &request.args, request.named);
        let width = self.program.shape(request.site.ty())?.width;
        let stream =
            (named > 1).then(|| args[if matches!(output, Output::Formatted) { 0 } else { named - 1 }]);
        let mut message = Message { format: String::new(), args: Vec::new(), pending: Value::new() };
        let pieces = match output {
            Output::Formatted => self.pieces(request)?,
            Output::Text => {
                let newline = stream.is_none().then(|| Piece::literal(d, b'\n'));
                Some([Piece::String(args[0].clone())].into_iter().chain(newline).collect())
            }
            Output::Character => Some(vec![Piece::Byte(Lane::defined(d, self.character(args[0])))]),
            Output::Block => self.add_block(&mut message, request).map(|()| Some(Vec::new()))?,
        };
        let Some(pieces) = pieces else { return Ok(None) };
        pieces.into_iter().try_for_each(|piece| self.add_piece(&mut message, request, piece))?;
        let length = message.format.is_empty().then_some(message.pending.len() as u64);
        let Status { failed, count, token } = self.send(request, stream, message, width)?;
        let (success, failure) = match output {
            Output::Formatted => (length.map_or(count, |length| d.int(width, length)), d.bit_not(&token)),
            Output::Text => (token, d.ones(width)),
            Output::Character => (d.zext(&self.character(args[0]), width), d.ones(width)),
            Output::Block => {
                let [size, items] = [1, 2].map(|index| self.count(args[index]));
                let items = d.ite(d.is_zero(&size), &size, &items);
                (items.clone(), d.ite(d.ult(&count, &items), &count, &self.size(0)))
            }
        };
        Ok(Some(Lane::defined(d, d.ite(failed, &failure, &success))))
    }

    fn add_piece(&mut self, message: &mut Message<D>, request: &Request<D>, piece: Piece<D>) -> Result<()> {
        let d = self.d;
        match piece {
            Piece::Byte(byte) => message.pending.push(byte),
            Piece::String(string) => match self.text(request, &string)? {
                Some(text) => {
                    message.pending.extend(text.iter().map(|&c| Lane::defined(d, d.int(8, c.into()))))
                }
                None => {
                    self.doubt_if(d.truth(true), UNKNOWN_BYTES);
                    message.push("%s", [read_only(&self.well_defined(&string, Use::Address))]);
                }
            },
            Piece::Conversion(spec, own) => {
                let (access, kept) = (Access::new(spec.ends_with('s'), false), spec.ends_with('p'));
                let argument = |index: usize| {
                    let value = [request.args[index].clone()].into();
                    Argument { access, kept, ..Argument::plain(&request.site.call.args[index].ty, value) }
                };
                message.push(&spec, own.map(argument));
            }
        }
        Ok(())
    }

    fn add_block(&mut self, message: &mut Message<D>, request: &Request<D>) -> Result<()> {
        let (d, block) = (self.d, request.args[0]);
        let [size, items] = [1, 2].map(|index| self.count(request.args[index]));
        let (total, too_large) = self.product(&size, &items);
        self.ub_if(too_large, Ub::OutOfBounds);
        self.check_read(request, block, &total)?;
        let known = d.known(&total).as_ref().and_then(Bits::to_u64);
        if let Some(total) = known.filter(|&total| total <= LONGEST) {
            let place = self.start_of(block)?;
            let byte = |index| Ok([self.machine.read(&place.offset(d, index), 1, false)?].into());
            let mut bytes: Vec<Value<D>> = (0..total).map(byte).collect::<Result<_>>()?;
            self.machine.separate(&mut bytes);
            message.pending.extend(bytes.into_iter().flatten());
        } else {
            self.doubt_if(d.truth(true), UNKNOWN_BYTES);
            let total = Argument::plain(&Type::Int(d.width(&total)), [Lane::defined(d, total)].into());
            message.push("%*c", [total, read_only(block)]);
        }
        Ok(())
    }

    /// Makes the event, unless there is nothing to write.
    fn send(
        &mut self,
        request: &Request<D>,
        stream: Option<&Lane<D>>,
        mut message: Message<D>,
        width: u32,
    ) -> Result<Status<D>> {
        let d = self.d;
        message.push("", []);
        if message.args.is_empty() {
            return Ok(Status { failed: d.truth(false), count: d.int(width, 0), token: d.int(width, 0) });
        }
        let stream = stream.map(|stream| Argument { access: Access::ReadWrite, ..read_only(stream) });
        let args: Vec<_> = stream.into_iter().chain(message.args).collect();
        // A stream's buffer may be any memory that the program has given away.
        let effects = Effects { memory: MemoryEffects::default(), diverges: true, ..Effects::EVENT };
        self.check_effects(&args, effects);
        let status = Type::tuple(vec![Type::Int(1), Type::Int(63), Type::Int(31)]);
        let signature = signature(Callee::Output(message.format.into()), &args, &status);
        let must_return = request.site.has(&Attribute::WillReturn);
        let status = self.perform(Call { signature, args, effects }, must_return)?.value;
        let [failed, count, token] =
            [0, 1, 2].map(|field| self.well_defined(&status[field], Use::NoUndef).bits);
        let [count, token] = [count, token].map(|number| d.zext(&d.resize(&number, width - 1), width));
        Ok(Status { failed: d.bit(&failed, 0), count, token })
    }
}
