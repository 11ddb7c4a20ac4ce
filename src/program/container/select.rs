//! Which images a choice of targets fits.

use super::{Container, ContainerError, Image};
use crate::db::{Scope, TargetSet};

impl Container {
    /// One image for each distinct id, in order of target. Those of unknown GPUs are left out, so there may be none.
    pub fn images(&self) -> Vec<Image> {
        let identities = self.identities().into_iter();
        identities
            .filter_map(|one| Some(Image { id: one.id.clone(), targets: one.target?.into(), remark: None }))
            .collect()
    }

    /// The images that a choice fits, of which there is at least one. `Scope::default()` is no choice, and `features`
    /// are such as `xnack-`.
    ///
    /// A generic image serves those of its members that have no image of their own. Where the container has only one
    /// image, a single chosen target of the same vendor overrides its header.
    pub fn select(&self, scope: Scope, features: &[String]) -> Result<Vec<Image>, ContainerError> {
        let mut images = self.images();
        images.retain(|image| !image.id.split(':').any(|own| features.iter().any(|wanted| are_opposite(own, wanted))));
        let unserved = scope.targets - images.iter().map(|image| image.targets).collect();
        images.retain_mut(|image| {
            if image.targets.overlaps(scope.targets) {
                return true;
            }
            image.targets = image.targets.iter().map(|target| target.members()).collect::<TargetSet>() & unserved;
            !image.targets.is_empty()
        });
        if !images.is_empty() {
            return Ok(images);
        }

        let wanted = features.iter().fold(scope.to_string(), |id, feature| format!("{id}:{feature}"));
        let identities = self.identities();
        if let ([only], Some(target)) = (identities.as_slice(), scope.target())
            && target.is_amd() != only.id.starts_with("sm_")
        {
            let remark = Some(format!("Read for {wanted} as chosen, though the file states {}", only.id));
            return Ok(vec![Image { id: only.id.clone(), targets: target.into(), remark }]);
        }
        let mut ids: Vec<_> = identities.iter().map(|one| (one.target.is_none(), one.id.as_str())).collect();
        ids.sort_by_key(|&(is_unknown, _)| is_unknown);
        if ids[0].0 {
            return Err(ContainerError::UnknownTarget(listed(ids.iter().map(|(_, id)| id.to_string()))));
        }
        let ids = ids.iter().map(|&(is_unknown, id)| if is_unknown { format!("{id} (not known)") } else { id.into() });
        Err(ContainerError::NoSuchTarget { wanted, present: listed(ids) })
    }
}

/// Whether one turns a feature on and the other turns it off.
fn are_opposite(one: &str, other: &str) -> bool {
    let differ = |on: &str, off: &str| on.strip_suffix('+').is_some_and(|name| off.strip_suffix('-') == Some(name));
    differ(one, other) || differ(other, one)
}

fn listed(ids: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_LISTED: usize = 64;
    let more = (ids.len() > MAX_LISTED).then(|| format!("{} more", ids.len() - MAX_LISTED));
    ids.take(MAX_LISTED).chain(more).collect::<Vec<_>>().join(", ")
}
