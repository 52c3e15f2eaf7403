use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
enum Role {
    User,
    #[schemars(skip)]
    Admin,
}

#[derive(Deserialize, StructuredOutput)]
enum Open {
    User,
}

#[derive(Deserialize)]
struct Collection<C>(C);

impl<C: IntoIterator> IntoIterator for Collection<C> {
    type Item = C::Item;
    type IntoIter = C::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[derive(Deserialize)]
struct Pointer<T>(T);

impl<T> Deref for Pointer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Name(String);

type Roles = Collection<Vec<Role>>;
type Shared = Pointer<Role>;
type ByName = Collection<BTreeMap<Name, Role>>;
type Nested = Option<Roles>;
type Opens = Collection<Vec<Open>>;

#[derive(Deserialize, StructuredOutput)]
struct Refused {
    #[structout(wire = Vec<String>)]
    roles: Roles,
    #[structout(wire = String)]
    shared: Shared,
    #[structout(wire = BTreeMap<String, String>, reshape)]
    by_name: ByName,
    #[structout(wire = Option<Vec<String>>)]
    nested: Nested,
    #[structout(wire = Vec<Vec<String>>)]
    inside: Vec<Roles>,
}

#[derive(Deserialize, StructuredOutput)]
struct Accepted {
    #[structout(wire = Vec<String>)]
    opens: Opens,
    #[structout(wire = Vec<String>, ignore(skip))]
    roles: Roles,
}

fn main() {}
