//! The rewrites that keep terms in normal form. A rule is a method that returns an equal term, or
//! `None` where it does not apply.

mod bitwise;
mod choice;
mod divide;
mod equal;
mod linear;
mod order;
mod overflow;
mod product;
mod shift;
mod slice;

pub(crate) use linear::{Linear, odd_inverse};
