//! Every text of a graph, each stored once.

use crate::IndexSet;

/// A text's place in [`Names`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub(crate) u32);

impl Name {
    pub const EMPTY: Name = Name(0);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Names(IndexSet<Box<str>>);

impl Default for Names {
    fn default() -> Names {
        Names(IndexSet::from_iter(["".into()]))
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| Name(self.0.insert_full(text.into()).0 as u32))
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.0.get_index_of(text).map(|index| Name(index as u32))
    }

    pub fn text(&self, name: Name) -> &str {
        &self.0[name.0 as usize]
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|text| &**text)
    }
}
