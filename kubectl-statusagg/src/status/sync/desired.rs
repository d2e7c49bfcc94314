//! What a member should run.

use crate::api::Object;

/// The desired state of one object on one member.
#[derive(Clone, Debug)]
pub enum Desired {
    /// As an API server stored it, with its defaults filled in.
    Hub(Object),
    /// As a user wrote it.
    Manifest(Object),
    /// There is neither a hub nor a manifest, so a copy answers only to its own spec.
    None,
}

impl Desired {
    /// Marks a manifest that only says that the object should be there.
    pub const NAME_ONLY: &str = "statusagg.io/name-only";

    pub fn of_manifest(manifest: Object) -> Self {
        match manifest.annotation(Self::NAME_ONLY) {
            Some(_) => Self::None,
            None => Self::Manifest(manifest),
        }
    }

    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Hub(object) | Self::Manifest(object) => Some(object),
            Self::None => None,
        }
    }

    /// What to call it in a message.
    pub fn source(&self) -> &'static str {
        match self {
            Self::Hub(_) | Self::None => "hub",
            Self::Manifest(_) => "file",
        }
    }
}
