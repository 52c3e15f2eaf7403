use ::indexmap::{IndexMap, IndexSet};

use super::collections::{list, map, set};

list!([S] IndexSet<T, S>, set("IndexSet", T::SHAPE), ordered: false);
map!([S] IndexMap<K, V, S>, "IndexMap");

crate::stream::partial::list!([, S] IndexSet<T, S>);
crate::stream::partial::map!(IndexMap<K, V, S>);
