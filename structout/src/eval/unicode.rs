//! Puts a tree's text in Unicode's composed form (NFC), so that two spellings of `é` score as one.

use std::collections::HashSet;

use serde_json::Value;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::tree::Tree;

pub(super) fn normalized(tree: &Tree) -> Tree {
    let mut tree = tree.clone();
    normalize(&mut tree);
    tree
}

fn normalize(tree: &mut Tree) {
    match tree {
        Tree::Null => {}
        Tree::Leaf { json, meaning, label, .. } => {
            // The string is decoded first, or an accent could join the letter of an escape like `\n`.
            if let Ok(text) = serde_json::from_str::<String>(json)
                && !is_nfc(&text)
            {
                *json = Value::from(composed(&text)).to_string();
            }
            *meaning = composed(meaning);
            *label = label.as_deref().map(composed);
        }
        Tree::Branch { parts, map_keys, .. } => {
            let mut keys: HashSet<_> = parts.iter().map(|(key, _)| key.clone()).collect();
            for (key, part) in parts {
                normalize(part);
                // A map that has one key in both forms keeps both, so that each gets a verdict.
                let new_key = composed(key);
                if keys.insert(new_key.clone()) {
                    if map_keys.remove(key) {
                        map_keys.insert(new_key.clone());
                    }
                    *key = new_key;
                }
            }
        }
    }
}

fn composed(text: &str) -> String {
    text.nfc().collect()
}
