//! Terms as text, for debugging.

use std::fmt::{self, Display};

use super::{Op, Term, Terms};

struct Listing<'t>(&'t Terms, Term);

impl Terms {
    /// Lists `term` and all below it, one node a line.
    pub fn display(&self, term: Term) -> impl Display {
        Listing(self, term)
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(terms, root) = *self;
        if let Some(value) = terms.value(root) {
            return value.fmt(f);
        }
        for term in terms.reachable(&[root]).into_iter().filter(|&term| terms.op(term) != Op::Constant) {
            write!(f, "{term}:{} = {:?}", terms.width_of(term), terms.op(term))?;
            for child in terms.children(term) {
                match terms.value(child) {
                    Some(value) => write!(f, " {value}")?,
                    None => write!(f, " {child}")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
