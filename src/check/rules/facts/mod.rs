//! Rules about what entries and memories say: dates, duplicates and conflicts.

pub mod conflict;
pub mod dates;
pub mod duplicates;
pub mod repeated_section;
