//! The package that owns the workspace's tests and examples.
