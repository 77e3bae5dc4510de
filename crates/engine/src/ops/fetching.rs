//! Fetches for the verbs that know their sources before the plan.

use std::{cell::RefCell, collections::BTreeMap};

use tackroom_core::Error;
use tackroom_load::source::Request;

use crate::{callbacks::Progress, job::Job, setup::Package};

/// One source to fetch: at this commit, or else at its ref.
pub type Order = (Request, Option<String>);

/// What a command has fetched. A verb is asked again if the ledger changes meanwhile, and nothing is fetched twice.
#[derive(Default)]
pub struct Fetches(RefCell<BTreeMap<String, Result<Package, Error>>>);

impl Fetches {
    /// The package of each order by the plugin's name. They are fetched side by side.
    pub fn all(&self, job: &Job, orders: &BTreeMap<String, Order>) -> BTreeMap<String, Result<Package, Error>> {
        let key = |(request, commit): &Order| format!("{:?} {commit:?}", request.origin());
        let mut known = self.0.borrow_mut();

        let lacking: Vec<&Order> = orders.values().filter(|order| !known.contains_key(&key(order))).collect();
        let requests: Vec<Request> =
            lacking.iter().map(|(request, commit)| commit.iter().fold(request.clone(), Request::at)).collect();
        let tell = |done, total| job.callbacks.tell(Progress::Fetching { done, total });
        for (order, fetched) in lacking.into_iter().zip(tackroom_manifest::fetch::all(&requests, &job.git(), &tell)) {
            known.insert(key(order), fetched.map(Package::from));
        }

        orders.iter().map(|(name, order)| (name.clone(), known[&key(order)].clone())).collect()
    }
}
