//! Fits an answer to a budget of tokens, counting what is really printed.

use super::envelope::envelope;
use super::screen::Screen;
use super::{Context, Operation};
use crate::memory::tokens;

/// The fullest answer within `budget`. `build` makes the answer with its first so many of `items`,
/// and with its own estimate in it.
pub fn fit<O: Operation>(
    input: &O,
    context: &Context,
    budget: Option<usize>,
    items: usize,
    build: impl Fn(usize, usize) -> O::Output,
) -> O::Output {
    let cost = |count: usize| {
        // The estimate is printed too, and takes no more digits than this.
        let output = build(count, budget.unwrap_or(99_999));
        if context.prints_json {
            return tokens::estimate(
                &envelope(O::ABOUT.name, Ok(serde_json::json!(output))).to_string(),
            );
        }
        let mut screen = Screen::new(false);
        input.text(&output, &mut screen);
        tokens::estimate(&screen.finish())
    };
    let counts: Vec<usize> = (1..=items).collect();
    let count = budget.map_or(items, |budget| {
        counts.partition_point(|count| cost(*count) <= budget)
    });
    build(count, cost(count))
}
