//! From the symbols that clang gives methods and blocks, back to what the source says.

/// The selectors of a class's own instance or class methods, if there is such a class.
pub type Selectors<'a> = &'a dyn Fn(&str, bool) -> Option<Vec<String>>;

pub fn readable(symbol: &str, selectors: Selectors) -> String {
    if let Some(owner) = block_owner(symbol) {
        return format!("block in {}", readable(owner, selectors));
    }
    method(symbol, selectors).unwrap_or_else(|| demangled(symbol))
}

/// Without the test, a C function named `f` would be taken for the C++ type `float`.
pub fn demangled(symbol: &str) -> String {
    match symbol.starts_with("_Z") {
        true => addr2line::demangle_auto(symbol.into(), None).into_owned(),
        false => symbol.into(),
    }
}

/// `__main_block_invoke_2` is in `main`. A method's symbol is preceded by its length.
fn block_owner(symbol: &str) -> Option<&str> {
    let (owner, _) = symbol.strip_prefix("__")?.rsplit_once("_block_invoke")?;
    Some(owner.trim_start_matches(|c: char| c.is_ascii_digit()))
}

/// `_i_Class_Category_selector_`, with underscores for colons. Any part may have underscores of
/// its own, so only the class can say where they divide.
fn method(symbol: &str, selectors: Selectors) -> Option<String> {
    let (sign, rest) = match symbol.split_at_checked(3)? {
        ("_i_", rest) => ('-', rest),
        ("_c_", rest) => ('+', rest),
        _ => return None,
    };
    let (class, category, selector) = rest
        .rmatch_indices('_')
        .find_map(|(index, _)| {
            let (class, tail) = (&rest[..index], &rest[index + 1..]);
            let fitting = selectors(class, sign == '+')?.into_iter().filter_map(|selector| {
                let category = tail.strip_suffix(&selector.replace(':', "_"))?.strip_suffix('_')?;
                Some((class, category, selector))
            });
            fitting.min_by_key(|(_, category, _)| category.len())
        })
        .or_else(|| guess(rest))?;
    Some(match category {
        "" => format!("{sign}[{class} {selector}]"),
        _ => format!("{sign}[{class}({category}) {selector}]"),
    })
}

/// For a method that no class lists, such as a direct one.
fn guess(mangled: &str) -> Option<(&str, &str, String)> {
    let after_prefix = |name: &str| name.len() - name.trim_start_matches('_').len();
    let class_length = after_prefix(mangled) + mangled.trim_start_matches('_').find('_')?;
    let (category, selector) = mangled[class_length + 1..].split_once('_')?;
    let (prefix, words) = selector.split_at(after_prefix(selector));
    let words = if words.ends_with('_') { words.replace('_', ":") } else { words.into() };
    Some((&mangled[..class_length], category, format!("{prefix}{words}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_read_as_the_source_does() {
        let selectors = |class: &str, of_class: bool| match (class, of_class) {
            ("My_List", false) => {
                Some(vec!["b:".into(), "set_up:b:".into(), ".cxx_destruct".into()])
            }
            ("My_List", true) => Some(vec!["_make".into()]),
            _ => None,
        };
        for (symbol, expected) in [
            ("_i_My_List__set_up_b_", "-[My_List set_up:b:]"),
            ("_i_My_List__.cxx_destruct", "-[My_List .cxx_destruct]"),
            ("_c_My_List_Extra__make", "+[My_List(Extra) _make]"),
            ("__21_i_My_List__set_up_b__block_invoke_2", "block in -[My_List set_up:b:]"),
            ("__main_block_invoke", "block in main"),
            ("_i__Unlisted___post_to_", "-[_Unlisted _post:to:]"),
            ("_ZN4shop3payEi", "shop::pay(int)"),
            ("_i_", "_i_"),
            ("f", "f"),
        ] {
            assert_eq!(readable(symbol, &selectors), expected);
        }
    }
}
