//! The living objects, by class and by where they were allocated.

use crate::check::process::{settings, thread};
use crate::check::record::living::{Living, survey};
use crate::check::record::stack::{Stack, with_room};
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
    let count = |living: &mut Living| {
        let mut count = 0;
        records::for_each(|object, record| {
            let found = living.class_of(object, record);
            count += usize::from(found.is_some() && (class.is_none() || found == class));
        });
        count
    };
    is_possible().then(|| survey(thread::is_surely_alone(), count))
}

/// How many there are and their bytes, by class and by the stack that allocated them.
fn tally(living: &mut Living) -> HashMap<(Class, Stack), (usize, usize)> {
    let mut by_stack = HashMap::<_, (usize, usize)>::new();
    records::for_each(|object, record| {
        if let Some(class) = living.class_of(object, record) {
            let (count, bytes) = by_stack.entry((class, record.allocation().stack())).or_default();
            (*count, *bytes) = (*count + 1, *bytes + record.size());
        }
    });
    by_stack
}

/// The most numerous first. Absent if no check keeps track of objects.
pub fn take() -> Option<Vec<Group>> {
    let by_stack = is_possible().then(|| survey(thread::is_surely_alone(), tally))?;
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
