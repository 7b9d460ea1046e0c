//! Finds where a function's statements and values end up. It only reads the function, so debug
//! information cannot change the code.

mod effects;
mod parameters;
mod sightings;
mod steps;
mod tracker;

pub use effects::Location;
pub use sightings::Sightings;
pub use steps::{Mark, Steps};
pub use tracker::Tracker;
