//! What source and target share: arguments, the objects that are there from the start, and all that
//! unknown code does.

use bezoar_interp::{ObjectId, SymbolName};
use bezoar_ir::{Attribute, Linkage};
use bezoar_num::{Bits, Domain, Format};
use bezoar_sem::{Lane, Library, Object, Program, Provenance, Shape, Signature, Symbol, Unsupported, Value};
use bezoar_smt::{Function, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::choices::{Choices, Set};
use crate::encode::Search;
use crate::fast_math::Marks;
use crate::{Both, Options, Pair, Side};

/// The width of a count of calls, and of the number of an object that is there from the start.
pub(crate) const COUNT_WIDTH: u32 = 16;

/// The calls with one [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Class(pub u32);

/// One call of unknown code. All that it does is a function of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub class: Class,
    pub key: Term,
}

/// An uninterpreted function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unknown {
    Base,
    Size,
    Writable,
    Heap,
    /// The number of calls that may free after which a heap object is dead.
    Death,
    /// Whether an allocation fails.
    Fails,
    /// The object at an address.
    Owner,
    /// So many bytes of memory: at the start, or after a call.
    Bytes(Option<Class>, u64, Part),
    /// Whether a callee that cannot read a byte writes it.
    Written(Class),
    Result(Class, usize, Part),
    Unwinds(Class),
    Diverges(Class),
    Undefined(Class),
    /// The key of an unordered call, from its arguments, given this state of what it can read.
    Key(Class, u32),
    /// The tags of a pointer from unknown code.
    Tags(Option<Class>, usize),
    /// A function of the maths library, whose last operand has this width.
    Library(Library, Format, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Bits,
    Undef,
    Poison,
    Object,
}

/// A scalar or some bytes from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub bits: Term,
    pub undef: Term,
    /// As [`Lane::marked`] takes it.
    pub poison: Term,
    pub object: Option<Term>,
}

/// Bytes that were read as they came from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Read {
    pub after: Option<Instance>,
    pub object: Term,
    pub address: Term,
    pub value: Scalar,
    /// Whether the callee writes them, where that is not assumed.
    pub written: Option<Term>,
}

pub(crate) struct Named {
    pub name: SymbolName,
    pub object: Object<Terms>,
    /// What each module calls it.
    pub symbol: Both<Option<Symbol>>,
    /// Whether it may share its address with another.
    pub mergeable: bool,
}

/// One byte of memory, which the solver picks.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub object: Term,
    pub address: Term,
}

pub(crate) struct Inputs<'t> {
    pub d: &'t Terms,
    pub pair: Pair<'t>,
    pub programs: Both<Program<'t>>,
    pub choices: Choices<'t>,
    pub marks: Marks,
    pub args: Vec<Vec<Scalar>>,
    /// Object number `n` is at index `n - 1`.
    pub named: Vec<Named>,
    by_name: FxHashMap<SymbolName, usize>,
    /// The terms for shared objects that are not plainly a symbol.
    pub unnamed: Vec<Term>,
    /// The addresses that were resolved to a shared object.
    pub resolved: Vec<Term>,
    pub reads: Vec<Read>,
    pub searches: Vec<Search>,
    seen: (FxHashSet<Term>, FxHashSet<Read>),
    pub classes: Vec<(Signature, bool)>,
    by_signature: FxHashMap<(Signature, bool), Class>,
    /// The distinct states of memory that unordered calls have read.
    pub states: FxHashMap<Vec<Term>, u32>,
    /// The pairs of keys of unordered calls that a fact relates.
    pub related: FxHashSet<(Term, Term)>,
    functions: FxHashMap<Unknown, Function>,
    local_bases: FxHashMap<u32, Term>,
    watch: Option<Watch>,
}

impl<'t> Inputs<'t> {
    pub(crate) fn new(d: &'t Terms, pair: Pair<'t>, programs: Both<Program<'t>>) -> Self {
        Self {
            d,
            pair,
            programs,
            choices: Choices::new(d),
            marks: Marks::default(),
            args: Vec::new(),
            named: Vec::new(),
            by_name: FxHashMap::default(),
            unnamed: Vec::new(),
            resolved: Vec::new(),
            reads: Vec::new(),
            searches: Vec::new(),
            seen: Default::default(),
            classes: Vec::new(),
            by_signature: FxHashMap::default(),
            states: FxHashMap::default(),
            related: FxHashSet::default(),
            functions: FxHashMap::default(),
            local_bases: FxHashMap::default(),
            watch: None,
        }
    }

    pub(crate) fn address_width(&self) -> u32 {
        self.programs.source.address_width()
    }

