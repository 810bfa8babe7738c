//! Tells new findings from ones that were there before.

use std::collections::HashMap;

use super::Finding;
use crate::digest;
use crate::markdown::normalize;
use crate::markdown::normalize::folded;
use crate::vault::records::baseline::AcceptedFinding;

/// Digests of old findings, each with how often it stood.
#[derive(Default)]
pub struct Known(HashMap<String, usize>);

impl FromIterator<AcceptedFinding> for Known {
    fn from_iter<I: IntoIterator<Item = AcceptedFinding>>(accepted: I) -> Known {
        let mut known = Known::default();
        for digest in accepted.into_iter().flat_map(|accepted| accepted.digests) {
            *known.0.entry(digest).or_default() += 1;
        }
        known
    }
}

impl Known {
    /// Whether `finding` is an old one. Each old one excuses one finding, so a repeat is new.
    pub fn excuses(&mut self, finding: &Finding) -> bool {
        let mut spend = |digest: &String| match self.0.get_mut(digest) {
            Some(left @ 1..) => {
                *left -= 1;
                true
            }
            _ => false,
        };
        accept(finding).digests.iter().all(&mut spend)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// `finding` as a baseline records it.
pub fn accept(finding: &Finding) -> AcceptedFinding {
    // Fixing one entry of a cluster can turn its near-duplicates into exact ones.
    let family = finding.rule.trim_start_matches("near-");
    let file = folded(&finding.path);
    let digest = |mark: &str| {
        let words = normalize::single_spaced(mark);
        digest::short(
            [family, &file, &words]
                .join(
                    "
",
                )
                .as_bytes(),
        )
    };
    AcceptedFinding {
        path: finding.path.clone(),
        rule: finding.rule.to_owned(),
        digests: match finding.marks.as_slice() {
            [] => vec![digest("")],
            marks => marks.iter().map(|mark| digest(mark)).collect(),
        },
    }
}
