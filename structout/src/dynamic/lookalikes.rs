//! Finds the unions in which one text could stand for two values, as `[]` does for a list and a map.

use std::collections::{HashMap, HashSet};

use structout_core::shape::{Field, Kind, Link, Presence};
use structout_core::text::names::same_but_for_case;

/// Past these, two shapes are taken to clash, which is always safe.
const MOST_STEPS: usize = 1_000_000;
const DEEPEST: usize = 64;

/// Whether one JSON text can fit both of two shapes, and what it then means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overlap {
    None,
    /// A text can fit both shapes, but means the same value in each.
    Harmless,
    Clash,
}

/// One way in which a value is written.
#[derive(Clone, Copy)]
enum Spelling {
    /// A null that leaves its property out.
    Absent,
    Null,
    Of(Link),
}

#[derive(Default)]
pub(super) struct Lookalikes {
    known: HashMap<[u64; 2], Overlap>,
    /// The pairs that are being compared, which count as harmless if they are met again. This is
    /// cleared for each two cases, as the assumption may not hold for others.
    assumed: HashSet<[u64; 2]>,
    steps: usize,
    depth: usize,
}

impl Lookalikes {
    /// Whether two cases of `union` look alike. Rules are ignored, as they play no part in a
    /// reader's choice of a case.
    pub(super) fn are_in(&mut self, union: Link) -> bool {
        let mut cases = Vec::new();
        spellings(union, &mut cases);
        cases.iter().enumerate().any(|(index, a)| {
            cases[..index].iter().any(|b| {
                self.assumed.clear();
                self.spelled(*a, *b) == Overlap::Clash
            })
        })
    }

    fn fields(&mut self, a: &Field, b: &Field) -> Overlap {
        if a.link.id == b.link.id && a.presence == b.presence {
            return Overlap::Harmless;
        }
        let [own, others] = [a, b].map(|field| {
            let mut all = Vec::new();
            spellings(field.link, &mut all);
            if field.presence == Presence::Optional {
                all.retain(|it| !matches!(it, Spelling::Null));
                all.push(Spelling::Absent);
            }
            all
        });
        let is_plain = |it: &Field| !matches!(it.presence, Presence::Others | Presence::Whole);
        let is_moved = a.presence != b.presence && !(is_plain(a) && is_plain(b));
        let mut worst = Overlap::None;
        for (a, b) in own.iter().flat_map(|a| others.iter().map(move |b| (*a, *b))) {
            worst = worst.max(self.spelled(a, b));
            if worst == Overlap::Clash {
                break;
            }
        }
        if is_moved && worst != Overlap::None { Overlap::Clash } else { worst }
    }

    fn spelled(&mut self, a: Spelling, b: Spelling) -> Overlap {
        use Spelling::{Absent, Null, Of};
        self.steps += 1;
        match (a, b) {
            _ if self.steps > MOST_STEPS || self.depth > DEEPEST => Overlap::Clash,
            (Absent, Absent) | (Null, Null) => Overlap::Harmless,
            (Absent, Null) | (Null, Absent) => Overlap::Clash,
            (Of(a), Of(b)) if a.id == b.id => Overlap::Harmless,
            (Of(a), Of(b)) => self.shapes(a, b),
            _ => Overlap::None,
        }
    }

    fn shapes(&mut self, a: Link, b: Link) -> Overlap {
        use Kind::{Any, Bool, Enum, Float, Integer, List, Map, Struct, Text, Tuple};
        let own = a.shape().kind;
        let other = b.shape().kind;
        match (own, other) {
            (Enum(_, own), Enum(_, others)) => {
                self.steps += own.len() * others.len() / 16;
                let is_shared = self.steps > MOST_STEPS
                    || own.iter().any(|a| others.iter().any(|b| same_but_for_case(a.name, b.name)));
                if is_shared { Overlap::Harmless } else { Overlap::None }
            }
            (Bool, Bool)
            | (Any, Any)
            | (Integer { .. } | Float { .. }, Integer { .. } | Float { .. })
            | (Text | Enum(..), Text | Enum(..)) => Overlap::Harmless,
            (Any, Text | Enum(..)) | (Text | Enum(..), Any) => Overlap::Clash,
            (List(_), Map(_)) | (Map(_), List(_)) => Overlap::Clash,
            (List(own), List(other)) | (Map(own), Map(other)) => self.inside(a, b, |this| {
                this.fields(&Field::new("", own), &Field::new("", other)).max(Overlap::Harmless)
            }),
            (Struct(fields) | Tuple(fields), Struct(others) | Tuple(others))
                if fields.len() == others.len() =>
            {
                let is_same_kind = matches!(own, Struct(_)) == matches!(other, Struct(_));
                self.inside(a, b, |this| {
                    let mut worst = if is_same_kind { Overlap::Harmless } else { Overlap::Clash };
                    for field in fields {
                        this.steps += others.len() / 16;
                        let twin = others.iter().find(|it| it.name == field.name);
                        match twin.map_or(Overlap::None, |twin| this.fields(field, twin)) {
                            Overlap::None => return Overlap::None,
                            overlap => worst = worst.max(overlap),
                        }
                    }
                    worst
                })
            }
            _ => Overlap::None,
        }
    }

    fn inside(&mut self, a: Link, b: Link, compare: impl FnOnce(&mut Self) -> Overlap) -> Overlap {
        let pair = [a.id, b.id];
        if let Some(known) = self.known.get(&pair) {
            return *known;
        } else if !self.assumed.insert(pair) {
            return Overlap::Harmless;
        }
        self.depth += 1;
        let overlap = compare(self);
        self.depth -= 1;
        self.known.extend((overlap != Overlap::Harmless).then_some((pair, overlap)));
        overlap
    }
}

fn spellings(link: Link, all: &mut Vec<Spelling>) {
    match link.shape().kind {
        Kind::Null => all.push(Spelling::Null),
        Kind::Optional(inner) => {
            all.push(Spelling::Null);
            spellings(inner, all);
        }
        Kind::Newtype([only]) => spellings(only.link, all),
        Kind::Enum(_, cases) if cases.iter().any(|case| case.untagged) => {
            for case in cases.iter() {
                spellings(case.link(), all);
            }
        }
        _ => all.push(Spelling::Of(link)),
    }
}
