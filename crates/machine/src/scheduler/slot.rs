//! Where a core's thread waits for its next order.

use std::sync::{Condvar, Mutex, PoisonError};

use asctwin_model::lock;

use super::Order;

/// A channel would spin before it sleeps, on a host thread that the next core needs.
#[derive(Default)]
pub(crate) struct Slot {
    order: Mutex<Option<Order>>,
    is_filled: Condvar,
}

impl Slot {
    pub fn put(&self, order: Order) {
        *lock(&self.order) = Some(order);
        self.is_filled.notify_one();
    }

    pub fn take(&self) -> Order {
        let filled = self.is_filled.wait_while(lock(&self.order), |order| order.is_none());
        filled.unwrap_or_else(PoisonError::into_inner).take().expect("the wait ends only with an order")
    }
}
