//! Findings as GitHub's workflow commands, which annotate a pull request.

use super::text::Screen;
use crate::check::{Finding, secret};
use crate::vault::path;
use crate::vault::settings::Class;

/// `folder` is the vault's path in the repository, from whose root GitHub counts.
pub fn annotate(findings: &[Finding], folder: &str, screen: &mut Screen) {
    for finding in findings {
        let level = match finding.class {
            Class::Breach => "error",
            Class::Hygiene => "warning",
            Class::Advice => "notice",
        };
        let file = escaped(&path::join(folder, &finding.path))
            .replace(':', "%3A")
            .replace(',', "%2C");
        let related = finding.related.iter().take(3);
        let related = related.map(|place| format!("{}:{}: {}", place.path, place.line, place.text));
        let mut lines = vec![finding.message.clone()];
        lines.extend(finding.text.clone().into_iter().chain(related));
        lines.push(format!("help: {}", finding.hint));
        let message = escaped(&lines.join("\n"));
        let (line, rule) = (finding.line, finding.rule);
        screen.workflow_command(&format!(
            "::{level} file={file},line={line},title=memvet {rule}::{message}"
        ));
    }
}

/// With no line break left, and no `##[`, text from a note cannot start a command of its own.
fn escaped(text: &str) -> String {
    // Masking comes first: with its line breaks escaped, a private key would not look like one.
    secret::redacted(text)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "## [")
}
