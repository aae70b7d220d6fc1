//! Rewrites the generated part of each header from the module of `src/ffi` that it names. With
//! `--check` it only reports the headers that would change. It runs from the repository's root.

mod ownership;

use anyhow::{Context, Result, anyhow, ensure};
use std::fs;
use std::path::{Path, PathBuf};

const OPENING: &str = "/* `make headers` generates this part from ";
const CLOSING: &str = "/* End of the generated part. */";

fn main() -> Result<()> {
    let only_check = std::env::args().any(|argument| argument == "--check");
    let config = cbindgen::Config::from_file("cbindgen.toml").map_err(|error| anyhow!(error))?;
    let mut stale = Vec::new();
    for header in glob::glob("include/**/*.h")? {
        let header = header?;
        let name = header.display().to_string();
        let old = fs::read_to_string(&header)?;
        let new = regenerate(&old, &config).with_context(|| name.clone())?;
        if new != old && only_check {
            stale.push(name);
        } else if new != old {
            fs::write(&header, new)?;
            println!("Updated {name}");
        }
    }
    ensure!(stale.is_empty(), "out of date, so run `make headers`: {}", stale.join(", "));
    Ok(())
}

fn regenerate(header: &str, config: &cbindgen::Config) -> Result<String> {
    let Some((before, rest)) = header.split_once(OPENING) else { return Ok(header.into()) };
    let (module, rest) = rest.split_once(". */").context("the opening line names no module")?;
    let (_, after) = rest.split_once(CLOSING).context("the generated part has no end")?;
    let prototypes = prototypes(Path::new(module), config)?;
    Ok(format!("{before}{OPENING}{module}. */\n\n{prototypes}{CLOSING}{after}"))
}

fn prototypes(module: &Path, config: &cbindgen::Config) -> Result<String> {
    let roots = [module.with_extension("rs"), module.join("mod.rs")];
    let Some(root): Option<PathBuf> = roots.into_iter().find(|root| root.exists()) else {
        return Ok(String::new());
    };
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_config(config.clone())
        .with_src(root)
        .generate()?
        .write(&mut text);
    let declarations = String::from_utf8(text)?;
    let declarations = declarations.trim().split("\n\n").filter(|text| !text.is_empty());
    Ok(declarations.map(|declaration| ownership::annotate(declaration) + "\n\n").collect())
}
