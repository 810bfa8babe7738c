//! Another source's files, each as it was when first asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Child, Destination, FileKind, Source, Unreadable};

type Cache<T> = Mutex<HashMap<String, T>>;

/// What is judged and what is then copied are the same bytes, though an editor saves in between.
pub struct Cached {
    source: Arc<dyn Source>,
    children: Cache<Result<Vec<Child>, Unreadable>>,
    kinds: Cache<Option<FileKind>>,
    contents: Cache<Result<Vec<u8>, Unreadable>>,
}

impl Cached {
    pub fn shared(source: Arc<dyn Source>) -> Arc<dyn Source> {
        Arc::new(Cached {
            source,
            children: Cache::default(),
            kinds: Cache::default(),
            contents: Cache::default(),
        })
    }
}

fn once<T: Clone>(cache: &Cache<T>, path: &str, get: impl FnOnce() -> T) -> T {
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    cache.entry(path.to_owned()).or_insert_with(get).clone()
}

impl Source for Cached {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        once(&self.children, folder, || self.source.children(folder))
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        once(&self.kinds, path, || self.source.kind(path))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        once(&self.contents, path, || self.source.read(path))
    }

    fn destination(&self, path: &str) -> Option<Destination> {
        self.source.destination(path)
    }
}
