//! Tests on made-up machines.

mod machine;
mod program;
mod random;
mod run;
