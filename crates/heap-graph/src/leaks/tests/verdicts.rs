use super::world::{World, text};
use crate::leaks::{Holding, MAPPED, Registration, Registry};
use crate::{NodeId, Ownership, RootKind};

const NONE: [&str; 0] = [];

/// A parent that has one reference, taken at `retain`, and whose child points back to it.
fn family(retain: &str) -> (World, NodeId) {
    let mut world = World::default();
    let (parent, child) = (world.object("Node", &[retain]), world.object("Node", &["main"]));
    world.own(parent, "_child", child);
    world.point(child, "_parent", parent);
    (world, parent)
}

fn rooted_family(retain: &str, kind: RootKind) -> Vec<String> {
    let (mut world, parent) = family(retain);
    world.root(kind, parent);
    world.verdicts()
}

#[test]
fn a_back_pointer_closes_a_cycle_only_if_its_holder_retained() {
    assert_eq!(family("-[Node keep:]").0.verdicts(), ["cycle Node_child Node_parent x1"]);
    assert_eq!(family("main").0.verdicts(), ["lost Node at main x1 holding 1"]);
    assert_eq!(family("-[Other keep:]").0.verdicts(), ["lost Node at -[Other keep:] x1 holding 1"]);
}

#[test]
fn a_retain_that_may_have_been_made_for_a_root_is_held_back() {
    for (retain, kind) in [
        ("-[Node makeCurrent:]", RootKind::Global),
        ("-[Node keepRunning]", RootKind::Stack),
        ("-[Node keep:]", RootKind::ThreadLocal),
    ] {
        let verdict = format!("PerhapsHeld: lost Node at {retain} x1 holding 1");
        assert_eq!(rooted_family(retain, kind), [verdict]);
    }
    assert_eq!(rooted_family("main", RootKind::Global), NONE);
}

#[test]
fn a_retain_that_a_thread_may_hold_unseen_proves_no_cycle() {
    let verdicts = family("-[Node keepUnread]").0.verdicts();
    assert_eq!(verdicts, ["lost Node at -[Node keepUnread] x1 holding 1"]);
}

#[test]
fn a_stale_root_hides_no_cycle_but_leaves_it_unproven() {
    for (retain, kind) in
        [("-[Node setParent:]", RootKind::Global), ("-[Node keep:]", RootKind::Stack)]
    {
        assert_eq!(rooted_family(retain, kind), ["unproven cycle Node_child Node_parent x1"]);
    }
}

#[test]
fn a_cycle_of_declared_references_is_proven_whatever_points_to_it() {
    let mut world = World::default();
    let node = world.object("Node", &["main"]);
    world.own(node, "_next", node);
    world.root(RootKind::Global, node);
    assert_eq!(world.verdicts(), ["cycle Node_next x1"]);
}

#[test]
fn an_object_is_alive_if_all_the_pointers_that_may_own_it_are() {
    let mut world = World::default();
    let (view, window) =
        (world.object("View", &["main"]), world.object("Window", &["-[View show]"]));
    world.point(view, "_window", window);
    world.root(RootKind::Global, view);
    world.root(RootKind::Global, window);
    assert_eq!(world.verdicts(), NONE);
}

#[test]
fn a_pointer_that_never_owns_excuses_nothing() {
    for (class, ivar, ownership) in [
        ("View", "_x", Ownership::Never),
        ("View", "_delegate", Ownership::Unknown),
        ("NSView", "_x", Ownership::Unknown),
    ] {
        let mut world = World::default();
        let (holder, lost) = (world.object(class, &["main"]), world.object("Lost", &["main"]));
        world.root(RootKind::Global, holder);
        world.declare(holder, ivar, lost, ownership);
        assert_eq!(world.verdicts(), ["lost Lost at main x1 holding 0"]);
    }
}

#[test]
fn memory_that_a_root_leads_to_may_own() {
    for name in ["malloc", MAPPED] {
        let mut world = World::default();
        let (kept, table) = (world.object("Kept", &["main"]), world.memory(name));
        world.root(RootKind::Global, table);
        world.buffer(table, "", kept);
        assert_eq!(world.verdicts(), ["PerhapsHeld: lost Kept at main x1 holding 0"]);
    }
}

