//! Checks that a public header compiles alone, and twice over, in every language.

use crate::build::package_flags;
use crate::config::Config;
use crate::directives::Directives;
use crate::mode::DEFAULT_ABI;
use crate::source::Language;
use crate::step::{self, text};
use crate::tally::Tally;
use anyhow::Result;
use std::path::Path;

pub fn check(config: &Config, header: &Path, tally: &Tally) {
    match Language::ALL.into_iter().try_for_each(|language| compile(config, header, language)) {
        Ok(()) => tally.pass(&text(header), Language::ALL.len()),
        Err(error) => tally.fail(&text(header), &error),
    }
}

fn compile(config: &Config, header: &Path, language: Language) -> Result<()> {
    let mut command = if language.objc || language.cxx {
        [std::slice::from_ref(&config.clang), &config.clang_flags].concat()
    } else {
        config.cc.clone()
    };
    command.extend(language.flags(DEFAULT_ABI));
    let packages = Directives::parse(&std::fs::read_to_string(header)?)?.packages;
    command.extend(package_flags("--cflags", &packages)?);
    let name = text(header);
    let input = ["-include", &name, "-include", &name, "-x", language.name(), "/dev/null"];
    command.extend(input.map(String::from));
    let directory = config.build.join("tests").join(header);
    step::compile(command, &directory.join(format!("as{}.o", language.suffix)))
}
