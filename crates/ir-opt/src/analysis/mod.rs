//! What passes ask about a function. Nothing here rewrites code that can run.

pub mod alias;
pub mod bounds;
pub mod flow;
pub mod loops;
pub mod summary;
pub mod uses;
