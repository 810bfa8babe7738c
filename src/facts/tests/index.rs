//! Seeded random memories: `groups` must connect exactly what `compare` does on all pairs.

use crate::facts::text::digest;
use crate::facts::{Fact, Group, Relation, compare, groups};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = digest::mix(self.0, 1);
        (self.0 % bound as u64) as usize
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<_> = words.split(' ').collect();
        words[self.below(words.len())]
    }
}

const WORDS: &str = "cache queue worker invoice retries sends stores nightly report archive \
    ledger mirror the is to from by and not staging enabled disabled Oslo Turin `jobs` `job` \
    8 9 5min Monday a/b.rs quickly maybe : , der ist 服 务 端口 сервер работает";

/// Variations on a few statements, so that many pairs are close to a threshold.
fn memory(random: &mut Random, size: usize) -> Vec<Fact> {
    let mut texts: Vec<Vec<&str>> = Vec::new();
    for _ in 0..size {
        let mut words = match random.below(6) {
            1.. if !texts.is_empty() => texts[random.below(texts.len())].clone(),
            _ => (0..2 + random.below(12))
                .map(|_| random.pick(WORDS))
                .collect(),
        };
        for _ in 0..random.below(4) {
            let (here, there) = (random.below(words.len()), random.below(words.len()));
            match random.below(5) {
                0 => words.swap(here, there),
                1 => words[here] = random.pick(WORDS),
                2 if words.len() > 1 => drop(words.remove(here)),
                _ => words.insert(here + 1, random.pick(WORDS)),
            }
        }
        texts.push(words);
    }
    let fact = |words: &Vec<&str>| Fact::new(&words.join(" "), Some(random.pick("Wiki Wiki Shop")));
    texts.iter().map(fact).collect()
}

/// For each fact, the first fact that `links` connect it to.
fn components(size: usize, links: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut firsts: Vec<usize> = (0..size).collect();
    for (a, b) in links {
        let (low, high) = (firsts[a].min(firsts[b]), firsts[a].max(firsts[b]));
        firsts
            .iter_mut()
            .filter(|first| **first == high)
            .for_each(|first| *first = low);
    }
    firsts
}

#[test]
fn the_index_connects_what_all_pairs_would() {
    use Relation::{Conflict, Duplicate, NearDuplicate, Similar};
    let mut seen = [0; 4];
    for seed in 0..40 {
        let facts = memory(&mut Random(seed), 120);
        let exempt = |a: usize, b: usize| seed % 2 == 1 && (a + b).is_multiple_of(3);
        let all = (0..facts.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let related = |(a, b): (usize, usize)| Some((compare(&facts[a], &facts[b])?, (a, b)));
        let plain: Vec<_> = all
            .filter(|&(a, b)| !exempt(a, b))
            .filter_map(related)
            .collect();
        for &(relation, (a, b)) in &plain {
            assert_eq!(compare(&facts[b], &facts[a]), Some(relation), "seed {seed}");
        }
        let found = groups(&facts, &exempt);
        found
            .iter()
            .for_each(|group| seen[group.relation as usize] += 1);
        let order = [Duplicate, NearDuplicate, Conflict, Similar];
        for tiers in [&order[..2], &order[..3], &order] {
            let expected = plain
                .iter()
                .filter(|pair| tiers.contains(&pair.0))
                .map(|pair| pair.1);
            let groups = found.iter().filter(|group| tiers.contains(&group.relation));
            let links =
                groups.flat_map(|group| group.members.windows(2).map(|two| (two[0], two[1])));
            assert_eq!(
                components(facts.len(), links),
                components(facts.len(), expected),
                "seed {seed}, {tiers:?}"
            );
        }
    }
    assert!(
        seen.iter().all(|&count| count > 20),
        "too few groups to tell: {seen:?}"
    );
}

#[test]
fn any_text_can_be_read() {
    const PIECES: &str = "[[ ]] | ]( ) ` ** <!-- --> < > <b> <http://a> - -5 . , : ' ’s 's / \\ _ $ % \
        12 1,000 3pm v2 2026-03-06 March 月 日 不 の ない データ ё ß İ ﬁ é \u{301} ✅ \n \t is not a://";
    let mut random = Random(7);
    for _ in 0..4000 {
        let pieces =
            (0..random.below(9)).map(|_| [random.pick(PIECES), random.pick("  x")].concat());
        let text: String = pieces.collect();
        let fact = Fact::new(&text, Some(&text));
        let expected = fact.wording.map(|_| Relation::Duplicate);
        assert_eq!(compare(&fact, &fact), expected, "{text:?}");
    }
}

fn grouped(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Group> {
    let facts: Vec<_> = texts
        .into_iter()
        .map(|text| Fact::new(text.as_ref(), None))
        .collect();
    groups(&facts, &|_, _| false)
}

#[test]
fn a_cluster_is_exact_only_if_all_its_wordings_are_equal() {
    let found = grouped([
        "The kiosk prints receipts",
        "Lunch is free",
        "the kiosk prints receipts.",
        "LUNCH IS FREE",
        "The kiosk prints receipts on request",
        "Lunch is not free",
    ]);
    let found: Vec<_> = found
        .iter()
        .map(|group| (group.relation, &group.members[..]))
        .collect();
    assert_eq!(
        found,
        [
            (Relation::NearDuplicate, &[0, 2, 4][..]),
            (Relation::Duplicate, &[1, 3]),
            (Relation::Conflict, &[1, 5]),
        ]
    );
}

#[test]
fn a_crowd_of_near_copies_is_one_group() {
    let word = |n: u32| -> String {
        let letter = |digit: u8| char::from(digit - b'0' + b'k');
        n.to_string().bytes().map(letter).chain(['x']).collect()
    };
    let crowds: [(&dyn Fn(u32) -> String, Relation); 3] = [
        (&|_| "The kiosk prints receipts".into(), Relation::Duplicate),
        (
            &|n| format!("The kiosk listens on port {n}"),
            Relation::Conflict,
        ),
        (
            &|n| format!("The kiosk prints paper receipts for {}", word(n)),
            Relation::Similar,
        ),
    ];
    for (text, relation) in crowds {
        let members = (0..2000).collect();
        assert_eq!(grouped((0..2000).map(text)), [Group { relation, members }]);
    }
}
