//! `links`: where a note's links lead, and which notes link to it.

use crate::memory::query::browse::{self, Inbound, LinkKind, LinkStatus, Outbound};
use crate::ops::prelude::*;

const USUAL_LIMIT: usize = 200;

/// List a note's links and the links to it, with a memory's sources and successors
#[derive(Args, JsonSchema)]
pub struct Links {
    /// The file, from the vault's root
    path: String,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Linked {
    path: String,
    outbound: Vec<Outbound>,
    inbound: Vec<Inbound>,
    /// From both lists together. Each is paged by itself.
    omitted: usize,
}

impl Operation for Links {
    const NAME: &str = "links";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "Projects/Garden.md";
    type Output = Linked;

    fn run(&self, context: &Context) -> Result<Linked> {
        let (file, outbound, inbound) = browse::links(&context.vault()?, &self.path)?;
        let (outbound, more_out) = self.paging.cut(outbound, USUAL_LIMIT);
        let (inbound, more_in) = self.paging.cut(inbound, USUAL_LIMIT);

        Ok(Linked {
            path: file.to_string(),
            outbound,
            inbound,
            omitted: more_out + more_in,
        })
    }

    fn text(&self, output: &Linked, screen: &mut Screen) {
        let (path, count) = (&output.path, |count| counted(count, "link"));
        let heading = format!("{} in {path}", count(output.outbound.len()));
        screen.put(Style::Strong, heading).end();
        for link in &output.outbound {
            screen.put(Style::Place, format!("  {}: ", link.line));
            screen
                .put(Style::Note, label(link.kind))
                .plain(&link.target);
            if let Some(path) = &link.path {
                screen.put(Style::Faint, " -> ").plain(path);
            }
            let flaw = match link.resolution {
                LinkStatus::Found => None,
                LinkStatus::NoAnchor => Some("  no such heading or block"),
                LinkStatus::Unresolved => Some("  unresolved"),
            };
            if let Some(flaw) = flaw {
                screen.put(Style::Warning, flaw);
            }
            screen.end();
        }
        let heading = format!("{} to {path}", count(output.inbound.len()));
        screen.end().put(Style::Strong, heading).end();
        for link in &output.inbound {
            screen.put(Style::Place, format!("  {}:{}: ", link.path, link.line));
            screen.put(Style::Note, label(link.kind)).line(&link.target);
        }
        screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
    }
}

fn label(kind: Option<LinkKind>) -> &'static str {
    match kind {
        None => "",
        Some(LinkKind::Source) => "drawn from ",
        Some(LinkKind::Successor) => "superseded by ",
        Some(LinkKind::Predecessor) => "supersedes ",
    }
}
