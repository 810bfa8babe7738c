//! The text of one note: frontmatter, then sections of prose, lists, code, callouts and tables.
//! It is as untidy as real notes are, so that no fast path can count on tidy ones.

use super::prose::Prose;

const DEAD_LINK_PERCENT: usize = 1;
const LINKED_SENTENCE_PERCENT: usize = 40;
const LONG_NOTE_PERCENT: usize = 5;
const NON_ASCII: [&str; 6] = ["café", "Größe", "заметка", "覚え書き", "it’s — so", "✅"];

pub struct Outline {
    pub folder: String,
    pub name: String,
    headings: Vec<String>,
}

impl Outline {
    pub fn new(prose: &mut Prose, folder: &str, name: String) -> Self {
        let is_long = prose.random.percent(LONG_NOTE_PERCENT);
        let sections = prose.random.within(if is_long { 8..25 } else { 1..5 });
        Self {
            folder: folder.into(),
            name,
            headings: (0..sections).map(|_| prose.phrase(2..5)).collect(),
        }
    }
}

pub struct Writer<'a> {
    pub prose: &'a mut Prose,
    /// The notes that links may lead to.
    pub outlines: &'a [Outline],
}

impl Writer<'_> {
    pub fn note(&mut self, outline: &Outline) -> String {
        let mut text = String::new();
        if self.prose.random.percent(80) {
            text += &self.frontmatter();
        }
        text += &format!("# {}\n\n{} ^summary\n", outline.name, self.sentence());
        if self.prose.random.percent(60) {
            text += &format!("\n%% {} %%\n", self.prose.phrase(3..9));
        }
        for heading in &outline.headings {
            text += &format!("\n## {heading}\n");
            for _ in 0..self.prose.random.within(1..3) {
                text += &format!("\n{}\n", self.block());
            }
        }
        if self.prose.random.percent(30) {
            text += &format!("\n<span class=\"footer\">{}</span>\n", self.link());
        }
        text
    }

    fn frontmatter(&mut self) -> String {
        let month = self.prose.random.within(1..11);
        let day = self.prose.random.within(1..29);
        let mut text = format!("---\ncreated: 2026-{month:02}-{day:02}\ntags:\n");
        for _ in 0..self.prose.random.within(1..4) {
            text += &format!("  - {}\n", self.prose.word());
        }
        text += &match self.prose.random.within(0..20) {
            0..5 => format!("aliases: [{}]\n", self.prose.phrase(2..4)),
            5..15 => "aliases:\n- \n".to_owned(),
            15 => format!("# {}\nrating: 3.10\n", self.prose.phrase(2..4)),
            16 => format!("summary: >\n  {}\n", self.prose.phrase(4..9)),
            _ => String::new(),
        };
        if self.prose.random.percent(30) {
            let parent = self.prose.random.pick(self.outlines);
            text += &format!("up: \"[[{}]]\"\n", parent.name);
        }
        text + "---\n\n"
    }

    fn block(&mut self) -> String {
        match self.prose.random.within(0..24) {
            0..10 => self.several(" ", Self::sentence),
            10..16 => self.several("\n", Self::list_item),
            16..18 => format!("```sh\n{}\n```", self.several("\n", Self::code_line)),
            18..20 => format!("> [!note] Café — 覚え書き\n> {}", self.sentence()),
            20 => format!("%%\n[[{}]]\n%%", self.prose.phrase(5..7)),
            21 => format!("<!-- {} -->", self.sentence()),
            22 => format!("<details>\n\n{}\n\n</details>", self.sentence()),
            _ => format!(
                "| Item | Count |\n|---|---|\n{}",
                self.several("\n", Self::table_row)
            ),
        }
    }

    fn several(&mut self, separator: &str, part: fn(&mut Self) -> String) -> String {
        let count = self.prose.random.within(2..5);
        let parts: Vec<_> = (0..count).map(|_| part(self)).collect();
        parts.join(separator)
    }

    fn list_item(&mut self) -> String {
        let item = self.sentence();
        match self.prose.random.within(0..6) {
            0 => format!("- [ ] {item}"),
            1 => format!("- {item}\n  - {}", self.prose.phrase(2..6)),
            _ => format!("- {item}"),
        }
    }

    /// The brackets look like a link to anything that does not parse the markdown.
    fn code_line(&mut self) -> String {
        let file = self.prose.words(1..2);
        format!("[[ -f {file} ]] && {}", self.prose.words(2..5))
    }

    fn table_row(&mut self) -> String {
        let count = self.prose.random.within(1..500);
        format!("| {} | {count} |", self.prose.phrase(1..4))
    }

    fn sentence(&mut self) -> String {
        let start = self.prose.phrase(3..8);
        let middle = if self.prose.random.percent(LINKED_SENTENCE_PERCENT) {
            self.link()
        } else if self.prose.random.percent(15) {
            self.prose.random.pick(&NON_ASCII).to_string()
        } else {
            let markup = self.prose.random.pick(&["", "", "", "**", "*", "`"]);
            format!("{markup}{}{markup}", self.prose.words(1..3))
        };
        format!("{start} {middle} {}.", self.prose.words(2..6))
    }

    fn link(&mut self) -> String {
        let target = self.prose.random.pick(self.outlines);
        let (folder, mut name) = (&target.folder, target.name.clone());
        let mut heading = self.prose.random.pick(&target.headings).clone();
        if self.prose.random.percent(DEAD_LINK_PERCENT) {
            // A near miss is the dearest kind: there is a name to find and suggest. No word ends so.
            if self.prose.random.percent(10) {
                heading.push('q');
                return format!("[[{name}#{heading}]]");
            }
            name.push('q');
        }
        let label = self.prose.words(1..3);
        match self.prose.random.within(0..20) {
            0..10 => format!("[[{name}]]"),
            10..13 => format!("[[{name}|{label}]]"),
            13..15 => format!("[[{name}#{heading}]]"),
            15 => format!("![[{name}#^summary]]"),
            16 => format!("[[{folder}/{name}]]"),
            17 => format!("[{label}]({}.md)", name.replace(' ', "%20")),
            18 => format!("[{label}](<{name}.md> \"{label}\")"),
            _ => format!("[{label}](https://example.com/{})", self.prose.word()),
        }
    }
}
