//! The one reader: containers and text layouts become kernels and instructions.

pub mod container;
