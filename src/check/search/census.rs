//! The living objects, by class and by where they were allocated.

use crate::check::process::{settings, thread};
use crate::check::record::stack::with_room;
use crate::check::record::{introspect, records, symbols};
use crate::check::report::{self, log};
use crate::object::Class;
use arcrt_findings::log::{CensusRow, Record};
use std::cmp::Reverse;
use std::collections::HashMap;

pub struct Group {
    pub class: Class,
    pub site: String,
    pub count: usize,
    pub bytes: usize,
}

fn is_possible() -> bool {
    settings::get().is_some_and(|settings| settings.keeps_records())
}

/// Of exactly `class`, or of any class. Absent if no check keeps track of objects.
pub fn count(class: Option<Class>) -> Option<usize> {
    if !is_possible() {
        return None;
    }
    let mut count = 0;
    for_each(|found, _| count += usize::from(class.is_none_or(|class| class == found)));
    Some(count)
}

fn for_each(mut visit: impl FnMut(Class, &records::Record)) {
    let (_inside, classes) = (thread::Inside::enter(), introspect::KnownClasses::now());
    records::for_each(|object, record| {
        if let Some(class) = classes.class_of(object) {
            visit(class, record);
        }
    });
}

/// The most numerous first. Absent if no check keeps track of objects.
pub fn take() -> Option<Vec<Group>> {
    if !is_possible() {
        return None;
    }
    let mut by_stack = HashMap::<_, (usize, usize)>::new();
    for_each(|class, record| {
        let (count, bytes) = by_stack.entry((class, record.allocation().stack())).or_default();
        (*count, *bytes) = (*count + 1, *bytes + record.size());
    });
    let mut by_site = HashMap::<_, (usize, usize)>::new();
    with_room(|| {
        for ((class, stack), (count, bytes)) in by_stack {
            let site = symbols::site(stack).map_or("the runtime".into(), |site| site.to_string());
            let total = by_site.entry((class, site)).or_default();
            *total = (total.0 + count, total.1 + bytes);
        }
    });
    let group = |((class, site), (count, bytes))| Group { class, site, count, bytes };
    let mut groups: Vec<_> = by_site.into_iter().map(group).collect();
    groups.sort_by_cached_key(|group| {
        (Reverse(group.count), group.class.to_string(), group.site.clone())
    });
    Some(groups)
}

pub fn report() {
    let groups = take().unwrap_or_default();
    let entry = |&Group { class, ref site, count, bytes }: &Group| CensusRow {
        class: introspect::class_name(class),
        site: site.clone(),
        count,
        bytes,
    };
    log::append(Record::Census { objects: groups.iter().map(entry).collect() });
    let row = |Group { class, site, count, bytes }: &Group| {
        format!("\n  {count:>8} {bytes:>10}  {}, from {site}", introspect::class_name(*class))
    };
    let (rows, total) = (
        groups.iter().map(row).collect::<String>(),
        groups.iter().map(|group| group.count).sum::<usize>(),
    );
    report::print(format_args!(
        "census: objects alive at exit: {total}\n  {:>8} {:>10}{rows}",
        "objects", "bytes"
    ));
}