#[test]
fn a_table_owns_only_what_it_retained() {
    for (retain, verdict) in [
        ("-[NSMapTable NSMapInsert] < main", "unproven cycle Owner_table NSMapTable_storage x1"),
        ("main", "lost Owner at main x1 holding 2"),
    ] {
        let mut world = World::default();
        let (owner, table) =
            (world.object("Owner", &[retain]), world.object("NSMapTable", &["main"]));
        world.own(owner, "_table", table);
        let buffer = world.buffer(table, "_storage", owner);
        // A stale pointer to the buffer.
        world.root(RootKind::Global, buffer);
        assert_eq!(world.verdicts(), [verdict]);
    }
}

#[test]
fn a_member_owns_unless_a_root_shares_it() {
    for is_shared in [false, true] {
        let mut world = World::default();
        let owner = world.object("Owner", &["fill"]);
        let buffer = world.buffer(owner, "_vector", owner);
        is_shared.then(|| world.root(RootKind::Global, buffer));
        assert_eq!(world.verdicts(), ["cycle Owner_vector x1"][..usize::from(!is_shared)]);
    }
}

#[test]
fn a_list_linked_both_ways_is_no_cycle() {
    let mut world = World::default();
    let mut last = world.object("Link", &["main"]);
    for _ in 0..5 {
        let link = world.object("Link", &["-[Link append:]"]);
        world.point(last, "_next", link);
        world.point(link, "_previous", last);
        last = link;
    }
    assert_eq!(world.verdicts(), ["lost Link at main x1 holding 5"]);
}

#[test]
fn a_cycle_with_a_reference_too_many_is_in_doubt() {
    let mut world = World::default();
    let node = world.object("Node", &["-[Node keep:]", "extra"]);
    world.point(node, "_kept", node);
    assert_eq!(
        world.verdicts(),
        ["unproven cycle Node_kept x1", "lost Node at extra x1 holding 0"]
    );
}

#[test]
fn each_different_way_round_a_tangle_is_found_once() {
    let mut world = World::default();
    let hub = world.object("Hub", &["main"; 3]);
    let [first, second, far] =
        ["Spoke", "Spoke", "Far"].map(|class| world.object(class, &["main"]));
    for spoke in [first, second] {
        world.own(hub, "_a", spoke);
        world.own(spoke, "_b", hub);
    }
    world.own(second, "_c", far);
    world.own(far, "_d", hub);
    assert_eq!(world.verdicts(), ["cycle Hub_a Spoke_b x1", "cycle Hub_a Spoke_c Far_d x1"]);
}

#[test]
fn a_long_ring_needs_no_stack() {
    const LENGTH: u32 = 100_000;
    let mut world = World::default();
    (0..LENGTH).for_each(|_| _ = world.object("Link", &["main"]));
    (0..LENGTH).for_each(|link| world.own(NodeId(link), "_next", NodeId((link + 1) % LENGTH)));
    assert_eq!(world.verdicts(), [format!("cycle Link_next*{LENGTH} x1")]);
}

#[test]
fn a_library_answers_for_its_leaks_only_when_they_repeat() {
    for (retain, times, is_told) in [
        ("-[NSFont setUp] < main", 1, false),
        ("-[NSFont setUp] < main", 50, true),
        ("-[NSFont initialize] < main", 50, false),
        ("-[NSString copy] < main", 1, true),
        ("keepRunning", 1, false),
        ("keepRunning", 2, true),
    ] {
        let mut world = World::default();
        (0..times).for_each(|_| _ = world.object("NSString", &[retain]));
        let verdicts = world.verdicts();
        assert_eq!((verdicts.len(), verdicts[0].starts_with("lost")), (1, is_told), "{verdicts:?}");
    }
}

