//! Made-up lives. In a stack, 100 to 199 are lines of one function, and 1000 up are a library's.

use super::bookkeeper::Bookkeeper;
use super::lines::Ledger;
use crate::check::record::event::Action::{self, *};
use crate::check::record::event::{Event, Slot};
use crate::check::record::stack::{Moment, Stack};

fn at(action: Action, calls: &[usize]) -> Event {
    Event::new(action, Moment { stack: Stack::made_up(calls), thread: 1 })
}

fn store(action: Action, calls: &[usize], variable: usize) -> Event {
    at(action, calls).with_slot(Some(Slot::at(variable * 8)))
}

fn ledger(events: impl IntoIterator<Item = Event>) -> Ledger {
    let mut ledger = Ledger::default();
    events.into_iter().for_each(|event| ledger.enter(event));
    ledger
}

fn shown(ledger: &Ledger) -> Vec<(usize, i32)> {
    let mut lines: Vec<_> =
        ledger.lines().iter().map(|line| (line.stack().return_address(), line.count)).collect();
    lines.sort_unstable();
    lines
}

fn outstanding(events: impl IntoIterator<Item = Event>) -> Vec<(usize, i32)> {
    shown(&Bookkeeper::default().outstanding(ledger(events)))
}

#[test]
fn a_guilty_release_survives_later_pairs_in_its_own_function() {
    let life = [at(Allocate, &[101]), at(Retain, &[102, 201]), at(Release, &[103])];
    let busy = [at(Retain, &[105]), at(Release, &[106])].repeat(1000);
    let ledger = ledger(life.into_iter().chain([at(Release, &[104])]).chain(busy));
    assert_eq!(shown(&Bookkeeper::default().unbalanced(ledger)), [(104, -1), (201, 1)]);
}

#[test]
fn a_release_that_is_a_tail_call_answers_its_functions_retain() {
    let life = [at(Allocate, &[101]), at(Retain, &[102, 201]), at(Release, &[102])];
    assert_eq!(shown(&ledger(life)), [(101, 1)]);
}

#[test]
fn a_returned_reference_becomes_the_callers() {
    let life = [at(Allocate, &[101, 201, 301]), at(Return, &[101, 201]), at(Return, &[101])];
    assert_eq!(shown(&ledger(life)), [(101, 1)]);
    assert_eq!(shown(&ledger(life.into_iter().chain([at(Release, &[102])]))), []);
}

#[test]
fn the_creators_release_leaves_a_containers_retain() {
    let (made, added) = (at(Allocate, &[101, 1101, 1201]), at(Retain, &[102, 1301]));
    assert_eq!(outstanding([made, added, at(Release, &[103])]), [(1301, 1)]);
    assert_eq!(outstanding([made, added, at(Release, &[103, 1401])]), [(1201, 1)]);
}

#[test]
fn any_number_of_variables_take_few_lines_and_leave_none() {
    let fill = (0..1000).map(|variable| store(Retain, &[102, 201], variable));
    let mut ledger = ledger(std::iter::once(at(Allocate, &[101])).chain(fill));
    assert!(ledger.lines().len() < 16);
    (0..1000).for_each(|variable| ledger.enter(store(Release, &[103, 301], variable)));
    assert_eq!(shown(&ledger), [(101, 1)]);
}

#[test]
fn sums_never_overflow_and_keep_their_balance() {
    let mut ledger = ledger([at(Retain, &[101, 201]), at(Release, &[102, 301])]);
    ledger.0.iter_mut().for_each(|line| line.count *= (1 << 30) - 1);
    ledger.enter(at(Retain, &[101, 201]));
    assert!(ledger.lines().iter().all(|line| line.count.abs() < 1 << 30));
    assert_eq!(ledger.balance(), 1);
}

proptest::proptest! {
    #[test]
    fn the_outstanding_references_are_as_many_as_the_count(
        steps in proptest::collection::vec((0..4usize, 1..4usize, 0..12usize, 0..4usize), 0..60)
    ) {
        let (mut events, mut count) = (vec![at(Allocate, &[101])], 1);
        for (action, caller, callee, variable) in steps {
            let action = [Retain, Release, Autorelease, Return][if count > 1 { action } else { 0 }];
            count += i32::from(action == Retain) - i32::from(matches!(action, Release | Autorelease));
            let calls = [100 + caller, 100 * callee + 1];
            let calls = &calls[..if callee < 2 { 1 } else { 2 }];
            events.push(if variable > 1 { store(action, calls, variable) } else { at(action, calls) });
        }
        assert_eq!(outstanding(events).iter().map(|&(_, count)| count).sum::<i32>(), count);
    }
}
