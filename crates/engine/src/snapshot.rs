//! What a run has read of the disk. The plugins of one run share it, until one of them changes something.

use std::{cell::RefCell, rc::Rc};

use crate::{
    ledger::Ledger,
    plan::{Plan, SharedFiles},
    report::diff,
    view::Disk,
};

pub struct Snapshot<'a> {
    /// For the harnesses to read.
    pub disk: Disk<'a>,
    /// For finding and editing claims.
    pub configs: RefCell<SharedFiles>,
    ledger: &'a Ledger<'a>,
    revision: usize,
}

impl<'a> Snapshot<'a> {
    pub fn new(ledger: &'a Ledger<'a>) -> Rc<Self> {
        let disk = Disk::under(ledger);
        let configs = RefCell::new(SharedFiles::sharing(disk.reads.clone()));
        Rc::new(Self { disk, configs, ledger, revision: ledger.revision() })
    }

    /// The disk as it would be after `plan`, for a dry run.
    pub fn after(ledger: &'a Ledger<'a>, plan: &Plan) -> Rc<Self> {
        let disk = Disk::under(ledger).with_planned(diff::planned(plan));
        let configs = RefCell::new(SharedFiles::after(&plan.edits));
        Rc::new(Self { disk, configs, ledger, revision: ledger.revision() })
    }

    /// This one, or a new one if the disk has changed. Every change begins with a change of the ledger.
    pub fn renewed(self: &Rc<Self>) -> Rc<Self> {
        if self.revision == self.ledger.revision() { Rc::clone(self) } else { Self::new(self.ledger) }
    }
}
