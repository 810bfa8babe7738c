//! Tests that drive the real binary, one module for each behaviour.

mod sandbox;
mod verdict;
