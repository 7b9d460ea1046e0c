//! The code generator that all targets share.
