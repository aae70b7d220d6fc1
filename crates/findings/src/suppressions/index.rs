//! Finds the few rules that may match, so that the work does not grow as findings times rules.
//!
//! A pattern can match only a text that holds each of its literal pieces. So each pattern is filed
//! under its rarest piece, and one pass over a text finds all the pieces in it.

use super::Rule;
use aho_corasick::AhoCorasick;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Default, Debug)]
pub struct Index {
    pieces: Option<AhoCorasick>,
    /// For each piece, the rules that are filed under it.
    filed: Vec<Vec<usize>>,
    /// The rules that have no piece, such as `leaks:*`.
    unfiled: Vec<usize>,
}

impl Index {
    pub fn of(rules: &[Rule]) -> Result<Self, String> {
        let mut uses = HashMap::<&str, usize>::new();
        for piece in rules.iter().flat_map(|rule| rule.pattern.pieces()) {
            *uses.entry(piece).or_default() += 1;
        }
        let (mut by_piece, mut unfiled) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
        for (index, rule) in rules.iter().enumerate() {
            let rarity = |piece: &&str| (uses[piece], std::cmp::Reverse(piece.len()));
            match rule.pattern.pieces().min_by_key(rarity) {
                Some(piece) => by_piece.entry(piece).or_default().push(index),
                None => unfiled.push(index),
            }
        }
        let (pieces, filed): (Vec<_>, _) = by_piece.into_iter().unzip();
        let pieces = AhoCorasick::new(pieces).map_err(|error| error.to_string())?;
        Ok(Self { pieces: Some(pieces), filed, unfiled })
    }

    /// The indexes of the rules that may match one of `texts`.
    pub fn candidates(&self, texts: impl Iterator<Item = String>) -> BTreeSet<usize> {
        let mut rules = BTreeSet::from_iter(self.unfiled.iter().copied());
        if let Some(pieces) = &self.pieces {
            let mut found = BTreeSet::new();
            for text in texts {
                found.extend(pieces.find_overlapping_iter(&text).map(|hit| hit.pattern()));
            }
            rules.extend(found.into_iter().flat_map(|piece| &self.filed[piece]));
        }
        rules
    }
}
