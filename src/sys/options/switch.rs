//! The words that turn a variable on or off. The fuzzer builds this file alone.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Switch {
    Off,
    On,
    /// On, and the warning that it enables ends the process.
    Fatal,
}

impl Switch {
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "yes" | "y" | "true" | "on" | "warn" | "1" | "fault" | "stochastic-fault" => {
                Some(Self::On)
            }
            "fatal" | "halt" => Some(Self::Fatal),
            "no" | "n" | "false" | "off" | "0" | "" => Some(Self::Off),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switches_are_read_as_people_type_them() {
        for text in ["YES", "yes", " Yes\t", "y", "1", "true", "ON", "warn"] {
            assert_eq!(Switch::parse(text), Some(Switch::On), "{text:?}");
        }
        for text in ["NO", "0", "", " ", "False", "off"] {
            assert_eq!(Switch::parse(text), Some(Switch::Off), "{text:?}");
        }
        assert_eq!(Switch::parse(" Fatal "), Some(Switch::Fatal));
        assert_eq!(Switch::parse("yess"), None);
    }
}
