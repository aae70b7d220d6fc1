//! The `// key: value` comments by which a file says how to build and judge it.

use crate::config::split_words;
use crate::gcc::Against;
use crate::mode::{LABELS, Variant};
use crate::peer::Peer;
use anyhow::{Context, Result, bail};

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Uses {
    Nothing,
    #[default]
    Runtime,
    /// The static runtime, in any mode and any image.
    Archive,
    Base,
    Foundation,
}

#[derive(Default)]
pub struct Directives {
    pub env: Vec<String>,
    pub cflags: Vec<String>,
    pub ldflags: Vec<String>,
    pub packages: Vec<String>,
    pub uses: Uses,
    /// It is built by gcc alone.
    pub gcc: Option<Against>,
    pub peer: Option<Peer>,
    pub with: Vec<String>,
    pub libraries: Vec<String>,
    pub plugins: Vec<String>,
    pub programs: Vec<String>,
    pub variants: Vec<Variant>,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
    pub status: i32,
    pub signal: Option<i32>,
    pub timeout: Option<u32>,
    pub skip: Vec<String>,
    /// It turns the checks on for itself.
    pub has_own_checks: bool,
    /// Patterns for what the test leaks on purpose.
    pub leaks: Vec<String>,
}

impl Directives {
    pub fn parse(text: &str) -> Result<Self> {
        let mut directives = Self::default();
        for line in text.lines() {
            if let Some((key, value)) = key_and_value(line) {
                directives.add(key, value.trim()).with_context(|| format!("in `{line}`"))?;
            }
        }
        Ok(directives)
    }

    fn add(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "env" => self.env.extend(split_words(value)?),
            "cflags" => self.cflags.extend(split_words(value)?),
            "ldflags" => self.ldflags.extend(split_words(value)?),
            "packages" => self.packages.extend(split_words(value)?),
            "with" => self.with.extend(split_words(value)?),
            "library" => self.libraries.extend(split_words(value)?),
            "plugin" => self.plugins.extend(split_words(value)?),
            "program" => self.programs.extend(split_words(value)?),
            "variant" => self.variants.push(Variant::parse(value)?),
            "stdout" => self.stdout.push(value.into()),
            "stderr" => self.stderr.push(value.into()),
            "peer" => self.peer = Some(Peer::parse(value)?),
            "gcc" if value == "runtime" => self.gcc = Some(Against::ItsRuntime),
            "gcc" if value == "base" => self.gcc = Some(Against::ItsBase),
            "gcc" => bail!("expected `runtime` or `base`"),
            "status" => self.status = value.parse()?,
            "signal" => self.signal = Some(value.parse()?),
            "timeout" => self.timeout = Some(value.parse()?),
            "uses" if value == "base" => self.uses = Uses::Base,
            "uses" if value == "foundation" => self.uses = Uses::Foundation,
            "uses" if value == "archive" => self.uses = Uses::Archive,
            "uses" if value == "nothing" => self.uses = Uses::Nothing,
            "uses" => bail!("expected `base`, `foundation`, `archive` or `nothing`"),
            "checks" if value == "own" => {
                self.has_own_checks = true;
                // The checked build is shared, and must have the only `malloc`.
                self.skip
                    .extend(["static", "asan", "tsan", "valgrind", "checked"].map(String::from));
            }
            "checks" => bail!("expected `own`"),
            "leaks" => {
                let (patterns, _) =
                    value.split_once(" (").context("give the reason in brackets")?;
                self.leaks.extend(split_words(patterns)?);
            }
            "skip" => {
                for label in value.split_whitespace().take_while(|word| !word.starts_with('(')) {
                    if !LABELS.contains(&label) {
                        bail!("`{label}` is not one of {}", LABELS.join(", "));
                    }
                    self.skip.push(label.into());
                }
            }
            _ => bail!("there is no such directive; if this is prose, begin it with more words"),
        }
        Ok(())
    }
}

/// Any comment that starts its line with one word and a colon is taken for a directive, so that a
/// misspelt one is refused and cannot leave a test unchecked.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.strip_prefix("//")?.split_once(':')?;
    let key = key.trim();
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    is_word.then_some((key, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_directives_among_prose() {
        let text = "// Take note: it's prose\n// env: A='x y' B=2\n// skip: static (it's slow)\n";
        let directives = Directives::parse(text).unwrap();
        assert_eq!(directives.env, ["A=x y", "B=2"]);
        assert_eq!(directives.skip, ["static"]);
    }

    #[test]
    fn refuses_misspelt_keys() {
        for line in ["// sterr: boom", "// Stderr: boom", "//stdot:boom", "// cflag : -O1"] {
            assert!(Directives::parse(line).is_err(), "{line}");
        }
    }

    #[test]
    fn allows_any_spacing() {
        let directives = Directives::parse("//stderr:a\n//  stderr : b").unwrap();
        assert_eq!(directives.stderr, ["a", "b"]);
    }

    #[test]
    fn refuses_misspelt_values() {
        for line in ["// skip: statik", "// uses: bass", "// variant: llvm", "// timeout: long"] {
            assert!(Directives::parse(line).is_err(), "{line}");
        }
    }
}
