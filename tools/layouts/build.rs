//! ctest2 reads only an old dialect of Rust, and the definitions that C can see live beside the
//! code that uses them. So this copies each from its source file into one plain file, under its C
//! names, and has ctest2 compare that file with the headers.

use std::fs;
use std::path::Path;

const ROOT: &str = "../..";

/// The file, the Rust name, the C type, and the C names of its fields in order.
#[rustfmt::skip]
const STRUCTS: &[(&str, &str, &str, &str)] = &[
    ("dispatch/lookup.rs", "Super", "struct objc_super", "receiver super_class"),
    ("dispatch/slots.rs", "LegacySlot", "struct objc_slot", "owner cachedFor types version method selector"),
    ("ffi/encoding.rs", "objc_struct_layout", "struct objc_struct_layout", "original_type type prev_type record_size record_align"),
    ("ffi/types.rs", "objc_method_description", "struct objc_method_description", "name types"),
    ("ffi/types.rs", "objc_property_attribute_t", "objc_property_attribute_t", "name value"),
];

/// The file, the Rust name and the C name.
const CONSTANTS: &[(&str, &str, &str)] = &[
    ("ffi/sync.rs", "SUCCESS", "OBJC_SYNC_SUCCESS"),
    ("ffi/sync.rs", "NOT_OWNING_THREAD", "OBJC_SYNC_NOT_OWNING_THREAD_ERROR"),
    ("memory/associations.rs", "ASSIGN", "OBJC_ASSOCIATION_ASSIGN"),
    ("memory/associations.rs", "RETAIN", "OBJC_ASSOCIATION_RETAIN_NONATOMIC"),
    ("memory/associations.rs", "COPY", "OBJC_ASSOCIATION_COPY_NONATOMIC"),
    ("object/block.rs", "HAS_HELPERS", "BLOCK_HAS_COPY_DISPOSE"),
    ("object/block.rs", "IS_GLOBAL", "BLOCK_IS_GLOBAL"),
    ("object/block.rs", "RETURNS_IN_MEMORY", "BLOCK_USE_STRET"),
    ("object/block.rs", "HAS_SIGNATURE", "BLOCK_HAS_SIGNATURE"),
    ("object/tagged.rs", "MARKER_MASK", "_OBJC_TAG_MASK"),
    ("object/tagged.rs", "MARKER_MASK", "OBJC_SMALL_OBJECT_MASK"),
    ("object/tagged.rs", "SLOT_MASK", "_OBJC_TAG_SLOT_MASK"),
    ("object/tagged.rs", "PAYLOAD_SHIFT", "_OBJC_TAG_PAYLOAD_RSHIFT"),
    ("object/tagged.rs", "EXTENDED_SLOT", "_OBJC_TAG_EXT_MASK"),
    ("object/tagged.rs", "EXTENDED_SHIFT", "_OBJC_TAG_EXT_SLOT_SHIFT"),
    ("object/tagged.rs", "EXTENDED_MASK", "_OBJC_TAG_EXT_SLOT_MASK"),
    ("object/tagged.rs", "EXTENDED_PAYLOAD_SHIFT", "_OBJC_TAG_EXT_PAYLOAD_RSHIFT"),
    ("object/tagged.rs", "FIRST_EXTENDED_TAG", "OBJC_TAG_First52BitPayload"),
];

/// The text between `opening` and the next `closing` in a file of the runtime.
fn excerpt(file: &str, opening: &str, closing: &str) -> String {
    let path = format!("{ROOT}/src/{file}");
    println!("cargo::rerun-if-changed={path}");
    let source = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let found = source.split_once(opening).and_then(|(_, rest)| rest.split_once(closing));
    found.unwrap_or_else(|| panic!("{path} has no `{opening}`")).0.into()
}

/// The spellings of `ffi/types.rs`.
fn c_spelling(rust_type: &str) -> &str {
    match rust_type {
        "Id" => "id",
        "Option<Class>" => "Class",
        "Option<Sel>" => "SEL",
        "Option<Imp>" => "IMP",
        other => other,
    }
}

fn plain_struct(file: &str, name: &str, c_fields: &str) -> String {
    let body = excerpt(file, &format!("struct {name} {{\n"), "\n}");
    let types: Vec<_> = (body.lines().filter(|line| !line.trim().starts_with("//")))
        .filter_map(|field| Some(field.split_once(": ")?.1.trim_end_matches(',')))
        .collect();
    assert_eq!(types.len(), c_fields.split(' ').count(), "{name} has other fields than C's");
    // The underscore keeps a field's name from being a keyword.
    let fields = c_fields.split(' ').zip(types);
    let fields: String =
        fields.map(|(name, ty)| format!("pub {name}_: {},", c_spelling(ty))).collect();
    format!("#[repr(C)] pub struct {name} {{ {fields} }}\n")
}

fn main() {
    println!("cargo::rerun-if-changed={ROOT}/include");
    let mut plain = String::new();
    for (file, name, _, c_fields) in STRUCTS {
        plain += &plain_struct(file, name, c_fields);
    }
    for (file, name, c_name) in CONSTANTS {
        plain +=
            &format!("pub const {c_name}:{};\n", excerpt(file, &format!("const {name}:"), ";"));
    }
    let file = Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("plain.rs");
    fs::write(&file, plain).unwrap();

    let mut generator = ctest2::TestGenerator::new();
    for header in ["objc/objc-internal.h", "objc/objc-sync.h", "Block_private.h"] {
        generator.header(header);
    }
    generator
        .include(format!("{ROOT}/include"))
        .type_name(|name, _, _| {
            STRUCTS.iter().find(|entry| entry.1 == name).map_or(name, |entry| entry.2).into()
        })
        .field_name(|_, field| field.trim_end_matches('_').into())
        .generate(file, "checks.rs");
}
