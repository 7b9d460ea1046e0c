//! Code generation for ARM and Thumb-2.
