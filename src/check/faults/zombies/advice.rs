//! What to do about each cause of a dead object's use, in the terms of the code at fault.

use super::causes::{Cause, Evidence};
use super::misuse::Misuse;
use crate::check::record::event::Action;
use crate::check::record::symbols;

impl Evidence<'_> {
    fn uses_arc(&self) -> bool {
        let counted = self.events().filter(|event| event.action() != Action::Drain);
        let stacks = counted.map(|event| event.stack()).chain([self.now.stack]);
        symbols::is_arc(&Vec::from_iter(stacks.filter_map(|stack| stack.asker().own())))
    }

    pub fn advice(&self, cause: Cause) -> String {
        let is_arc = self.uses_arc();
        let either = |arc: &'static str, manual| if is_arc { arc } else { manual };
        let ivar = self.holder.map_or("The ivar", |holder| &holder.name);
        match cause {
            Cause::KeptDuringDealloc(_) => "\
It was retained during its own dealloc, as when a block captures self there. That cannot keep
it alive. Do the work at once, or pass on only the values that it needs."
                .into(),
            Cause::SharedByCopy(_) => "\
NSCopyObject copied an ivar without retaining its object, so the copy and the original both
release one reference. In copyWithZone: of the class that declares the ivar, retain or copy
it for the new object. Assign the ivar directly, since a setter would release it."
                .into(),
            Cause::IgnoredInit => "\
Its initialiser released it, to return nil or another object. Use the result of init, as in
x = [[X alloc] init] or self = [super init], and not the pointer that alloc gave."
                .into(),
            Cause::ReleaseBeforeRetain => "\
The setter releases the old value before it retains the new one, and that release freed the
new one. Retain or copy the new value first."
                .into(),
            Cause::KeyValueObserver => "\
It died while it was still observing a key path, and an observer is not retained. Call
removeObserver:forKeyPath: for each addObserver:, in its dealloc at the latest."
                .into(),
            Cause::NotificationObserver => "\
It died while it was still registered with a notification centre, which does not retain it.
Call removeObserver: in its dealloc at the latest."
                .into(),
            Cause::Race => "\
This looks like a race: another thread released the object while this one was about to use
it. Declare the property atomic, or hold one lock around every read and write of it."
                .into(),
            Cause::EscapedPool => format!(
                "\
The object escaped its autorelease pool, which released it when it ended.
{} inside the pool. For an out-parameter such as NSError **, assign
to it only after the pool has ended.",
                either("Put it in a strong variable", "Retain it")
            ),
            Cause::DanglingIvar | Cause::OutlivedParent | Cause::UnclearedIvar
                if self.holder.is_some_and(|holder| !holder.is_own) =>
            {
                format!(
                    "\
{ivar} is the library's, and does not keep the object alive. Before the object dies,
take it back from there with the library's own method, as in setDelegate:nil."
                )
            }
            Cause::DanglingIvar => format!(
                "\
{ivar} is a dangling pointer: it does not retain the object, and was not cleared when
that died. {}",
                either(
                    "Make it weak or strong.",
                    "Retain it there, or set it to nil before the object goes."
                )
            ),
            Cause::UnclearedIvar => format!(
                "\
{ivar} owned the object, and its owner released that but went on using it. Set the
ivar to nil along with the release, or release it later."
            ),
            Cause::ExtraRelease if is_arc => "\
This is an extra release, which ARC does not make by itself. Look for a __bridge_transfer of
a reference that was not owned, for code without ARC that gives one up or breaks the naming
rules, or for a strong variable that was copied as plain memory."
                .into(),
            Cause::ExtraRelease if matches!(self.misuse, Misuse::DiedInPool) => "\
This is an extra release: the pool will release the object once more. An autorelease gives
up a reference just as a release does, so remove one of the two, or retain the object first."
                .into(),
            Cause::ExtraRelease => "\
This is an extra release: some code gave up a reference that it did not own. Remove that
release or autorelease, or add the retain that it relies on."
                .into(),
            Cause::OutlivedParent => format!(
                "\
A child outlived its parent, so {ivar} is dangling in its dealloc. Something else held the
child, or its death was deferred because deaths nested too deeply.
{} before it lets the child go.",
                either(
                    "Make that pointer weak, or have the parent clear it",
                    "Have the parent clear that pointer"
                )
            ),
            Cause::UnownedPointer => format!(
                "\
Every release of the object was matched by a retain, so the code that uses it kept a pointer
without owning it. {}",
                either(
                    "Make that pointer strong or weak.",
                    "Retain it for as long as that pointer is used."
                )
            ),
        }
    }
}
