//! Fenced code, for code that works line by line. The markdown parser decides where it ends.

use super::structure::Structure;

/// Whether `line` looks like a fence. It may still be text inside a longer one.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// For each line, whether it ends inside fenced code: an opening fence does, a closing one does not.
pub fn ends_in_code(lines: &[&str]) -> Vec<bool> {
    if !lines.iter().any(|line| is_fence(line)) {
        return vec![false; lines.len()];
    }
    let text = lines.join("\n") + "\n";
    let code = Structure::parse(&text, 0).verbatim;
    let is_fenced = |at: usize| code.within(at..at + 1).any(|span| is_fence(&text[span]));
    let ends = text.match_indices('\n');
    ends.map(|(at, _)| is_fenced(at)).collect()
}
