//! Bytes to note. Everything here is pure.

pub mod date;
