//! Disjoint sets, and the search that fills them without trying every pair.

pub struct Clusters {
    parents: Vec<u32>,
}

impl Clusters {
    pub fn new(len: usize) -> Clusters {
        Clusters {
            parents: (0..).take(len).collect(),
        }
    }

    /// The first member of the cluster that `member` is in.
    pub fn root(&mut self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize];
            if parent == member {
                return member;
            }
            let grandparent = self.parents[parent as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
    }

    pub fn together(&mut self, a: u32, b: u32) -> bool {
        self.root(a) == self.root(b)
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}

/// Connects the `members` that `link` can connect; it says whether two are now connected. Members
/// come sorted by part, and only parts that `meet` are tried. A member is tried only until it is
/// reached, so the search is linear as long as `link` mostly succeeds.
pub fn span<P: Copy + PartialEq>(
    members: &[(P, u32)],
    meet: impl Fn(P, P) -> bool,
    mut link: impl FnMut(u32, u32) -> bool,
) {
    let parts = members.chunk_by(|a, b| a.0 == b.0).rev();
    let mut unreached: Vec<(P, Vec<u32>)> = parts
        .map(|part| {
            (
                part[0].0,
                part.iter().rev().map(|member| member.1).collect(),
            )
        })
        .collect();
    let mut reached = Vec::new();
    loop {
        unreached.retain(|part| !part.1.is_empty());
        let seed = |(part, members): &mut (P, Vec<u32>)| Some((*part, members.pop()?));
        let Some((own, from)) = reached
            .pop()
            .or_else(|| unreached.last_mut().and_then(seed))
        else {
            return;
        };
        for (part, members) in unreached.iter_mut().filter(|part| meet(own, part.0)) {
            let linked = members.extract_if(.., |&mut to| link(from, to));
            reached.extend(linked.map(|to| (*part, to)));
        }
    }
}
