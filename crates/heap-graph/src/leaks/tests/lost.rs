use super::world::World;
use crate::leaks::{Blindness, Registration, Registry};
use crate::{NodeId, RootKind};

/// A table that a global owns.
fn table(world: &mut World) -> NodeId {
    let table = world.object("NSMapTable", &["main"]);
    world.root(RootKind::Global, table);
    table
}

#[test]
fn a_table_that_borrows_one_object_owns_no_other() {
    for borrows in [false, true] {
        let mut world = World::default();
        let (table, window) = (table(&mut world), world.object("Window", &["NSSetOutlet < main"]));
        let buffer = world.buffer(table, "_storage", window);
        if borrows {
            let (owner, other) =
                (world.object("Owner", &["main"]), world.object("Window", &["main"]));
            world.root(RootKind::Global, owner);
            world.own(owner, "_window", other);
            world.point(buffer, "", other);
        }
        let doubt = if borrows { "" } else { "PerhapsHeld: " };
        assert_eq!(world.verdicts(), [format!("{doubt}lost Window at NSSetOutlet x1 holding 0")]);
    }
}

#[test]
fn a_platform_that_calls_back_owns_nothing_for_being_on_the_stack() {
    let mut world = World::default();
    let center = world.object("NSNotificationCenter", &["main"]);
    let observer = world.object("Panel", &["open < -[NSNotificationCenter post:] < main"]);
    world.root(RootKind::Global, center);
    world.buffer(center, "_storage", observer);
    assert_eq!(world.verdicts(), ["lost Panel at open x1 holding 0"]);
}

#[test]
fn only_an_applications_delegate_may_have_no_owner() {
    for (class, leaks) in [("NSApplication", 0), ("NSWindow", 1)] {
        let mut world = World::default();
        let (holder, delegate) =
            (world.object(class, &["main"]), world.object("Delegate", &["set_up"]));
        world.root(RootKind::Global, holder);
        world.point(holder, "_delegate", delegate);
        assert_eq!(world.verdicts().len(), leaks);
    }
}

#[test]
fn a_leak_inside_a_leak_is_found_if_it_will_remain() {
    let mut world = World::default();
    let document = world.object("Document", &["open"]);
    let [menu, title] = [("Menu", &["main", "extra"][..]), ("Title", &["main"])]
        .map(|(class, retains)| world.object(class, retains));
    world.own(document, "_menu", menu);
    world.own(menu, "_title", title);
    let verdicts = world.verdicts();
    assert_eq!(verdicts[0], "lost Document at open x1 holding 0");
    assert_eq!(verdicts[1..], ["lost Menu at extra x1 holding 1"]);
}

#[test]
fn each_line_that_closes_a_cycle_has_a_finding() {
    let mut world = World::default();
    for line in ["upload", "download", "upload"] {
        let job = world.object("Job", &[&format!("-[Task setOwner:] < {line}")]);
        let task = world.object("Task", &["main"]);
        world.own(job, "_task", task);
        world.own(task, "_owner", job);
    }
    assert_eq!(world.verdicts(), ["cycle Job_task Task_owner x2", "cycle Job_task Task_owner x1"]);
}

#[test]
fn lost_memory_is_blamed_on_who_asked_for_it() {
    for (stack, times, verdict) in [
        ("parse < main", 1, "lost"),
        ("NSZoneMalloc < parse < main", 1, "lost"),
        ("-[NSFont setUp] < main", 1, "Library"),
        ("-[NSFont setUp] < main", 10, "lost"),
        ("xmlParse < main", 1, "Library"),
        ("xmlParse < main", 10, "lost"),
        ("xmlParse < -[NSXMLParser parse] < main", 10, "Library"),
        ("xmlParse < -[NSXMLParser parse] < main", 11_000, "lost"),
        ("FcInit < main", 11_000, "Library"),
    ] {
        let mut world = World::default();
        for _ in 0..times {
            let block = world.memory("malloc");
            world.made_at(block, stack);
        }
        let verdicts = world.verdicts();
        assert!(verdicts.len() == 1 && verdicts[0].starts_with(verdict), "{stack}: {verdicts:?}");
    }
}

#[test]
fn memory_counts_under_what_leads_to_it() {
    let mut world = World::default();
    let object = world.object("Inflater", &["main"]);
    let [window, list, next, kept] = [(); 4].map(|()| world.memory("malloc"));
    [window, list, next, kept].into_iter().for_each(|block| world.made_at(block, "parse"));
    world.point(object, "_storage", window);
    world.point(list, "", next);
    world.point(next, "", list);
    world.root(RootKind::Global, kept);
    let mut lost = world.search(|search, _| search.lost(Blindness::default()));
    lost.sort_by_key(|it| it.bytes);
    assert_eq!(
        Vec::from_iter(lost.iter().map(|it| (it.bytes, it.holds.iter().map(|it| it.bytes).sum()))),
        [(16, 100), (100, 100)]
    );
}

#[test]
fn jobs_that_start_themselves_are_abandoned_once_they_pile_up() {
    for (registry, jobs, verdict) in [
        (Registry::Thread, 1, "BackgroundJob: abandoned"),
        (Registry::Thread, 2, "abandoned"),
        (Registry::DelayedPerform, 1, "abandoned"),
    ] {
        let mut world = World::default();
        for _ in 0..jobs {
            let job = world.object("Job", &["-[NSThread initWithTarget:]"]);
            let node = world.object("NSThread", &["mainRunning"]);
            world.root(RootKind::Stack, node);
            world.point(node, "_target", job);
            let stack = world.stack("-[NSThread detach] < -[Job start]");
            world.registrations.push(Registration { node, registry, stack });
        }
        assert_eq!(world.verdicts(), [format!("{verdict} NSThread_target x{jobs}")]);
    }
}

#[test]
fn a_pool_hides_no_object_that_will_outlast_it() {
    for retains in [&["main", "open"][..], &["main"]] {
        let mut world = World::default();
        let (window, view) = (world.object("Window", retains), world.object("View", &["main"]));
        let (list, pool) = (world.object("List", &["main"]), world.pool());
        world.own(pool, "", list);
        world.own(list, "_first", window);
        world.point(window, "_view", view);
        world.point(view, "_window", window);
        assert_eq!(world.verdicts(), ["lost Window at open x1 holding 1"][..retains.len() - 1]);
    }
}

#[test]
fn a_setter_fills_the_ivar_that_ends_its_name() {
    let mut world = World::default();
    let window = world.object("Window", &["-[Drawer setParentWindow:]"]);
    let drawer = world.object("Drawer", &["main"]);
    world.own(window, "_drawer", drawer);
    world.point(drawer, "_parent", window);
    world.point(drawer, "_parentWindow", window);
    assert_eq!(world.verdicts(), ["cycle Window_drawer Drawer_parentWindow x1"]);
}

#[test]
fn the_objects_of_the_main_nib_are_held_back() {
    for (loader, verdict) in [("NSApplicationMain", "Library: lost"), ("open", "lost")] {
        let mut world = World::default();
        world.object(
            "Controller",
            &[&format!("-[NSNib awake] < -[NSBundle loadNibNamed:owner:] < {loader} < main")],
        );
        assert!(world.verdicts()[0].starts_with(verdict), "{loader}");
    }
}
