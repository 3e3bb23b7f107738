//! A bit-vector solver built for many small queries.
