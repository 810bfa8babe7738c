//! What the help and the manual say is true.

mod help;
mod layers;
mod migrating;
mod readme;
