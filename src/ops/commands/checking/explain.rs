//! `explain`: a rule's page.

use crate::check::rule::Rule;
use crate::check::rules;
use crate::guard;
use crate::ops::prelude::*;
use crate::output::findings;
use crate::sort::StableSort;
use crate::vault::settings::Class;

/// Say what a rule means and how to fix its findings
#[derive(Args, JsonSchema)]
pub struct Explain {
    /// The rule's id; without one, every rule is listed
    rule: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Explanation {
    One(Page),
    All { rules: Vec<Page> },
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    rule: &'static str,
    class: Class,
    summary: &'static str,
    /// In markdown.
    page: &'static str,
}

impl From<&Rule> for Page {
    fn from(rule: &Rule) -> Page {
        Page {
            rule: rule.id,
            class: rule.class,
            summary: rule.summary,
            page: rule.page,
        }
    }
}

impl Operation for Explain {
    const NAME: &str = "explain";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "near-duplicate";
    type Output = Explanation;

    fn run(&self, _: &Context) -> Result<Explanation> {
        if let Some(id) = &self.rule {
            let of_guard = guard::rules::RULES.iter().find(|rule| rule.id == id);
            let rule = of_guard.map_or_else(|| rules::named(id, Code::NotFound), Ok)?;
            return Ok(Explanation::One(rule.into()));
        }
        let mut rules: Vec<Page> = rules::all()
            .chain(guard::rules::RULES)
            .map(Page::from)
            .collect();
        rules.stable_sort_by_key(|page| page.class);
        Ok(Explanation::All { rules })
    }

    fn text(&self, output: &Explanation, screen: &mut Screen) {
        match output {
            Explanation::One(one) => {
                let title = format!("{}[{}]", one.class.name(), one.rule);
                screen.put(findings::style(one.class), title);
                screen.put(Style::Strong, format!(": {}", one.summary));
                screen.end().end().lines(one.page);
            }
            Explanation::All { rules } => {
                for one in rules {
                    screen.put(Style::Strong, format!("{:18}", one.rule));
                    let class = format!("{:9}", one.class.name());
                    screen.put(findings::style(one.class), class);
                    screen.line(one.summary);
                }
            }
        }
    }
}
