use ::indexmap::{IndexMap, IndexSet};

use super::collections::{list, map, set};

list!([S] IndexSet<T, S>, set("IndexSet", T::SHAPE), ordered: false);
map!([S] IndexMap<K, V, S>, "IndexMap");

#[cfg(feature = "parse")]
crate::read::stream::partial::list!([, S] IndexSet<T, S>);
#[cfg(feature = "parse")]
crate::read::stream::partial::map!(IndexMap<K, V, S>);
