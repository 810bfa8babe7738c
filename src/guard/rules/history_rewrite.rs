//! `history-rewrite`: a dated entry is a record, and records are not edited.

use crate::check::Finding;
use crate::check::rule::rule;
use crate::guard::judge::Trace;

rule!(
    HISTORY_REWRITE,
    "history-rewrite",
    Breach,
    "A dated entry was reworded or removed, and is not in the archive",
    "keep the entry word for word, here or in MEMORY-Archive.md, and write what changed as a new entry"
);

pub fn judge(trace: &Trace) -> impl Iterator<Item = Finding> {
    trace.rewritten.iter().map(|(index, entry)| {
        let pair = &trace.pairs[*index];
        let message = if trace.is_reworded(*index, entry) {
            "a dated entry was changed, and is not in the archive"
        } else {
            "a dated entry was removed, and is not in the archive"
        };
        Finding::new(&HISTORY_REWRITE, &pair.path, entry.line(), message)
            .about(&pair.before.text[entry.span.clone()])
    })
}
