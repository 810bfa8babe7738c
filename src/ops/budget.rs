//! Fits an answer to a budget of tokens, counting what is really printed.

use super::{Context, Operation};
use crate::memory::query::tokens;
use crate::output::json::{data, envelope, line};
use crate::output::text::Screen;

/// Where not everything fits, no item takes more than a quarter of the budget, so that a long one
/// cannot hide the rest. A sentence is left whole all the same.
const FEWEST_SHARES: usize = 4;
const SENTENCE: usize = 30;

/// Which part of an answer to make.
#[derive(Clone, Copy)]
pub struct AnswerPart {
    /// Its first so many items.
    pub items: usize,
    /// The most tokens of one item's content.
    pub longest: usize,
    /// What the answer says that it costs.
    pub estimate: usize,
}

/// The fullest answer within `budget` that `build` can make of its `items`.
pub fn fit<O: Operation>(
    input: &O,
    context: &Context,
    budget: Option<usize>,
    items: usize,
    build: impl Fn(AnswerPart) -> O::Output,
) -> O::Output {
    // The estimate is printed too, and takes no more digits than this.
    let estimate = budget.unwrap_or(99_999);
    let part = |items, longest, estimate| AnswerPart {
        items,
        longest,
        estimate,
    };
    let cost = |items: usize, longest: usize| {
        let output = build(part(items, longest, estimate));
        tokens::estimate(&printed(input, context, &output))
    };
    let (items, longest) = match budget {
        None => (items, usize::MAX),
        Some(budget) => {
            let share = (budget / FEWEST_SHARES).max(SENTENCE);
            let mut lengths = [usize::MAX, budget / 4 * 3, budget / 2].into_iter();
            match lengths.find(|longest| *longest >= share && cost(items, *longest) <= budget) {
                Some(longest) => (items, longest),
                None => {
                    let counts: Vec<usize> = (1..=items).collect();
                    let fitting = counts.partition_point(|count| cost(*count, share) <= budget);
                    (fitting, share)
                }
            }
        }
    };
    build(part(items, longest, cost(items, longest)))
}

fn printed<O: Operation>(input: &O, context: &Context, output: &O::Output) -> String {
    if context.prints_json {
        return line(&envelope(O::NAME, data(output))) + "\n";
    }
    let mut screen = Screen::new(false);
    input.text(output, &mut screen);
    screen.finish()
}