    /// Makes the arguments. Those for which the source is UB by `noundef` are left out from the start.
    pub(crate) fn arguments(&mut self, options: &Options) -> Result<Vec<Value<Terms>>, Unsupported> {
        let (d, function) = (self.d, self.pair.source.function());
        for (index, ty) in function.signature.params.iter().enumerate() {
            let defined = function.attributes.param(index).has(&Attribute::NoUndef);
            let no_undef = defined || options.assume_no_undef_args || !options.rules.has_undef_inputs();
            let scalar = |shape: &Shape| Scalar {
                bits: d.variable(shape.width),
                undef: if no_undef { d.int(shape.width, 0) } else { d.variable(shape.width) },
                poison: match defined || options.assume_no_poison_args {
                    true => d.truth(false),
                    false => d.variable(options.rules.poison_width(shape.width)),
                },
                object: shape.pointer.then(|| d.zext(&d.variable(COUNT_WIDTH), Shape::OBJECT_WIDTH)),
            };
            self.args.push(self.programs.source.shapes(ty)?.iter().map(scalar).collect());
        }
        Ok(self
            .args
            .clone()
            .iter()
            .map(|lanes| lanes.iter().map(|&scalar| self.lane(scalar)).collect())
            .collect())
    }

    pub(crate) fn lane(&mut self, scalar: Scalar) -> Lane<Terms> {
        let bits = self.choices.any_of(Set::Cube { base: scalar.bits, mask: scalar.undef });
        let provenance = scalar.object.map(|object| Provenance::of(self.d, object));
        Lane { provenance, ..Lane::marked(self.d, bits, scalar.poison) }
    }

    pub(crate) fn apply(&mut self, unknown: Unknown, width: u32, args: &[Term]) -> Term {
        let d = self.d;
        let function = *self.functions.entry(unknown).or_insert_with(|| {
            let function = d.function(width);
            if matches!(unknown, Unknown::Writable | Unknown::Death) {
                d.prefer_result(function, Bits::ones(width));
            }
            function
        });
        d.apply(function, args)
    }

    /// A scalar that is a function of `args`. Its object has [`COUNT_WIDTH`] bits.
    pub(crate) fn scalar(
        &mut self,
        unknown: impl Fn(Part) -> Unknown,
        shape: Shape,
        args: &[Term],
    ) -> Scalar {
        let undef = self.programs.source.rules.has_undef_inputs();
        Scalar {
            bits: self.apply(unknown(Part::Bits), shape.width, args),
            undef: if undef {
                self.apply(unknown(Part::Undef), shape.width, args)
            } else {
                self.d.int(shape.width, 0)
            },
            poison: self.apply(
                unknown(Part::Poison),
                self.programs.source.rules.poison_width(shape.width),
                args,
            ),
            object: shape.pointer.then(|| self.apply(unknown(Part::Object), COUNT_WIDTH, args)),
        }
    }

    pub(crate) fn note_read(&mut self, read: Read) {
        if self.seen.1.insert(read) {
            self.reads.push(read);
        }
    }

    pub(crate) fn class(&mut self, signature: &Signature, ordered: bool) -> Class {
        *self.by_signature.entry((signature.clone(), ordered)).or_insert_with_key(|key| {
            self.classes.push(key.clone());
            Class(self.classes.len() as u32 - 1)
        })
    }

    pub(crate) fn find_class(&self, signature: &Signature, ordered: bool) -> Option<Class> {
        self.by_signature.get(&(signature.clone(), ordered)).copied()
    }

    pub(crate) fn object_id(&self, id: u32) -> Term {
        self.d.int(Shape::OBJECT_WIDTH, id.into())
    }

    /// The address of a local object, before it is aligned.
    pub(crate) fn local_base(&mut self, id: u32) -> Term {
        let width = self.address_width();
        *self.local_bases.entry(id).or_insert_with(|| self.d.variable(width))
    }

    /// A byte of a shared object. Its address also serves as an offset into any other.
    pub(crate) fn watch(&mut self) -> Watch {
        let watch = self.watch.unwrap_or_else(|| self.fresh_watch());
        *self.watch.insert(watch)
    }

    pub(crate) fn fresh_watch(&self) -> Watch {
        let d = self.d;
        Watch {
            object: d.zext(&d.variable(COUNT_WIDTH), Shape::OBJECT_WIDTH),
            address: d.variable(self.address_width()),
        }
    }

    pub(crate) fn named_object(&self, id: Term) -> Option<&Named> {
        self.named.get((self.d.known(&id)?.to_u64()? as usize).checked_sub(1)?)
    }

