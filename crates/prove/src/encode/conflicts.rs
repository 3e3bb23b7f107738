//! UB from accesses whose marks conflict.
//!
//! There is such UB if there is a byte at which it shows, so it is stated of the watched byte. That
//! keeps it linear in the accesses.

use bezoar_interp::ObjectId;
use bezoar_ir::Ordering;
use bezoar_num::Domain;
use bezoar_sem::{Doubt, Machine, Mark, Place, Shape, Ub};
use bezoar_smt::{Term, Terms};

use super::Encoder;
use super::state::State;
use crate::inputs::Watch;

/// An access with one of its marks.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub when: Term,
    pub mark: Mark,
    pub object: Term,
    pub address: Term,
    pub size: Term,
    pub writes: bool,
}

impl Touch {
    pub(crate) fn covers(&self, d: &Terms, byte: Watch) -> Term {
        let same = d.eq(&self.object, &byte.object);
        if d.known_truth(same) == Some(false) {
            return same;
        }
        d.all([self.when, same, d.ult(&d.sub(&byte.address, &self.address), &self.size)])
    }
}

/// How the source's `noalias` parameters keep callees from the watched byte.
#[derive(Clone, Copy)]
pub(super) struct Shield {
    pub from_writes: Term,
    pub from_reads: Term,
}

impl Encoder<'_, '_> {
    pub(super) fn note_touch(&mut self, when: Term, place: &Place<Terms>, size: Term, writes: bool) {
        for &(mark, holds) in &place.marks {
            let when = self.d.all([self.path(), when, holds]);
            self.touches.push(Touch {
                when,
                mark,
                object: place.provenance.object,
                address: place.address,
                size,
                writes,
            });
        }
    }

    /// Whether an access with `mark` reaches `byte`, counting only writes if `written`.
    pub(super) fn touched(&self, mark: Mark, byte: Watch, written: bool) -> Term {
        let touches = self.touches.iter().filter(|touch| touch.mark == mark && (touch.writes || !written));
        self.d.any(touches.map(|touch| touch.covers(self.d, byte)))
    }

    pub(super) fn add_conflicts(&mut self) {
        let d = self.d;
        let mut marks = Vec::new();
        for touch in &self.touches {
            marks.extend((!marks.contains(&touch.mark)).then_some(touch.mark));
        }
        let pairs =
            marks.iter().enumerate().flat_map(|(index, &a)| marks[index..].iter().map(move |&b| (a, b)));
        let pairs: Vec<_> = pairs.filter(|&(a, b)| a.conflicts(b, self.program.module)).collect();
        if pairs.is_empty() {
            return;
        }
        let shared = self.inputs().watch();
        let local = Watch {
            object: d.bit_or(&shared.object, &d.int(Shape::OBJECT_WIDTH, ObjectId::FIRST_LOCAL.0.into())),
            ..shared
        };
        self.state = State::start();
        for byte in [shared, local] {
            let mut known = rustc_hash::FxHashMap::default();
            for &(a, b) in &pairs {
                let mut flag = |mark, written| {
                    *known.entry((mark, written)).or_insert_with(|| self.touched(mark, byte, written))
                };
                let clash = d.or(d.and(flag(a, true), flag(b, false)), d.and(flag(a, false), flag(b, true)));
                self.ub_if(clash, Ub::Aliasing);
            }
        }
    }

    /// Doubts a plain access at an address that the source accesses as unordered, and never plainly.
    pub(super) fn keep_atomicity(&mut self, source: &Self) {
        let d = self.d;
        let at = |side: &Self, address: Term, wanted| {
            let own = side
                .accesses
                .iter()
                .filter(|&&(_, other, ordering)| ordering == wanted && d.width(&other) == d.width(&address));
            let canonical = |term| side.inputs().choices.canonical(term);
            d.any(own.map(|&(path, other, _)| d.and(path, d.eq(&canonical(other), &canonical(address)))))
        };
        for &(path, address, _) in
            source.accesses.iter().filter(|(.., ordering)| *ordering == Some(Ordering::Unordered))
        {
            let weakened = d.all([path, at(self, address, None), d.not(at(source, address, None))]);
            self.behaviour.doubts.push((Doubt::Threads, weakened));
        }
    }

    pub(super) fn shield(&mut self) -> Shield {
        let (d, byte) = (self.d, self.inputs().watch());
        let guarded = |written| {
            d.any((0..self.own_tags.min(Shape::TAGS_WIDTH)).map(|tag| {
                let given_away =
                    d.any(self.calls.iter().map(|site| d.and(site.path, d.bit(&site.tags, tag))));
                d.and(self.touched(Mark::Exclusive(tag), byte, written), d.not(given_away))
            }))
        };
        let calls = d.truth(!self.calls.is_empty());
        Shield { from_writes: d.and(calls, guarded(false)), from_reads: d.and(calls, guarded(true)) }
    }
}
