//! A part's answer, in which each item has an id.

use std::borrow::Cow;
use std::collections::HashMap;

use super::split::Part;
use crate::excerpt::{self, Citation, Piece, Single};

/// A part with its answer.
pub(super) struct Reading {
    pub(super) part: Part,
    pub(super) node: Node,
}

pub(super) enum Node {
    Absent { is_null: bool },
    Single(Single),
    Object(Vec<(String, Node)>),
    List { items: Vec<Item>, is_set: bool },
}

/// Where an item's part starts, and how many items come before it in that part's answer.
pub(super) type ItemId = (usize, usize);

pub(super) struct Item {
    pub(super) id: ItemId,
    pub(super) node: Node,
    pub(super) is_continued: bool,
    /// It is divided, as a chapter is, or is in an item that is.
    pub(super) is_of_a_chapter: bool,
    /// Its list takes no two equal items.
    pub(super) is_in_set: bool,
    /// Where its quote starts, if it has just one and that has been placed.
    pub(super) position: Option<usize>,
}

impl Reading {
    pub(super) fn new(part: Part, piece: Piece) -> Self {
        Self { node: Node::new(piece, false, &mut (part.own.start, 0)), part }
    }
}

impl Node {
    fn new(piece: Piece, is_in_item: bool, next: &mut ItemId) -> Self {
        match piece {
            Piece::Absent { is_null } => Self::Absent { is_null },
            Piece::Single(single) => Self::Single(single),
            Piece::Object(members) => {
                let member = |(key, piece)| (key, Self::new(piece, is_in_item, next));
                Self::Object(members.into_iter().map(member).collect())
            }
            Piece::List { items, is_set } => {
                let continued = items.iter().position(|item| item.is_continued);
                let item = |(index, item): (usize, excerpt::Item)| {
                    let id = *next;
                    next.1 += 1;
                    let node = Self::new(item.piece, true, next);
                    let is_of_a_chapter = is_in_item || !matches!(node, Self::Single(_));
                    let is_continued = continued == Some(index);
                    Item {
                        id,
                        node,
                        is_continued,
                        is_of_a_chapter,
                        is_in_set: is_set,
                        position: None,
                    }
                };
                Self::List { items: items.into_iter().enumerate().map(item).collect(), is_set }
            }
        }
    }

    /// Its items in order, by the path of their list. The items of all chapters have one path.
    pub(super) fn lists(&self) -> HashMap<String, Vec<&Item>> {
        let mut lists = HashMap::new();
        self.collect_lists("", &mut lists);
        lists
    }

    fn collect_lists<'a>(&'a self, path: &str, lists: &mut HashMap<String, Vec<&'a Item>>) {
        match self {
            Self::Object(members) => {
                for (key, member) in members {
                    member.collect_lists(&format!("{path}{key:?}"), lists);
                }
            }
            Self::List { items, .. } => {
                lists.entry(path.to_owned()).or_default().extend(items);
                let inside = format!("{path}*");
                for item in items {
                    item.node.collect_lists(&inside, lists);
                }
            }
            _ => {}
        }
    }

    /// Its values, outside the lists that it is divided into. It is empty if there are none.
    pub(super) fn identity(&self) -> Cow<'_, str> {
        match self {
            Self::Single(single) => Cow::Borrowed(&single.meaning),
            Self::Object(members) => {
                let given = members.iter().map(|(key, member)| (key, member.identity()));
                let given = given.filter(|(_, identity)| !identity.is_empty());
                given.map(|(key, identity)| format!("{key:?}:({identity})")).collect()
            }
            _ => Cow::Borrowed(""),
        }
    }

    /// Whether no field has different values in the two.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Single(own), Self::Single(other)) => own.meaning == other.meaning,
            (Self::Object(own), Self::Object(others)) => own.iter().all(|(key, member)| {
                others
                    .iter()
                    .all(|(other_key, other)| key != other_key || member.agrees_with(other))
            }),
            _ => true,
        }
    }

    /// Its quotes. Those in the lists that it is divided into are left out unless `enters_lists`.
    pub(super) fn citations(&self, enters_lists: bool) -> Vec<&Citation> {
        match self {
            Self::Single(single) => single.citations.iter().collect(),
            Self::Object(members) => {
                members.iter().flat_map(|(_, member)| member.citations(enters_lists)).collect()
            }
            Self::List { items, .. } if enters_lists => {
                items.iter().flat_map(|item| item.node.citations(true)).collect()
            }
            _ => Vec::new(),
        }
    }
}
