//! Turns a statement's text into tokens: words, stems, values and their roles in the sentence.

pub mod digest;
pub mod field;
mod forms;
pub mod language;
pub mod lexicon;
pub mod sentence;
pub mod stem;
pub mod token;
mod units;
mod values;
pub mod wording;
pub mod words;