    /// The `size` bytes at `offset` in the symbol `id`, if it is a constant and they are plain numbers.
    pub(crate) fn constant_bytes(&self, id: Term, offset: u64, size: u32) -> Option<Bits> {
        let symbols = self.named_object(id)?.symbol;
        let side = if symbols.source.is_some() { Side::Source } else { Side::Target };
        let Symbol::Global(global) = symbols[side]? else { return None };
        bezoar_interp::constant_bytes(self.programs[side], global, offset, size.into())
    }

    /// The shared object `id`.
    pub(crate) fn object(&mut self, id: Term) -> Object<Terms> {
        if let Some(named) = self.named_object(id) {
            return named.object;
        }
        if id == self.object_id(ObjectId::NONE.0) {
            let zero = self.d.int(self.address_width(), 0);
            return self.shared(zero, zero, self.d.truth(false), self.d.truth(false));
        }
        if self.seen.0.insert(id) {
            self.unnamed.push(id);
        }
        self.unnamed_object(id)
    }

    /// The shared object `id`, as the uninterpreted functions give it.
    pub(crate) fn unnamed_object(&mut self, id: Term) -> Object<Terms> {
        let width = self.address_width();
        let [base, size, writable, heap] =
            [(Unknown::Base, width), (Unknown::Size, width), (Unknown::Writable, 1), (Unknown::Heap, 1)]
                .map(|(unknown, width)| self.apply(unknown, width, &[id]));
        self.shared(base, size, writable, heap)
    }

    fn shared(&self, base: Term, size: Term, writable: Term, heap: Term) -> Object<Terms> {
        Object { base, size, writable, heap, stack: self.d.truth(false), birth: self.object_id(0) }
    }

    /// The object that `symbol` names in `program`.
    pub(crate) fn symbol(&mut self, program: Program, symbol: Symbol) -> Result<Term, Unsupported> {
        let name = SymbolName::of(program.module, symbol);
        if !self.by_name.contains_key(&name) {
            let named = self.declare(name.clone(), program, symbol)?;
            self.by_name.insert(name.clone(), self.named.len());
            self.named.push(named);
        }
        Ok(self.object_id(self.by_name[&name] as u32 + 1))
    }

    fn declare(&mut self, name: SymbolName, program: Program, symbol: Symbol) -> Result<Named, Unsupported> {
        let (d, width) = (self.d, self.address_width());
        let Symbol::Global(id) = symbol else {
            let object = self.shared(d.variable(width), d.int(width, 1), d.truth(false), d.truth(false));
            return Ok(Named { name, object, symbol: Both::default(), mergeable: false });
        };
        let ids = Both::new(|side| self.programs[side].module.global_named(&name.global));
        let globals = Both::new(|side| ids[side].map(|id| &self.programs[side].module[id]));
        if let (Some(source), Some(target)) = (ids.source, ids.target)
            && !crate::globals::agree(self.programs, Both { source, target })
        {
            return Err(Unsupported::ChangedGlobal(name.global.to_string().into()));
        }
        let global = globals.source.unwrap_or(&program.module[id]);
        let variable = global.variable();
        let sized = variable.filter(|variable| variable.ty.is_sized());
        let defined = variable.is_some_and(|variable| variable.initializer.is_some())
            && !global.linkage.is_interposable();
        // Whoever defines a global may align it further.
        let raised = globals.target.filter(|_| defined).and_then(|target| target.align);
        let natural = sized.map_or(1, |variable| program.module.layout.abi_align(&variable.ty));
        let align = global.align.unwrap_or(natural).max(raised.unwrap_or(1));
        let own_width = program.module.layout.pointer_width(global.address_space).min(width);
        let mut base = d.bit_and(&d.zext(&d.variable(own_width), width), &d.int(width, align.wrapping_neg()));
        let mut size = d.int(
            width,
            sized.map_or(u64::from(variable.is_none()), |variable| program.alloc_size(&variable.ty)),
        );
        if variable.is_some() && !defined {
            // Even an empty one is not null, which a byte that it might have ensures.
            let least = d.ite(d.is_zero(&size), &d.int(width, 1), &size);
            size = d.add(&least, &d.zext(&d.variable(own_width - 2), width));
        }
        if global.linkage == Linkage::ExternWeak {
            let missing = d.variable(1);
            [base, size] = [base, size].map(|present| d.ite(missing, &d.int(width, 0), &present));
        }
        let object = self.shared(
            base,
            size,
            d.truth(variable.is_some_and(|variable| !variable.constant)),
            d.truth(false),
        );
        let mergeable = global.unnamed_addr == Some(bezoar_ir::UnnamedAddr::Global);
        Ok(Named { name, object, symbol: Both::new(|side| ids[side].map(Symbol::Global)), mergeable })
    }
}
