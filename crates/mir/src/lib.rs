//! Machine IR.
