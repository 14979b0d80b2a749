//! A value that is computed when it is first asked for.

use std::sync::OnceLock;

use crate::cancel::checkpoint;

/// Each first use is a point at which cancelled work stops.
pub struct Lazy<T>(OnceLock<T>);

impl<T> Lazy<T> {
    pub fn get(&self, compute: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| {
            checkpoint();
            compute()
        })
    }

    pub fn if_computed(&self) -> Option<&T> {
        self.0.get()
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}
