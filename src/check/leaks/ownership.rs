//! Whether an ivar owns the object in it. ARC says so; for other code it takes evidence, since a
//! back-pointer taken for an owner would turn every tree into a cycle.

use crate::check::event::Slot;
use crate::check::introspect;
use crate::check::ledger::{Bookkeeper, Ledger, Line};
use crate::class::methods;
use crate::object::Class;
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub enum Field {
    Owns,
    OwnsNothing,
    /// Owns its object if a strong store put it there or, for an ivar of `declarer`, if that class's
    /// methods have taken a reference.
    Unknown {
        declarer: Option<Class>,
    },
}

#[derive(Default)]
pub struct Judge {
    fields: HashMap<(Class, usize), Field>,
    books: Bookkeeper,
}

impl Judge {
    pub fn field(&mut self, class: Class, offset: usize) -> Field {
        *self.fields.entry((class, offset)).or_insert_with(|| {
            let Some((declarer, ivar)) = introspect::ivar_at(class, offset) else {
                return Field::Unknown { declarer: None };
            };
            match introspect::declared_to_own(declarer, ivar) {
                Some(true) => Field::Owns,
                Some(false) => Field::OwnsNothing,
                None => {
                    let holds_object = ivar.types().to_bytes().starts_with(b"@");
                    Field::Unknown { declarer: holds_object.then_some(declarer) }
                }
            }
        })
    }

    /// Whether a reference is outstanding that went into `slot`, or that a method of `holder` took.
    pub fn has_taken(&self, slot: usize, holder: Option<Class>, ledger: Ledger) -> bool {
        let own = holder.map(methods::list).unwrap_or_default();
        let is_evidence = |line: &Line| {
            line.event.slot() == Some(Slot::at(slot))
                || own.iter().any(|method| method.imp() as usize == line.stack().function())
        };
        self.books.outstanding(ledger).lines().iter().any(is_evidence)
    }
}
