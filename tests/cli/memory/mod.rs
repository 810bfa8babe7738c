//! Memory notes, recall and the commands that read.

mod brief;
mod canonical;
mod conflicts;
mod folder;
mod lineage;
mod living;
mod mounts;
mod notes;
mod reading;
mod recall;
mod receipts;
mod related;
mod steps;