#[test]
fn a_child_answers_only_for_what_it_has_a_part_in() {
    for (first_own, cycles) in [(1, 1), (2, 0)] {
        let (mut world, _) = family("-[Node keep:]");
        world.first_own = first_own;
        assert_eq!(world.verdicts().len(), cycles);
    }
    let (mut world, _) = family("main");
    world.first_own = 1;
    assert_eq!(world.verdicts(), NONE);
}

#[test]
fn only_an_object_that_points_to_its_timer_is_abandoned_to_it() {
    for (points_back, is_wanted) in [(true, false), (false, false), (true, true)] {
        let mut world = World::default();
        let pager = world
            .object("Pager", &["-[NSTimer initWithTarget:]", "main"][..1 + usize::from(is_wanted)]);
        let timer = world.object("NSTimer", &["-[NSRunLoop addTimer:]"]);
        let run_loop = world.object("NSRunLoop", &["main"]);
        world.root(RootKind::Global, run_loop);
        world.buffer(run_loop, "_storage", timer);
        world.point(timer, "_target", pager);
        points_back.then(|| world.declare(pager, "_timer", timer, Ownership::Never));
        is_wanted.then(|| world.root(RootKind::Global, pager));
        let stack = world.stack("start");
        world.registrations.push(Registration { node: timer, registry: Registry::Timer, stack });
        let expected = match points_back {
            true => ["abandoned Pager_timer NSTimer_target x1"],
            false => ["BackgroundJob: abandoned NSTimer_target x1"],
        };
        assert_eq!(world.verdicts(), expected[..usize::from(!is_wanted)]);
    }
}

#[test]
fn a_source_is_found_through_its_plain_memory() {
    let mut world = World::default();
    let (owner, handler) = (world.object("Owner", &["helper"]), world.object("block", &["main"]));
    world.own(handler, "", owner);
    let (queue, source) = (world.memory("malloc"), world.memory("malloc"));
    world.point(owner, "_queue", queue);
    world.point(queue, "", source);
    world.point(owner, "_storage", source);
    let handlers = world.buffer(source, "", handler);
    world.root(RootKind::Global, handlers);
    let stack = world.stack("start");
    world.registrations.push(Registration {
        node: handler,
        registry: Registry::DispatchSource,
        stack,
    });
    assert_eq!(world.verdicts(), ["abandoned Owner_storage block x1"]);
}

#[test]
fn an_object_is_explained_by_a_lasting_root_before_a_stack_or_a_mapping() {
    let mut world = World::default();
    let (holder, object) = (world.object("Holder", &["main"]), world.object("Held", &["a", "b"]));
    let mapping = world.memory(MAPPED);
    world.root(RootKind::ThreadLocal, mapping);
    world.point(mapping, "", object);
    world.root(RootKind::Stack, object);
    world.root(RootKind::Global, holder);
    world.own(holder, "_held", object);
    world.search(|search, _| {
        let Some((Holding::Root, path)) = search.holdings_of(&[object]).remove(&object) else {
            panic!("a root holds it")
        };
        assert_eq!(text(search.graph, &path), "root Holder_held");
        assert_eq!(search.pointers_to(object).len(), 3);
    });
}

#[test]
fn objects_that_are_explained_together_each_get_their_own_kind_of_path() {
    let mut world = World::default();
    let all = ["Near", "Far", "Lost", "Owned", "Ring", "Below", "Last"]
        .map(|it| world.object(it, &["main"]));
    let [near, far, lost, owned, ring, below, last] = all;
    world.root(RootKind::Global, near);
    for (from, to) in [(near, far), (lost, owned), (ring, ring), (ring, below), (below, last)] {
        world.own(from, "_next", to);
    }
    world.search(|search, _| {
        let found = search.holdings_of(&all);
        let told =
            |id| found.get(&id).map(|it| format!("{:?} {}", it.0, text(search.graph, &it.1)));
        assert_eq!(
            all.map(|id| told(id).unwrap_or_default()),
            [
                "Root root",
                "Root root Near_next",
                "",
                "Lost Lost_next",
                "Cycle Ring_next",
                "BelowCycle Ring_next",
                "BelowCycle Below_next"
            ]
        );
    });
}

