//! Who took a reference, read from the stack of its retain or allocation.

use super::program::{Call, Class, Code, Module, Program};

/// How many methods beyond the taker may still be the one that kept the reference.
const NEARBY_METHODS: usize = 3;

#[derive(Debug)]
pub struct Origin {
    pub calls: Vec<Call>,
    pub is_allocation: bool,
    /// The first call that does not hand the reference on to its caller. It may be one past the end.
    taker: usize,
}

/// Whether the selector is in a method family, by clang's rule.
pub fn is_in_family(selector: &str, family: &str) -> bool {
    let rest = selector.trim_start_matches('_').strip_prefix(family);
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()))
}

impl Origin {
    pub fn new(
        program: &dyn Program,
        calls: Vec<Call>,
        is_allocation: bool,
        target: &Class,
    ) -> Self {
        let hands_on = |call: &Call| match &call.code {
            Code::Function => false,
            Code::Creator => true,
            Code::Method { classes, selector } => {
                let is_in = |family| is_in_family(selector, family);
                // A placeholder's initialiser returns an object of another class of its cluster.
                let returns_target = |class: &String| {
                    target.is_kind_of(class)
                        || class.contains("Placeholder")
                            && program.class(class).family() == target.family()
                };
                // A copy is of its original's family. Anything else was made for the copy's ivars.
                let is_relative = |class: &String| {
                    target.is_kind_of(class) || program.class(class).family() == target.family()
                };
                if matches!(&**selector, "copyWithZone:" | "mutableCopyWithZone:") {
                    return target.lineage.is_empty() || classes.iter().any(is_relative);
                }
                &**selector == "retain"
                    || ["alloc", "new", "copy", "mutableCopy"].into_iter().any(is_in)
                    || is_allocation && is_in("init") && classes.iter().any(returns_target)
            }
        };
        let is_helper = |call: &Call| call.code == Code::Function && call.module != Module::Own;
        let mut taker = 0;
        // A library's helper functions count as part of the method that called them.
        while let Some(next) = (taker..calls.len()).find(|&index| !is_helper(&calls[index]))
            && hands_on(&calls[next])
            && (next == taker || calls[next].module != Module::Own)
        {
            taker = next + 1;
        }
        Self { calls, is_allocation, taker }
    }

    pub fn taker(&self) -> Option<&Call> {
        self.calls.get(self.taker)
    }

    /// Whether the program's own code was left with the reference.
    pub fn is_own(&self) -> bool {
        self.taker().is_some_and(|taker| taker.module == Module::Own)
    }

    /// The taker, and the calls that it made, any of which may have kept the reference instead.
    pub fn direct(&self) -> &[Call] {
        &self.calls[..self.calls.len().min(self.taker + 1)]
    }

    /// The methods that the taker may have been working for, innermost first.
    pub fn nearby_methods(&self) -> impl Iterator<Item = &Call> {
        let methods = self.calls[self.taker..].iter();
        methods.filter(|call| matches!(call.code, Code::Method { .. })).take(1 + NEARBY_METHODS)
    }

    /// The first call from the taker on that is not a function of `module`.
    pub fn first_beyond_helpers(&self, module: Module) -> Option<&Call> {
        let is_helper = |call: &&Call| call.code == Code::Function && call.module == module;
        self.calls[self.taker..].iter().find(|call| !is_helper(call))
    }

    /// Whether it happened while a class was being set up, which is once in a process.
    pub fn is_in_class_setup(&self) -> bool {
        self.calls.iter().any(|call| {
            matches!(&call.code, Code::Method { selector, .. } if matches!(&**selector, "initialize" | "load"))
        })
    }
}
