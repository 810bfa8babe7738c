//! Rules about memory notes and proposals: provenance, lineage and age.

pub mod lifecycle;
pub mod pending;
pub mod provenance;
pub mod retired_link;
pub mod upkeep;
