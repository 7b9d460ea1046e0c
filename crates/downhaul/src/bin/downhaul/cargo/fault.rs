//! Why a crate's code was not generated.

use crate::Failure;
use crate::back_end::fallback::{self, Reason};

pub struct Fault {
    pub failure: Failure,
    /// Present if rustc may do better.
    pub reason: Option<Reason>,
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self { failure, reason: None }
    }
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        Self { failure: Failure(reason.error("rustc")), reason: Some(reason) }
    }
}

impl Fault {
    /// The reason to fall back, or else the error to report.
    pub fn excuse(self) -> Result<Reason, Failure> {
        self.reason.filter(|_| !fallback::is_strict()).ok_or(self.failure)
    }
}
