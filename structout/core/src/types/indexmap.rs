use ::indexmap::{IndexMap, IndexSet};

use super::collections::{list, map, set};

list!([S] IndexSet<T, S>, set("IndexSet", T::SHAPE), unordered);
map!([S] IndexMap<K, V, S>, "IndexMap", keeps_order: true);
