//! What one file may cost. The manual states the same figures.

pub(super) const MAX_FILE_MIB: usize = 128;
pub(super) const MAX_DEPTH: usize = 100;
pub(super) const MAX_MEMORY_MIB: usize = 640;
pub(super) const MAX_ALIAS_MIB: usize = 64;
