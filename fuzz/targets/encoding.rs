#![no_main]

use arcrt_fuzz::c_string;
use arcrt_fuzz::class::encoding::{Cursor, Members, Signature, Type};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = c_string(input);
    let text = Cursor::from(text.as_c_str());
    for parsed in Signature::new(text) {
        match parsed {
            Ok(found) => check(found),
            Err(fault) => assert!(fault.within(text).to_string().is_ascii()),
        }
    }
});

fn check(found: Type) {
    let (Ok(size), Ok(alignment)) = (found.size(), found.alignment()) else { return };
    assert!(alignment.is_power_of_two() && size.checked_next_multiple_of(alignment).is_some());

    // What follows a type does not change its meaning.
    let copy = c_string(found.text());
    let alone = Type::parse(copy.as_c_str().into()).unwrap();
    assert_eq!(
        (alone.text(), alone.size(), alone.alignment()),
        (found.text(), Ok(size), Ok(alignment))
    );

    // A walk ends, and finds each member inside the record and after the one before it.
    let (mut next, mut last_bit) = (Members::first(found.start), 0);
    while let Ok(Some(member)) = next {
        let own = Type::parse(member.type_start).unwrap();
        assert_eq!(own.alignment(), Ok(member.alignment as usize));
        assert!(member.first_bit >= last_bit);
        assert!(member.first_bit as usize / 8 + own.size().unwrap() <= size);
        (next, last_bit) = (Members::after(found.start, member), member.first_bit);
    }
}
