//! Adds what ARC must know about a function and a Rust signature cannot say.

/// These return a reference that the caller owns. The `objc_retain` family is left out, so that a
/// call from ARC code does add one.
const RETURNS_RETAINED: &[&str] = &[
    "_objc_rootAlloc",
    "_objc_rootAllocWithZone",
    "arcrt_new",
    "class_createInstance",
    "objc_alloc",
    "objc_allocWithZone",
    "objc_alloc_init",
    "objc_constructInstance",
    "objc_loadWeakRetained",
    "objc_opt_new",
    "object_clone_np",
    "object_copy",
];

/// `declaration` is one of cbindgen's, with its comment.
pub fn annotate(declaration: &str) -> String {
    let start = declaration.rfind("*/\n").map_or(0, |end| end + "*/\n".len());
    let (comment, code) = declaration.split_at(start);
    let head = code.split('(').next().unwrap_or_default();
    let name = head.rsplit([' ', '*']).next().unwrap_or_default();

    // Unqualified, ARC takes these for autoreleasing variables, and passes a copy or refuses.
    let variable = match name {
        "objc_storeStrong" => "OBJC_STRONG",
        _ if name.contains("Weak") => "OBJC_WEAK",
        _ => "OBJC_UNRETAINED",
    };
    let mut code = code.replace("Protocol **", "Protocol *OBJC_UNRETAINED *");
    for before in [" ", "("] {
        code = code.replace(&format!("{before}id *"), &format!("{before}{variable} id *"));
    }
    if code.starts_with("id *") {
        code = format!("{variable} {code}");
    }
    if RETURNS_RETAINED.contains(&name) {
        code = code.replace(");", ") OBJC_RETURNS_RETAINED;");
    }
    format!("{comment}{code}")
}

#[test]
fn annotates_the_code_and_not_the_comment() {
    assert_eq!(
        annotate("/** f( id *x); */\nid objc_loadWeakRetained(id *weak, void *p);"),
        "/** f( id *x); */\nid objc_loadWeakRetained(OBJC_WEAK id *weak, void *p) OBJC_RETURNS_RETAINED;"
    );
}
