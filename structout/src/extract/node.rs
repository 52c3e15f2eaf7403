//! A part's answer, in which each item has an id.

use std::borrow::Cow;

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
    /// Where its quote starts, if it has just one and that has been placed.
    pub(super) position: Option<usize>,
}

impl Reading {
    pub(super) fn new(part: Part, piece: Piece) -> Self {
        Self { node: Node::new(piece, &mut (part.own.start, 0)), part }
    }
}

impl Node {
    fn new(piece: Piece, next: &mut ItemId) -> Self {
        match piece {
            Piece::Absent { is_null } => Self::Absent { is_null },
            Piece::Single(single) => Self::Single(single),
            Piece::Object(members) => {
                let member = |(key, piece)| (key, Self::new(piece, next));
                Self::Object(members.into_iter().map(member).collect())
            }
            Piece::List { items, is_set } => {
                let continued = items.iter().position(|item| item.is_continued);
                let item = |(index, item): (usize, excerpt::Item)| {
                    let id = *next;
                    next.1 += 1;
                    let node = Self::new(item.piece, next);
                    Item { id, node, is_continued: continued == Some(index), position: None }
                };
                Self::List { items: items.into_iter().enumerate().map(item).collect(), is_set }
            }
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
