//! Union-find (disjoint sets) with path halving. After `union(4, 7)` and `union(7, 2)`, `find`
//! gives 2 for all three.

pub struct UnionFind {
    parents: Vec<usize>,
}

impl UnionFind {
    pub fn new(len: usize) -> UnionFind {
        UnionFind {
            parents: (0..len).collect(),
        }
    }

    /// The smallest member of the set that `member` is in.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }
}
