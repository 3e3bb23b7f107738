//! The functions that measure and search.

use bezoar_num::Domain;

use super::Request;
use super::scan::Stop;
use crate::exec::Result;
use crate::{Exec, Lane};

/// A function that only reads. Where a size follows its other arguments, that is its limit.
#[derive(Clone, Copy)]
pub(super) enum Search {
    Length,
    WideLength,
    First,
    Last,
    SpanOf,
    SpanWithout,
    AnyOf,
    Substring,
    OrderStrings,
    OrderBlocks,
    EquateBlocks,
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn search(&mut self, search: Search, request: &Request<D>) -> Result<Option<Lane<D>>> {
        let (d, args) = (self.d, &request.args);
        let limit =
            args.get(if matches!(search, Search::Length) { 1 } else { 2 }).map(|size| self.count(size));
        let limit = limit.as_ref();
        Ok(Some(match search {
            Search::Length => {
                let length = self.length(request, args[0], limit)?;
                self.require_room(request, &self.successor(&length));
                Lane::defined(d, length)
            }
            Search::WideLength => {
                let Some(unit) = self.wide_character_size() else { return Ok(None) };
                Lane::defined(d, self.scan(request, &args[..1], None, &Stop::Zero(unit))?.length)
            }
            Search::First => {
                let wanted = self.sought(args[1], limit);
                self.first(request, wanted, limit)?
            }
            Search::Last => return self.last(request, limit),
            Search::SpanOf | Search::SpanWithout | Search::AnyOf => return self.span(search, request),
            Search::Substring => return self.substring(request),
            Search::OrderStrings => self.compare_strings(request, limit)?,
            Search::OrderBlocks | Search::EquateBlocks => {
                self.compare_blocks(request, matches!(search, Search::OrderBlocks))?
            }
        }))
    }

    fn wide_character_size(&self) -> Option<u64> {
        let module = self.program.module;
        let (_, flags) = module.named_metadata.iter().find(|(name, _)| name == "llvm.module.flags")?;
        flags.iter().find_map(|&flag| match &module[flag].operands[..] {
            [_, key, size] if key.as_str() == Some("wchar_size") => {
                size.as_u64().filter(|size| [1, 2, 4].contains(size))
            }
            _ => None,
        })
    }

    /// The character to look for, which matters only if there is anything to look at.
    pub(super) fn sought(&mut self, argument: &Lane<D>, limit: Option<&D::Bits>) -> D::Bits {
        let d = self.d;
        self.when(limit.map_or(d.truth(true), |limit| d.not(d.is_zero(limit))), |s| s.character(argument))
    }

    /// `index` bytes into `pointer` under `condition`, and otherwise null.
    pub(super) fn pointer_if(&self, condition: D::Bool, pointer: &Lane<D>, index: &D::Bits) -> Lane<D> {
        Lane::ite(
            self.d,
            condition,
            &self.advance(pointer, index),
            &Lane::zero(self.d, pointer.shape(self.d)),
        )
    }

    fn is_plainly_zero(&self, bits: &D::Bits) -> bool {
        !self.may_hold(self.d.not(self.d.is_zero(bits)))
    }

    /// What stops at any of `set`, in one form for each way to ask.
    pub(super) fn stop_among(&self, mut set: Vec<D::Bits>, or_end: bool) -> Stop<D> {
        let or_end = or_end || set.iter().any(|member| self.is_plainly_zero(member));
        set.retain(|member| !self.is_plainly_zero(member));
        if set.is_empty() {
            return Stop::Zero(1);
        }
        set.extend(or_end.then(|| self.d.int(8, 0)));
        Stop::Among(set)
    }

    /// `memchr`, or `strchr`.
    fn first(&mut self, request: &Request<D>, wanted: D::Bits, limit: Option<&D::Bits>) -> Result<Lane<D>> {
        let (d, subject) = (self.d, request.args[0]);
        let stop = self.stop_among(vec![wanted.clone()], limit.is_none());
        let found = self.scan(request, &[subject], limit, &stop)?;
        let hit = match (limit, stop) {
            (Some(_), _) | (_, Stop::Zero(_)) => found.early,
            _ => d.eq(&found.at.characters[0], &wanted),
        };
        Ok(self.pointer_if(hit, subject, &found.at.index))
    }

    /// `memrchr`, or `strrchr`.
    fn last(&mut self, request: &Request<D>, limit: Option<&D::Bits>) -> Result<Option<Lane<D>>> {
        let (d, subject) = (self.d, request.args[0]);
        let wanted = self.sought(request.args[1], limit);
        let size = match limit {
            Some(limit) => limit.clone(),
            None if self.is_plainly_zero(&wanted) => return self.first(request, wanted, None).map(Some),
            None => self.length(request, subject, None).map(|length| self.successor(&length))?,
        };
        self.check_read(request, subject, &size)?;
        let place = [self.when(d.not(d.is_zero(&size)), |s| s.start_of(subject))?];
        let (most, small) = self.extent(&place[0], Some(&size), 1);
        if !small && (d.known(&size).is_none() || most > super::scan::LONGEST) {
            return Ok(None);
        }
        let (mut hit, mut index) = (d.truth(false), self.size(0));
        for position in (0..most).rev() {
            let at = self.probe(&place, self.size(position), 1)?;
            let reached = d.and(d.not(hit), d.ult(&at.index, &size));
            self.when(reached, |s| s.check_defined(&at));
            let here = d.and(reached, d.eq(&at.characters[0], &wanted));
            (hit, index) = (d.or(hit, here), d.ite(here, &at.index, &index));
        }
        Ok(Some(self.pointer_if(hit, subject, &index)))
    }

    /// `strspn`, `strcspn` or `strpbrk`.
    fn span(&mut self, search: Search, request: &Request<D>) -> Result<Option<Lane<D>>> {
        let (d, subject) = (self.d, request.args[0]);
        let mut set = match self.text(request, request.args[1])? {
            Some(set) => set,
            None if self.text(request, subject)?.is_some_and(|text| text.is_empty()) => Vec::new(),
            None => return Ok(None),
        };
        set.sort_unstable();
        set.dedup();
        let set: Vec<_> = set.into_iter().map(|byte| d.int(8, byte.into())).collect();
        let stop =
            if matches!(search, Search::SpanOf) { Stop::Outside(set) } else { self.stop_among(set, true) };
        let at = self.scan(request, &[subject], None, &stop)?.at;
        Ok(Some(match search {
            Search::AnyOf => self.pointer_if(d.not(d.is_zero(&at.characters[0])), subject, &at.index),
            _ => Lane::defined(d, at.index),
        }))
    }

    /// `strstr`.
    fn substring(&mut self, request: &Request<D>) -> Result<Option<Lane<D>>> {
        let (d, subject, pattern) = (self.d, request.args[0], request.args[1]);
        let same = d.eq(&self.start_of(subject)?.address, &self.start_of(pattern)?.address);
        let (needle, haystack) = (self.text(request, pattern)?, self.text(request, subject)?);
        Ok(match (needle.as_deref(), haystack) {
            _ if d.known_truth(same) == Some(true) => Some(subject.clone()),
            (Some([]), _) => Some(subject.clone()),
            (Some(&[only]), _) => Some(self.first(request, d.int(8, only.into()), None)?),
            (Some(needle), Some(haystack)) => {
                let index = haystack.windows(needle.len()).position(|window| window == needle);
                Some(self.pointer_if(
                    d.truth(index.is_some()),
                    subject,
                    &self.size(index.unwrap_or(0) as u64),
                ))
            }
            _ => None,
        })
    }
}
