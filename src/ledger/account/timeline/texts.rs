//! Reads the versions of files as text, in an order that is known beforehand, so that git can
//! unpack them while the earlier ones are compared.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::Version;
use crate::error::Result;
use crate::git::{ObjectStream, Oid, Repo};
use crate::markdown::text;

#[derive(Default)]
pub struct Texts<'a> {
    /// A walk meets each version twice in a row, so the last of each file is kept.
    last: HashMap<&'a str, (&'a Oid, Arc<String>)>,
    /// For each repository, the blobs that are yet to come.
    ahead: Vec<(&'a Repo, VecDeque<&'a Oid>, Option<ObjectStream>)>,
}

impl<'a> Texts<'a> {
    /// For a caller that will ask for these `versions`, in this order.
    pub fn expecting(versions: impl Iterator<Item = &'a Option<Version>>) -> Result<Texts<'a>> {
        let (mut texts, mut last) = (Texts::default(), HashMap::new());
        for version in versions.flatten() {
            if let Version::Stored(repo, path, blob, _) = version
                && last.insert(path, &blob.oid) != Some(&blob.oid)
                && !repo.is_filtered(path)?
            {
                match texts
                    .ahead
                    .iter_mut()
                    .find(|it| std::ptr::eq(it.0, &**repo))
                {
                    Some((_, oids, _)) => oids.push_back(&blob.oid),
                    None => texts.ahead.push((repo, [&blob.oid].into(), None)),
                }
            }
        }
        for (repo, oids, stream) in &mut texts.ahead {
            *stream = Some(repo.stream(oids.make_contiguous())?);
        }
        Ok(texts)
    }

    pub fn of(&mut self, version: &'a Option<Version>) -> Result<Arc<String>> {
        let Some(stored @ Version::Stored(repo, path, blob, _)) = version else {
            let bytes = version.as_ref().map(Version::bytes).transpose()?;
            return Ok(text::decode(bytes.unwrap_or_default()).0.into());
        };
        if let Some((_, text)) = self.last.get(&**path).filter(|it| *it.0 == blob.oid) {
            return Ok(text.clone());
        }
        let ahead = self.ahead.iter_mut().find(|it| std::ptr::eq(it.0, &**repo));
        let next = ahead.and_then(|(_, oids, stream)| {
            oids.pop_front_if(|it| **it == blob.oid)
                .and(stream.as_mut())
        });
        let text =
            Arc::new(text::decode(next.map_or_else(|| stored.bytes(), ObjectStream::read)?).0);
        self.last.insert(path, (&blob.oid, text.clone()));
        Ok(text)
    }
}
