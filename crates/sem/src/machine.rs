//! What the rules need from whoever runs them.

use bezoar_ir::{GlobalId, Ordering, ValueId};
use bezoar_num::{Domain, Format};

use crate::{
    Allocation, Arithmetic, Call, Doubt, Frame, Lane, Library, Object, Place, PoisonCause, Provenance,
    Rejoin, Reply, Returned, Signature, Symbol, Ub, Unsupported, Value, Write,
};

/// What a nondeterministic choice is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// The value that `freeze` gives for poison.
    Freeze,
    /// The way that a branch on poison goes.
    Branch,
    /// Whether a weak `cmpxchg` fails.
    Failure,
    /// The bits that a NaN result should have, as far as the LangRef allows them.
    Nan,
    /// Whether `nsz` flips the sign of a zero.
    ZeroSign,
    /// The value that poison stands for.
    Unknown,
    /// Any other result that the LangRef leaves open.
    Open,
}

/// Storage and choices for the rules.
///
/// A value that depends on undef stands for a set. The rules compute on one member of each operand's
/// set, and the machine sees to it that what they compute stands for the set of all such results. A
/// condition that depends on undef holds if it does for some member.
pub trait Machine<D: Domain>: Tracker<D> {
    fn local(&self, id: ValueId) -> Value<D>;

    /// Any value. Those of different `lane`s are independent; others are so only after [`Self::separate`].
    fn undef(&mut self, width: u32, lane: u32) -> D::Bits;
    /// Makes each of `uses` pick its member independently of the others.
    fn separate(&mut self, uses: &mut [Value<D>]);
    /// Picks one member for good.
    fn settle(&mut self, value: &Value<D>) -> Value<D>;
    /// Some member, and whether there is another.
    fn pin(&mut self, bits: &D::Bits) -> (D::Bits, D::Bool);
    /// The condition of a `select`, or something simpler that stands for the same set.
    fn selector(&mut self, condition: &D::Bits) -> D::Bits {
        condition.clone()
    }
    /// Any value, chosen each time that an instruction computes on a member of each of `given`.
    fn choose(&mut self, choice: Choice, width: u32, given: &[&D::Bits]) -> D::Bits;

    /// What the implementation's version of `function` gives. It is the same wherever the operands are.
    fn library(&mut self, d: &D, function: Library, format: Format, operands: &[D::Bits]) -> D::Bits {
        if let Some(known) = operands.iter().map(|operand| d.known(operand)).collect::<Option<Vec<_>>>() {
            return d.constant(&function.on_host(format, &known));
        }
        self.doubt_if(d.truth(true), Doubt::Opaque(format!("{function:?}").to_lowercase().into()));
        self.choose(Choice::Open, format.width(), &operands.iter().collect::<Vec<_>>())
    }
    /// Passes on the `result` of float arithmetic, in a form that may record how it was computed.
    fn computed(&mut self, _: Arithmetic<D>, result: Lane<D>) -> Lane<D> {
        result
    }

    fn ub_if(&mut self, condition: D::Bool, ub: Ub);
    /// Notes that the instruction at hand makes poison under `condition`.
    fn poisons_if(&mut self, condition: D::Bool, cause: PoisonCause);
    fn doubt_if(&mut self, condition: D::Bool, doubt: Doubt);
    /// Under `condition`, the instruction at hand never finishes.
    fn diverge_if(&mut self, condition: D::Bool);

    /// A number that this has not given before, counting from 0.
    fn fresh_tag(&mut self) -> u32;
    fn symbol(&mut self, symbol: Symbol) -> Result<Lane<D>, Unsupported>;
    /// The function that a pointer plainly is.
    fn function_at(&self, pointer: &Lane<D>) -> Option<GlobalId>;
    fn allocate(&mut self, allocation: Allocation<D>) -> Lane<D>;
    /// The number that the next allocation gets, in the order of [`Object::birth`].
    fn allocations(&self) -> u32;
    fn object(&mut self, id: &D::Bits) -> Object<D>;
    fn is_alive(&mut self, id: &D::Bits) -> D::Bool;
    fn set_alive(&mut self, when: D::Bool, id: &D::Bits, alive: bool);
    /// Notes that the address of `pointer` shows in an integer or in the result of a comparison.
    fn observe_address(&mut self, pointer: &Lane<D>);
    /// Lets unknown code and integers reach what `pointer` points to.
    fn expose(&mut self, pointer: &Lane<D>);
    /// The provenance of a pointer made from an integer.
    fn resolve(&mut self, address: &D::Bits) -> Provenance<D>;

    /// Notes an access, to find those whose [`crate::Mark`]s conflict.
    fn touch(&mut self, when: D::Bool, place: &Place<D>, size: &D::Bits, writes: bool);
    /// Notes a load or a store that is not volatile. An unordered one is plain to its own thread, but not to others.
    fn note_atomicity(&mut self, _pointer: &Lane<D>, _ordering: Option<Ordering>) {}
    /// The `size` bytes at `place`, the first least significant. They are poison if any is. A `pointer`
    /// has the provenance of its first byte.
    fn read(&mut self, place: &Place<D>, size: u64, pointer: bool) -> Result<Lane<D>, Unsupported>;
    fn write(&mut self, when: D::Bool, place: &Place<D>, write: Write<D>) -> Result<(), Unsupported>;

    /// Runs the body of `function`, or declines to.
    fn enter(
        &mut self,
        function: GlobalId,
        args: &[Value<D>],
        caller: &Frame<D>,
    ) -> Result<Option<Returned<D>>, Unsupported>;
    /// Lets unknown code do all that `call` allows it.
    fn call(&mut self, call: Call<D>) -> Result<Reply<D>, Unsupported>;
}

/// What a machine follows for the rules that look beyond the instruction at hand.
///
/// Whether something changes with the unknowns is found by comparing it under two values of them, which
/// are choices. So it is never found wrongly, and some choice finds it.
pub trait Tracker<D: Domain> {
    /// Whether the path taken has branched on poison, and is yet to reach `rejoin`. At first it has not.
    fn awaits(&self, rejoin: Rejoin) -> D::Bool;
    fn set_awaits(&mut self, rejoin: Rejoin, awaits: D::Bool);
    /// Whether unknown code can reach the stack slot `id`.
    fn is_public(&mut self, id: &D::Bits) -> D::Bool;

    /// A new unknown, made in place of `given`. A result that changes with it is poison.
    fn unknown(&mut self, width: u32, given: &D::Bits) -> D::Bits;
    /// Whether `lane` changes with the unknowns, among the runs that come here.
    fn changes(&mut self, lane: &Lane<D>) -> D::Bool;
    /// A lane under one value of the unknowns, and whether it changes with them.
    fn fix(&mut self, lane: &Lane<D>) -> Result<(Lane<D>, D::Bool), Unsupported>;
    /// Adds to the sequence of side effects. It is UB if that changes with the unknowns.
    fn show(&mut self, when: D::Bool, call: Option<&Signature>, lanes: &[Lane<D>]);

    /// Looks through all the members of `bits` for one that is `wanted`, a condition on the same member.
    /// Gives a member, which is such a one if there is any, and whether there is. Where a machine cannot
    /// tell, it raises a doubt if `needed` holds.
    fn search(&mut self, bits: &D::Bits, wanted: D::Bool, needed: D::Bool) -> (D::Bits, D::Bool);
}
