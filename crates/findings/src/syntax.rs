//! The values of `ARCRT_CHECK` and `ARCRT_CHECK_QUARANTINE`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Zombies,
    Races,
    Leaks,
    Pools,
    Crashes,
    /// A listing and never a finding, so `all` leaves it out.
    Census,
    /// Only what heap snapshots need, which every other check but `Pools` records too.
    Heap,
}

impl Check {
    pub const ALL: [Self; 5] =
        [Self::Zombies, Self::Races, Self::Leaks, Self::Pools, Self::Crashes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Zombies => "zombies",
            Self::Races => "races",
            Self::Leaks => "leaks",
            Self::Pools => "pools",
            Self::Crashes => "crashes",
            Self::Census => "census",
            Self::Heap => "heap",
        }
    }

    /// Takes the singular too, in any case.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().chain([Self::Census, Self::Heap]).find(|check| {
            let (plural, singular) = (check.name(), check.name().trim_end_matches('s'));
            let singular = if *check == Self::Crashes { "crash" } else { singular };
            word.eq_ignore_ascii_case(plural) || word.eq_ignore_ascii_case(singular)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Selection(u8);

impl Selection {
    /// The checks that a list names, and a complaint if any word names none.
    pub fn parse(list: &str) -> (Self, Option<String>) {
        let mut selection = Self::default();
        let mut unknown = Vec::new();
        for word in list.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | ':')) {
            match (Check::named(word), word.to_ascii_lowercase().as_str()) {
                (Some(check), _) => selection.add(check),
                (_, "all" | "yes" | "y" | "true" | "on" | "1") => {
                    Check::ALL.into_iter().for_each(|check| selection.add(check));
                }
                (_, "" | "none" | "no" | "n" | "false" | "off" | "0") => {}
                _ => unknown.push(format!("{word:?}")),
            }
        }
        let complaint = (!unknown.is_empty()).then(|| {
            format!(
                "unknown check {}: the valid names are all, zombies, races, leaks, pools, crashes, census and heap",
                unknown.join(", ")
            )
        });
        (selection, complaint)
    }

    pub fn add(&mut self, check: Check) {
        self.0 |= 1 << check as u8;
    }

    pub fn has(self, check: Check) -> bool {
        self.0 & 1 << check as u8 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A number of bytes, such as `4096`, `512k`, `64 MB` or `1.5GiB`. The units are powers of 1024.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let lowered = text.trim().to_ascii_lowercase();
    let (number, unit) =
        lowered.split_at(lowered.find(char::is_alphabetic).unwrap_or(lowered.len()));
    let power = match unit {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        "g" | "gb" | "gib" => Some(3),
        _ => None,
    };
    power
        .zip(number.trim().parse::<f64>().ok())
        .map(|(power, number)| number * 1024f64.powi(power))
        .filter(|bytes| (0.0..usize::MAX as f64).contains(bytes))
        .map(|bytes| bytes as usize)
        .ok_or_else(|| format!("{text:?} is not a size such as 4096, 512K, 64M or 1G"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(list: &str) -> Vec<&'static str> {
        let selection = Selection::parse(list).0;
        let every = Check::ALL.into_iter().chain([Check::Census]);
        every.filter(|&check| selection.has(check)).map(Check::name).collect()
    }

    #[test]
    fn lists_are_read_as_people_type_them() {
        for list in ["zombies,races", " Races , ZOMBIES,", "zombie race", "races;zombies"] {
            assert_eq!(chosen(list), ["zombies", "races"], "{list:?}");
            assert_eq!(Selection::parse(list).1, None);
        }
        for list in ["all", "ALL ", "1", "YES"] {
            assert_eq!(chosen(list), ["zombies", "races", "leaks", "pools", "crashes"], "{list:?}");
        }
        assert_eq!(chosen("all,census").len(), 6);
        assert!(["", "0", "no"].iter().all(|list| Selection::parse(list).0.is_empty()));
    }

    #[test]
    fn an_unknown_name_is_named_beside_the_valid_ones() {
        let complaint = Selection::parse("zombeis,leaks").1.unwrap();
        assert!(complaint.contains("\"zombeis\"") && complaint.contains("zombies, races"));
        assert_eq!(chosen("zombeis,leaks"), ["leaks"]);
    }

    #[test]
    fn sizes_take_units() {
        for (text, bytes) in [("0", 0), ("4096", 4096), (" 64 MB", 64 << 20), ("1.5k", 1536)] {
            assert_eq!(parse_size(text), Ok(bytes));
        }
        for text in ["", "M", "-1", "12 apples", "1e3", "99999999999999G", "nan"] {
            assert!(parse_size(text).is_err(), "{text:?}");
        }
    }
}
