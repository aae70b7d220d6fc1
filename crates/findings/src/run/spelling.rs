//! Whether one name may be a slip for another.

/// The share of two names that must agree.
const LIKENESS: f64 = 0.7;
const KINDS: usize = 32;

pub struct Spelling {
    lowered: String,
    /// How many characters it has of each kind. A letter is a kind, which some other characters share.
    tally: [u32; KINDS],
}

impl Spelling {
    pub fn of(text: &str) -> Self {
        let (lowered, mut tally) = (text.to_lowercase(), [0; KINDS]);
        lowered.chars().for_each(|c| tally[c as usize % KINDS] += 1);
        Self { lowered, tally }
    }

    /// Up to 1, and absent if they are not near. A part of `name` is near, since a pattern must match
    /// the whole.
    pub fn likeness(&self, name: &Self) -> Option<f64> {
        let score = || strsim::normalized_damerau_levenshtein(&self.lowered, &name.lowered);
        if self.lowered.len() >= 4 && name.lowered.contains(&self.lowered) {
            return Some(LIKENESS + (1.0 - LIKENESS) * score());
        }
        (self.best_case(name) >= LIKENESS).then(score).filter(|&score| score >= LIKENESS)
    }

    /// The score if order did not matter. It rules out most pairs at a thousandth of the cost.
    fn best_case(&self, other: &Self) -> f64 {
        let shared: u32 = self.tally.iter().zip(other.tally).map(|(&a, b)| a.min(b)).sum();
        let longer = u32::max(self.tally.iter().sum(), other.tally.iter().sum());
        1.0 - f64::from(longer - shared) / f64::from(longer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_rules_out_strangers_and_no_slip() {
        let name = Spelling::of("-[Ledger post:]");
        for slip in ["-[ledgre post:]", "+[Ledger post]", "-[Lédger posts:]"] {
            assert!(Spelling::of(slip).likeness(&name).is_some(), "{slip}");
        }
        assert!(Spelling::of("-[Window show:]").best_case(&name) < LIKENESS);
        assert_eq!(Spelling::of("-[post: Ledger]").likeness(&name), None);
    }
}
