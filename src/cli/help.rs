//! Folds help to the page's width. clap does that only with a crate that asks the terminal.

const WIDTH: usize = 100;

/// A long line goes on in the column where its description began.
pub fn folded(help: &str) -> String {
    let mut folded = String::new();
    for line in help.lines() {
        let (name, description) = line.split_at(line.rfind("  ").map_or(0, |gap| gap + 2));
        let indent = width(name);
        let mut column = indent;
        folded.push_str(name);
        for (index, word) in description.split(' ').enumerate() {
            if index > 0 && column + 1 + width(word) > WIDTH {
                folded.extend(["\n", &" ".repeat(indent)]);
                column = indent;
            } else if index > 0 {
                folded.push(' ');
                column += 1;
            }
            folded.push_str(word);
            column += width(word);
        }
        folded.push('\n');
    }
    folded
}

/// Colour takes no room.
fn width(text: &str) -> usize {
    let mut pieces = text.split('\x1b');
    let first = pieces.next();
    let rest = pieces.filter_map(|piece| Some(piece.split_once('m')?.1));
    first.into_iter().chain(rest).flat_map(str::chars).count()
}
