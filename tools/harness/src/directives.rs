//! The `// key: value` comments by which a file says how to build and judge it.

use crate::config::split_words;
use crate::mode::{LABELS, Variant};
use crate::peer::Peer;
use anyhow::{Context, Result, bail};

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Uses {
    Nothing,
    #[default]
    Runtime,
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
}

impl Directives {
    pub fn parse(text: &str) -> Result<Self> {
        let mut directives = Self::default();
        for line in text.lines() {
            if let Some((key, value)) = line.strip_prefix("// ").and_then(|l| l.split_once(": ")) {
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
            "status" => self.status = value.parse()?,
            "signal" => self.signal = Some(value.parse()?),
            "timeout" => self.timeout = Some(value.parse()?),
            "uses" if value == "base" => self.uses = Uses::Base,
            "uses" if value == "foundation" => self.uses = Uses::Foundation,
            "uses" if value == "nothing" => self.uses = Uses::Nothing,
            "uses" => bail!("expected `base`, `foundation` or `nothing`"),
            "skip" => {
                for label in value.split_whitespace().take_while(|word| !word.starts_with('(')) {
                    if !LABELS.contains(&label) {
                        bail!("`{label}` is not one of {}", LABELS.join(", "));
                    }
                    self.skip.push(label.into());
                }
            }
            // An ordinary comment that has a colon in it.
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_directives_among_prose() {
        let text = "// Note: it's prose\n// env: A='x y' B=2\n// skip: static (it's slow)\n";
        let directives = Directives::parse(text).unwrap();
        assert_eq!(directives.env, ["A=x y", "B=2"]);
        assert_eq!(directives.skip, ["static"]);
    }

    #[test]
    fn refuses_misspelt_values() {
        for line in ["// skip: statik", "// uses: bass", "// variant: llvm", "// timeout: long"] {
            assert!(Directives::parse(line).is_err(), "{line}");
        }
    }
}
