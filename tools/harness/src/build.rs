//! Builds a test and its companions in one mode.

use crate::config::{Config, is_installed};
use crate::directives::Uses;
use crate::gcc;
use crate::mode::Mode;
use crate::peer::Installed;
use crate::source::Source;
use crate::step::{self, text};
use anyhow::Result;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
enum Image {
    Program,
    Library,
}

pub struct Builder<'a> {
    config: &'a Config,
    mode: &'a Mode,
    /// Shared by the two linkages.
    objects: PathBuf,
    pub images: PathBuf,
}

fn strings<const N: usize>(words: [&str; N]) -> [String; N] {
    words.map(String::from)
}

pub fn package_flags(kind: &str, packages: &[String]) -> Result<Vec<String>> {
    if packages.is_empty() {
        return Ok(Vec::new());
    }
    let flags = step::capture(&[&strings(["pkg-config", kind])[..], packages].concat())?;
    crate::config::split_words(&flags)
}

impl<'a> Builder<'a> {
    pub fn new(config: &'a Config, mode: &'a Mode, test: &Source) -> Self {
        let build = format!("{}-{}", mode.variant.name, mode.optimisation);
        let objects = config.build.join("tests").join(&test.path).join(build);
        Self { config, mode, images: objects.join(mode.linkage()), objects }
    }

    pub fn test(&self, test: &Source) -> Result<PathBuf> {
        for plugin in test.companions(&test.directives.plugins)? {
            self.image(&plugin, Image::Library)?;
        }
        for program in test.companions(&test.directives.programs)? {
            self.image(&program, Image::Program)?;
        }
        self.image(test, Image::Program)
    }

    pub fn peer(&self) -> Option<&'a Installed> {
        self.config.installed(self.mode.peer?)
    }

    /// Which of the project's libraries a file gets in this mode.
    fn uses(&self, source: &Source) -> Uses {
        match self.mode.variant.gcc {
            Some(gcc::Against::ItsRuntime | gcc::Against::ItsBase) => Uses::Nothing,
            _ if self.mode.variant.on_gnustep => Uses::Runtime,
            _ => source.directives.uses,
        }
    }

    fn compiler(&self, needs_clang: bool) -> Vec<String> {
        let variant = &self.mode.variant;
        let mut command = if variant.gcc.is_some() {
            vec![gcc::COMPILER.into()]
        } else if needs_clang || variant.clang.is_some() {
            let clang = variant.clang.as_ref().unwrap_or(&self.config.clang);
            [std::slice::from_ref(clang), &self.config.clang_flags].concat()
        } else {
            self.config.cc.clone()
        };
        command.extend([format!("-{}", self.mode.optimisation), "-pthread".into()]);
        command
    }

    fn object(&self, source: &Source, image: Image) -> Result<PathBuf> {
        let mut command = self.compiler(source.language.objc);
        command.extend(match self.mode.variant.gcc {
            Some(against) if source.language.objc => against.compile_flags(source.language.cxx)?,
            _ => source.language.flags(&self.mode.variant.abi),
        });
        // valgrind 3.19 cannot read clang's DWARF 5.
        command.extend(strings(["-gdwarf-4", "-Ic_tests/support"]));
        if self.uses(source) == Uses::Foundation {
            command.extend(strings(["-Iinclude/foundation", "-Iinclude/darwin"]));
        }
        // An IMP has to be cast to its method's type.
        command.push("-Wno-cast-function-type".into());
        // A variant's flags serve for both compiling and linking.
        if self.mode.variant.gcc.is_none() {
            command.push("-Wno-unused-command-line-argument".into());
        }
        command.extend((!source.language.cxx).then(|| "-D_GNU_SOURCE=".into()));
        command.extend(self.mode.variant.flags.iter().cloned());
        command.extend((image == Image::Library).then(|| "-fPIC".into()));
        command.extend(package_flags("--cflags", &source.directives.packages)?);
        command.extend(self.peer().map(|peer| format!("-isystem{}", text(&peer.include()))));
        command.extend(source.directives.cflags.iter().cloned());
        command.push(text(&source.path));
        let kind = if image == Image::Library { "pic.o" } else { "o" };
        let object =
            self.objects.join(format!("{}{}.{kind}", source.stem(), source.language.suffix));
        step::compile(command, &object)?;
        Ok(object)
    }

    /// A library beside a statically linked program uses that program's runtime.
    fn runtime(&self, uses: Uses, image: Image) -> Vec<PathBuf> {
        let names: &[&str] = match uses {
            Uses::Archive => return vec![self.config.lib().join("libobjc.a")],
            _ if self.mode.is_static && image == Image::Library => &[],
            Uses::Nothing => &[],
            Uses::Runtime => &["libobjc"],
            Uses::Base | Uses::Foundation => &["libarcrt-foundation", "libobjc"],
        };
        let extension = if self.mode.is_static { "a" } else { "so" };
        names.iter().map(|name| self.config.lib().join(name).with_extension(extension)).collect()
    }

    fn image(&self, main: &Source, image: Image) -> Result<PathBuf> {
        let directives = &main.directives;
        let others = main.companions(&directives.with)?;
        let sources: Vec<_> = [main].into_iter().chain(&others).collect();
        let mut inputs: Vec<_> =
            sources.iter().map(|source| self.object(source, image)).collect::<Result<_>>()?;
        for library in main.companions(&directives.libraries)? {
            inputs.push(self.image(&library, Image::Library)?);
        }
        let runtime = self.runtime(self.uses(main), image);

        let mut command = self.compiler(sources.iter().any(|source| source.language.objc));
        // lld is the default only because it is the quickest.
        let linker =
            self.mode.variant.linker.as_deref().or(is_installed("ld.lld").then_some("lld"));
        command.extend(linker.map(|linker| format!("-fuse-ld={linker}")));
        let name = match image {
            Image::Program => main.stem(),
            Image::Library => format!("lib{}.so", main.stem()),
        };
        let flags = self.mode.variant.flags.iter().cloned();
        match image {
            Image::Program => command.extend(flags.chain(["-rdynamic".into()])),
            Image::Library => {
                command.extend(flags.filter(|flag| flag != "-no-pie"));
                command.extend(["-shared".into(), format!("-Wl,-soname,{name}")]);
            }
        }
        command.push(format!("-Wl,-rpath,{}:{}", text(&self.images), text(&self.config.lib())));
        // A companion may be reached only through the runtime, and the runtime only by a plug-in.
        command.extend(strings(["-Wl,--no-as-needed", "-Wl,--whole-archive"]));
        command.extend(inputs.iter().map(|input| text(input)));
        // Before the runtime, as gnustep-make has it. A test that opens its peer does not link it.
        if let Some(library) = self.peer().map(|peer| text(&peer.library())) {
            command.extend(strings(["-Wl,--as-needed", &library, "-Wl,--no-as-needed"]));
        }
        command.extend(runtime.iter().map(|library| text(library)));
        inputs.extend(runtime);
        let gccs = self.mode.variant.gcc.map_or(&[][..], gcc::Against::libraries);
        command.extend(gccs.iter().map(|library| library.to_string()));
        command.extend(strings(["-Wl,--no-whole-archive", "-Wl,--as-needed"]));
        for source in &sources {
            command.extend(package_flags("--libs", &source.directives.packages)?);
            command.extend(source.directives.ldflags.iter().cloned());
        }
        command.extend(sources.iter().any(|source| source.language.cxx).then(|| "-lstdc++".into()));
        command.extend(strings(["-lm", "-ldl"]));

        let output = self.images.join(name);
        step::make(command, &output, &inputs)?;
        Ok(output)
    }
}
