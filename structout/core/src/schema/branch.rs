//! The forms that a value can take: one for most types, and one for each choice of variants.

use super::node::{Docs, Node};
use super::object::Object;
use crate::rule::Layers;
use crate::shape::{Kind, Tagging, Variant};
use crate::text::each;

/// One alternative of an `anyOf`, or the only form of a value.
pub struct Branch {
    /// The value to write, unless `form` says otherwise. Its `docs` are those of the chosen
    /// variants.
    pub node: Node,
    pub form: Form,
}

#[expect(clippy::large_enum_variant, reason = "a const fn cannot box")]
pub enum Form {
    /// A scalar or a list.
    Plain,
    Null,
    /// The unit variants of an enum, as one `enum` of strings.
    Labels(&'static [Variant]),
    Object(Object),
}

const MOST_CHOICES: usize = 12;
const MOST_BRANCHES: usize = 5000;

/// Counts through every choice of variants, as an odometer does.
#[derive(Clone, Copy)]
pub struct Branches<'a> {
    node: &'a Node,
    /// For each choice that the current branch makes: the option taken, and how many there are.
    choices: [(usize, usize); MOST_CHOICES],
    made: usize,
    tried: usize,
    first_choice: usize,
    done: bool,
    /// There were too many choices or branches, as when an enum is flattened into itself.
    pub(crate) tangled: bool,
}

impl<'a> Branches<'a> {
    /// The branches of `node`, apart from the `null` of a nullable one.
    pub const fn of(node: &'a Node) -> Self {
        Self {
            node,
            choices: [(0, 0); MOST_CHOICES],
            made: 0,
            tried: 0,
            first_choice: 0,
            done: false,
            tangled: false,
        }
    }

    pub const fn several(node: &Node) -> bool {
        match node.shape.kind {
            Kind::Struct(_) | Kind::Enum(..) => {
                let mut branches = Branches::of(node);
                branches.next().is_some() && branches.has_more()
            }
            _ => false,
        }
    }

    pub const fn has_more(&self) -> bool {
        !self.done && matches!({ *self }.next(), Some(_))
    }

    pub const fn next(&mut self) -> Option<Branch> {
        // A scalar or a list is its own only branch.
        if !self.done
            && !self.node.tangled
            && !matches!(self.node.shape.kind, Kind::Struct(_) | Kind::Tuple(_) | Kind::Enum(..))
        {
            self.done = true;
            return Some(Branch {
                node: Node { docs: Docs::NONE, ..*self.node },
                form: Form::Plain,
            });
        }
        while !self.done {
            self.made = 0;
            self.first_choice = self.choices[0].0;
            let branch = self.build();
            match self.made {
                0 => self.done = true,
                _ => self.advance(),
            }
            if matches!(branch, Some(_)) && !self.tangled {
                return branch;
            }
        }
        None
    }

    /// For an enum, the index of the variant that the last branch came from.
    pub(crate) const fn first_choice(&self) -> usize {
        self.first_choice
    }

    const fn advance(&mut self) {
        self.tried += 1;
        self.tangled |= self.tried > MOST_BRANCHES;
        while self.made > 0 && !self.tangled {
            let (taken, options) = &mut self.choices[self.made - 1];
            *taken += 1;
            if *taken < *options {
                return;
            }
            *taken = 0;
            self.made -= 1;
        }
        self.done = true;
    }

    const fn choose(&mut self, options: usize) -> Option<usize> {
        if self.made == MOST_CHOICES {
            self.tangled = true;
            return None;
        }
        self.choices[self.made].1 = options;
        self.made += 1;
        Some(self.choices[self.made - 1].0)
    }

    /// The current choice of variant, unless `max_depth` leaves it out.
    pub(super) const fn variant(&mut self, node: &Node) -> Option<&'static Variant> {
        let variants = node.shape.variants();
        match self.choose(variants.len()) {
            Some(index) if !node.leaves_out(variants[index].link()) => Some(&variants[index]),
            _ => None,
        }
    }

    /// Moves the last choice to the end of a run of unit variants, since all of an enum's labels
    /// make one branch. Returns whether this is the enum's first such run.
    const fn skip_labels(&mut self, variants: &[Variant]) -> bool {
        let taken = &mut self.choices[self.made - 1].0;
        let start = *taken;
        let count = variants.len();
        while *taken + 1 < count && variants[*taken + 1].is_label(Tagging::External) {
            *taken += 1;
        }
        each!(earlier in variants, first start => {
            if earlier.is_label(Tagging::External) {
                return false;
            }
        });
        true
    }

    /// The branch for the current choices, or `None` if they make none.
    const fn build(&mut self) -> Option<Branch> {
        let mut node = *self.node;
        node.docs = Docs::NONE;
        loop {
            self.tangled |= node.tangled;
            let mut object = match node.shape.kind {
                Kind::Struct(_) | Kind::Tuple(_) | Kind::Enum(..) => Object::EMPTY,
                _ => return Some(Branch { node, form: Form::Plain }),
            };
            let exists = if let Kind::Enum(tagging, variants) = node.shape.kind {
                let Some(variant) = self.variant(&node) else { return None };
                if variant.is_label(tagging) {
                    let first = self.skip_labels(variants);
                    return if first {
                        Some(Branch { node, form: Form::Labels(variants) })
                    } else {
                        None
                    };
                }
                self.tangled |= !node.docs.add(variant.description);
                if variant.untagged {
                    node = Node::new(variant.link(), &node.scope, Layers::NONE, node.docs, false);
                    self.tangled |= !node.docs.add(node.shape.description);
                    if node.nullable && matches!(self.choose(2), Some(1)) {
                        return Some(Branch { node, form: Form::Null });
                    }
                    continue;
                }
                object.add_variant(&node, variant, self)
            } else {
                object.add(&node, self)
            };
            return if exists { Some(Branch { node, form: Form::Object(object) }) } else { None };
        }
    }
}