#[test]
fn a_retain_that_was_made_up_for_closes_no_cycle() {
    let mut world = World::default();
    let (window, parts) = (world.object("Window", &["main"]), world.object("NSArray", &["main"]));
    world.own(window, "_parts", parts);
    world.buffer(parts, "_storage", window);
    world.undo("-[NSArray addObject:]");
    assert_eq!(world.verdicts(), ["lost Window at main x1 holding 2"]);
}

#[test]
fn one_retain_serves_all_of_a_holders_pointers() {
    let mut world = World::default();
    let owner = world.object("Owner", &["-[NSOrderedSet addObject:]"]);
    let set = world.object("NSOrderedSet", &["main"]);
    world.own(owner, "_set", set);
    (0..2).for_each(|_| _ = world.buffer(set, "_storage", owner));
    assert_eq!(world.verdicts(), ["cycle Owner_set NSOrderedSet_storage x1"]);
}

#[test]
fn a_library_may_fill_the_ivars_of_an_object_that_it_makes() {
    const FILL: &str = "-[NSCache setObject:]";
    for (maker, verdict) in [(FILL, "cycle"), ("-[NSCache init]", "lost")] {
        let mut world = World::default();
        let (owner, entry) = (world.object("Owner", &[FILL]), world.object("NSEntry", &["main"]));
        world.made_at(entry, maker);
        world.own(owner, "_entry", entry);
        world.point(entry, "_object", owner);
        assert!(world.verdicts()[0].starts_with(verdict), "{maker}");
    }
}

#[test]
fn only_the_programs_own_pointer_excuses_an_unfinished_dealloc() {
    for (class, is_excused) in [("Recycler", true), ("NSNotificationCenter", false)] {
        let mut world = World::default();
        let (dying, holder) = (world.object("Dying", &[]), world.object(class, &["main"]));
        world.dying(dying);
        world.root(RootKind::Global, holder);
        world.buffer(holder, "_storage", dying);
        assert_eq!(
            world.search(|search, _| search.half_dead()),
            [dying][..usize::from(!is_excused)]
        );
    }
}

#[test]
fn what_a_cycles_arrays_dispute_is_not_lost() {
    let (mut world, parent) = family("-[Node keep:]");
    let element = world.object("Element", &["-[NSArray addObject:]"]);
    for ivar in ["_real", "_stale"] {
        let array = world.object("NSArray", &["main"]);
        world.own(parent, ivar, array);
        world.buffer(array, "_storage", element);
    }
    assert_eq!(world.verdicts(), ["cycle Node_child Node_parent x1"]);
}

#[test]
fn a_buffer_goes_with_the_object_that_holds_its_other_user() {
    let mut world = World::default();
    let (data, call) = (world.object("NSData", &["main"]), world.object("NSInvocation", &["main"]));
    let owner = world.object("Owner", &["-[NSInvocation retainArguments]"]);
    world.own(owner, "_call", call);
    world.own(call, "_data", data);
    let frame = world.buffer(data, "_storage", owner);
    world.point(call, "_storage", frame);
    assert_eq!(world.verdicts(), ["cycle NSInvocation_storage Owner_call x1"]);
}

#[test]
fn a_librarys_copy_keeps_what_it_makes_of_another_family() {
    for (retain, is_lost) in [
        ("-[NSArray mutableCopyWithZone:] < -[NSMutableStyle copyWithZone:] < main", false),
        ("-[NSArray mutableCopyWithZone:] < -[NSObject mutableCopy] < main", true),
    ] {
        let mut world = World::default();
        let (style, tabs) =
            (world.object("NSStyle", &["main"]), world.object("NSArray", &[retain]));
        world.made_at(tabs, retain);
        world.root(RootKind::Global, style);
        world.point(style, "_tabs", tabs);
        assert_eq!(world.verdicts()[0].starts_with("lost"), is_lost, "{retain}");
    }
}
