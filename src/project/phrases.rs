//! What the words around a path say about it. They are weaker evidence than a line's age, and know
//! little but English, so they only ever hold a finding back or make a repair more careful.

// Each list has its phrases between bars.
const EXAMPLE: &str = "e g|eg|example|for instance|such as|z b|beispiel";
const PAST_HEADING: &str = "changelog|change log|session log|recent changes|recent work|\
    completed|accomplishments|files changed|files modified|files created";
const PAST_FOLDER: &str = "history|previous|completed|done|sessions";
const WORK_VERB: &str = "added|built|changed|completed|created|done|edited|enhanced|extracted|\
    fixed|implemented|migrated|modified|moved|refactored|renamed|replaced|rewrote|updated|wrote";
/// After one of these, such a verb describes the present: "implemented in `a.rs`".
const PASSIVE: &str = "as|at|by|from|in|on|using|via|with";
/// Before one of these it is an adjective: "fixed prices live in `a.rs`".
const PRESENT_VERB: &str = "is|are|live|lives";
const DELETION: &str = "removed|deleted|removing|deleting";
const REMOVAL: &str = "removed|deleted|dropped|renamed|moved|replaced|replaces|merged|retired|\
    gone|formerly|previously|no longer|used to|entfernt|gelöscht";
const PROHIBITION: &str = "never|do not|don t|avoid";
const OTHER_TIME: &str = "was|were|had|lived|touched|changed|edited|modified|used to|formerly|\
    previously|originally|move|rename|migrate";

/// The words of a text that are neither code nor paths, in lower case, each between spaces.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Words {
        let prose = text.split('`').step_by(2).flat_map(str::split_whitespace);
        let prose = prose.filter(|word| !word.contains('/'));
        let words = prose.flat_map(|word| word.split(|c: char| !c.is_alphabetic()));
        let words = words.filter(|word| !word.is_empty());
        Words(words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " "))
    }

    pub fn each(&self) -> impl Iterator<Item = &str> {
        self.0.split_whitespace()
    }

    pub fn has_any(&self, phrases: &str) -> bool {
        (phrases.split('|')).any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    /// Of the start of a sentence, up to the path.
    pub fn introduce_an_example(&self) -> bool {
        self.has_any(EXAMPLE) || self.0.ends_with(" like ") || self.0.ends_with(" examples ")
    }

    /// Of the start of a sentence, and the `rest` of it after the path.
    pub fn say_it_is_deleted(&self, rest: &Words) -> bool {
        (self.has_any(DELETION) && !self.has_any(PRESENT_VERB)) || rest.has_any(DELETION)
    }

    /// "Never commit `yarn.lock`" holds all the better once the file is gone.
    pub fn forbid(&self) -> bool {
        self.has_any(PROHIBITION)
    }

    pub fn tell_of_removal(&self) -> bool {
        self.has_any(REMOVAL)
    }

    /// "It lived in `a.rs`" and "move `a.rs`" would turn false with the new path in them.
    pub fn tell_of_another_time(&self) -> bool {
        self.has_any(OTHER_TIME)
    }

    pub fn head_examples_or_a_log(&self) -> bool {
        self.0.starts_with(" example")
            || self.0.ends_with(" history ")
            || self.has_any(PAST_HEADING)
    }

    pub fn name_a_folder_of_logs(&self) -> bool {
        self.has_any(PAST_FOLDER)
    }

    /// As "in the billing repo" and "in each client repository" do, and "in this repo" does not.
    pub fn name_another_repository(&self) -> bool {
        let words = Vec::from_iter(self.each());
        (2..words.len()).any(|at| {
            is_one_of(words[at], "repo|repos|repository|repositories")
                && !is_one_of(words[at - 1], "this|the|our|git|in")
                && words[at.saturating_sub(4)..at].contains(&"in")
        })
    }
}

/// As "Created `a.rs`", "Files created: `a.rs`" and "Solution: created `a.rs`" do.
pub fn reports_work(line: &str) -> bool {
    let starts_with_verb = |text: &str| {
        // The first code or path counts as a word, so that no later one is taken for the verb.
        let words = Words::of(&text.replacen('`', " x `", 1));
        let mut each = words.each();
        each.next().is_some_and(|verb| is_one_of(verb, WORK_VERB))
            && !each.next().is_some_and(|next| is_one_of(next, PASSIVE))
            && !each.take(2).any(|word| is_one_of(word, PRESENT_VERB))
    };
    let (label, rest) = line.split_once([':', '—']).unwrap_or_default();
    let last = label
        .rsplit(' ')
        .next()
        .filter(|it| !it.contains(['`', '/']));
    [line, rest, last.unwrap_or("")]
        .into_iter()
        .any(starts_with_verb)
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed == word)
}
