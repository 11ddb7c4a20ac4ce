//! What the user says about a file.

use crate::amd::{Options, Wave};
use crate::db::{Isa, Scope, TargetSet, UnknownArchitecture, db};
use std::str::FromStr;

/// The targets and the syntax that the user wants a file to be read for.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub scope: Scope,
    /// Such as `xnack-`, which tells two code objects of a bundle apart.
    pub features: Vec<String>,
    pub options: Options,
}

/// Takes what a [`Scope`] takes, and keeps the features after its colons.
impl FromStr for Choice {
    type Err = UnknownArchitecture;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let features = text.split(':').skip(1).map(str::to_lowercase).collect();
        Ok(Self { scope: text.parse()?, features, options: Options::default() })
    }
}

impl Choice {
    pub(super) fn chosen(&self) -> Option<TargetSet> {
        (self.scope != Scope::default()).then_some(self.scope.targets)
    }

    /// The targets of its scope, less AMD's that lack the wave size.
    pub fn targets(&self) -> TargetSet {
        match self.options.wave {
            Some(Wave::W32) => self.scope.targets - (Isa::Amdgpu.targets() - db().amd.wave32),
            _ => self.scope.targets,
        }
    }
}
