//! Tests on made-up machines.

mod exact;
mod machine;
mod program;
mod random;
mod run;
mod scale;
